# Recording nodes. Each owns a fresh run of cells, and reads any cells at all.
# Here values are flat: known or traced, of one length or of length 1, with no
# shape. What is known is folded, and a node that exists is used again.

# Up to this length, the machine runs an operation as single steps.
longest_steps <- 4

# `shape` holds R's attributes. `logical` is NA where the type is uncertain.
# `node` is the one node, if any, that owns all the cells.
traced <- function(cells, shape = NULL, logical = FALSE, lanes = NULL,
                   node = NULL) {
  x <- list(
    cells = cells, size = length(cells) %/% max(length(lanes), 1L),
    shape = shape, logical = logical, lanes = lanes, node = node
  )
  class(x) <- c("ergodic_traced", "ergodic_symbolic")
  x
}

is_concrete <- function(x) !inherits(x, "ergodic_symbolic")
is_traced <- function(x) inherits(x, "ergodic_traced")

all_concrete <- function(values) {
  for (x in values) {
    if (inherits(x, "ergodic_symbolic")) {
      return(FALSE)
    }
  }
  TRUE
}

# `kind` is one of src/density/program.h, or "input", "constant" or "alias". The
# machine skips a node while its `guard` is false. A `note` is for a pass.
record <- function(kind, size, operands = list(), op = NULL, dims = NULL,
                   guard = tape$path$guard, values = NULL, note = NULL,
                   args = lapply(operands, cells_of)) {
  force(args)
  if (size > 1) spend("elements", size)
  id <- tape$count <- tape$count + 1L
  start <- tape$cells + 1L
  tape$cells <- tape$cells + as.integer(max(size, 1))
  set_item(tape, "starts", id, start)
  set_item(tape, "nodes", id, list(
    kind = kind, op = op, start = start, size = as.integer(size), args = args,
    operands = operands, dims = as.integer(dims), values = values,
    guard = guard_cell(guard), call = tape$call, note = note
  ))
  traced(if (size > 0) start:tape$cells else integer(), node = id)
}

# env[[name]][[at]] <- value. Detaching the vector first saves a copy of it.
set_item <- function(env, name, at, value) {
  force(at)
  force(value)
  items <- env[[name]]
  env[[name]] <- NULL
  items[[at]] <- value
  env[[name]] <- items
}

guard_cell <- function(guard) if (!isTRUE(guard)) guard$cells
cells_of <- function(x) if (is_traced(x)) x$cells else constant(x)$cells
flat_length <- function(x) length(if (is_traced(x)) x$cells else x)
is_scalar <- function(x, value) {
  is_concrete(x) && length(x) == 1 && !is.na(x) && x == value
}

# The elements of a flat value at `index`.
part <- function(x, index) {
  if (flat_length(x) == 1) {
    x
  } else if (is_traced(x)) {
    traced(x$cells[index], node = x$node)
  } else {
    x[index]
  }
}

# Data that are used twice are stored once.
constant <- function(values) {
  values <- as.double(values)
  n <- length(values)
  key <- sprintf("%d %a %a", n, values[1], values[max(n, 1)])
  for (earlier in tape$recorded[[key]]) {
    if (n == 1 || identical(tape$nodes[[earlier$node]]$values, values)) {
      return(earlier)
    }
  }
  remember(key, record("constant", n, values = values, guard = TRUE))
}

remember <- function(key, x) {
  earlier <- tape$recorded[[key]]
  tape$recorded[[key]] <- c(list(x), if (length(earlier) < 8) earlier)
  x
}

owners_of <- function(cells) findInterval(cells, tape$starts)

# The one node that computed all of x, if there is one.
owner <- function(x) if (is_traced(x) && !is.null(x$node)) tape$nodes[[x$node]]

# The operands of an elementwise owner, at the elements that x has.
operands_at <- function(x) {
  node <- owner(x)
  if (!is.null(producer(x))) {
    return(node$operands)
  }
  lapply(node$operands, part, x$cells - node$start + 1L)
}

# The node that computed exactly the cells of x, in order.
producer <- function(x) {
  node <- owner(x)
  if (!is.null(node) && length(x$cells) == node$size && is_run(x$cells)) node
}

# As producer(), but a long subset such as x[y == 1] is taken to come from the
# same operation on subsets, so that the algebra of sums sees through it.
origin <- function(x) {
  node <- producer(x)
  if (!is.null(node) || !is_scattered_subset(x)) {
    return(node)
  }
  node <- owner(x)
  if (node$kind == "map") {
    replace(node, "operands", list(operands_at(x)))
  } else if (node$kind == "matmul") {
    c(node, list(rows = x$cells - node$start + 1L))
  }
}

is_scattered_subset <- function(x) {
  is_traced(x) && !is.null(x$node) && length(x$cells) > 100 &&
    !is.unsorted(x$cells, strictly = TRUE) && !is_run(x$cells)
}

made_by <- function(x, op) identical(producer(x)$op, op)

is_run <- function(cells) {
  n <- length(cells)
  cells[n] - cells[1] == n - 1 && !is.unsorted(cells, strictly = TRUE)
}

# How R computes the operations that formulas apply to known operands.
known_operations <- list(
  add = `+`, subtract = `-`, multiply = `*`, divide = `/`, power = `^`,
  less = `<`, less_equal = `<=`, equal = `==`, unequal = `!=`, and = `&`,
  or = `|`, is_na = is.na, is_finite = is.finite,
  pmax = function(a, b) pmax(a, b), pmin = function(a, b) pmin(a, b),
  both = function(a, b) (a & b) %in% TRUE,
  both_not = function(a, b) (a & !b) %in% TRUE,
  select = function(a, b, c) {
    ifelse(rep_len(a, max(length(a), length(b), length(c))), b, c)
  },
  within = function(a, b, c) {
    inside <- (a >= b & a <= c) %in% TRUE
    if (all(inside)) 0 else ifelse(inside, 0, NaN)
  }
)

# One operation of src/density/operations.h.
operate <- function(op, ..., guard = tape$path$guard) {
  operands <- list(...)
  if (all_concrete(operands) && !is.null(known_operations[[op]])) {
    return(known_operations[[op]](...))
  }
  same_as_operand(op, ...) %||% record_once("map", op, operands, guard = guard)
}

# The formulas of distributions meet these whenever an argument is the default.
same_as_operand <- function(op, a, b, ...) {
  switch(op,
    add = if (is_scalar(b, 0)) a else if (is_scalar(a, 0)) b,
    multiply = if (is_scalar(b, 1)) a else if (is_scalar(a, 1)) b,
    subtract = if (is_scalar(b, 0)) a,
    divide = if (is_scalar(b, 1)) a,
    select = select_known(a, b, ...)
  )
}

select_known <- function(test, yes, no) {
  if (is_concrete(test) && isTRUE(all((test != 0) == (test[1] != 0)))) {
    if (test[1]) yes else no
  }
}

# As record(), unless the same node is already in the graph.
record_once <- function(kind, op, operands, dims = NULL, size = NULL,
                        guard = tape$path$guard, note = NULL) {
  args <- lapply(operands, cells_of)
  ends <- c(args[[1]][1], args[[length(args)]][1], guard_cell(guard), dims)
  key <- paste(c(kind, op, ends), collapse = " ")
  for (earlier in tape$recorded[[key]]) {
    if (identical(tape$nodes[[earlier$node]]$args, args)) {
      return(earlier)
    }
  }
  size <- size %||% max(lengths(args))
  remember(key, record(kind, size, operands, op, dims, guard, NULL, note, args))
}

pick <- function(test, yes, no) operate("select", test, yes, no)
