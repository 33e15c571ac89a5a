# The tape is a graph of nodes. Each owns a fresh run of cells, and reads any
# cells at all. Here values are flat: known or traced, of one length or of
# length 1, with no shape.

# `kind` is one of src/density/program.h, or "parameters", "constant" or
# "alias". `operands` are kept so that sums can be rewritten.
record <- function(kind, size, operands = list(), op = NULL, dims = NULL,
                   guard = tape$path$guard, values = NULL,
                   args = lapply(operands, cells_of)) {
  force(args)
  if (size > 1) spend("elements", size)
  id <- tape$count <- tape$count + 1L
  start <- tape$cells + 1L
  tape$cells <- tape$cells + as.integer(max(size, 1))
  set_item(tape, "starts", id, start)
  set_item(tape, "nodes", id, list(
    kind = kind, op = op, start = start, size = as.integer(size), args = args,
    operands = operands, dims = dims, values = values, lanes = tape$path$lanes,
    guard = guard_cell(guard)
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

# The node that computed exactly the cells of x, in order.
producer <- function(x) {
  if (!is_traced(x) || is.null(x$node)) {
    return(NULL)
  }
  node <- tape$nodes[[x$node]]
  if (length(x$cells) == node$size && is_run(x$cells)) node
}

# As producer(), but a long subset such as x[y == 1] is taken to come from the
# same operation on subsets, so that the algebra of sums sees through it.
origin <- function(x) {
  node <- producer(x)
  if (!is.null(node) || !is_scattered_subset(x)) {
    return(node)
  }
  node <- tape$nodes[[x$node]]
  index <- x$cells - node$start + 1L
  if (node$kind == "map") {
    replace(node, "operands", list(lapply(node$operands, part, index)))
  } else if (node$kind == "matmul") {
    c(node, list(rows = index))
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
  simpler <- simplify_operation(op, ...) %||% operate_once(op, operands, guard)
  if (!is.null(simpler)) {
    return(simpler)
  }
  record_once("map", op, operands, guard = guard)
}

# As record(), unless the same node is already on the tape.
record_once <- function(kind, op, operands, dims = NULL, size = NULL,
                        guard = tape$path$guard) {
  args <- lapply(operands, cells_of)
  ends <- c(args[[1]][1], args[[length(args)]][1], guard_cell(guard), dims)
  key <- paste(c(kind, op, ends), collapse = " ")
  for (earlier in tape$recorded[[key]]) {
    if (identical(tape$nodes[[earlier$node]]$args, args)) {
      return(earlier)
    }
  }
  size <- size %||% max(lengths(args))
  remember(key, record(kind, size, operands, op, dims, guard, args = args))
}

pick <- function(test, yes, no) operate("select", test, yes, no)

raise <- function(x, y) {
  exponents <- if (is_concrete(y)) y else NA
  if (isTRUE(exponents %in% c(-2, 0.5, 1:16))) {
    return(raise_by_products(x, y))
  }
  if (all(exponents %in% 0:1)) {
    return(pick(y, x, 1))
  }
  # Vector exp and log beat pow(), but are not exact for whole exponents.
  whole <- any(exponents == round(exponents), na.rm = TRUE)
  if (whole || max(flat_length(x), flat_length(y)) <= longest_steps) {
    return(operate("power", x, y))
  }
  # A negative base is left to the repair; the cosine gives its slope a sign.
  formula <- exp(y * log(abs(x))) * pick(x < 0, cos(pi * y), 1)
  operate("exact_power", formula + unless_outside(x), x, y)
}

raise_by_products <- function(x, y) {
  switch(as.character(y),
    "-2" = 1 / x^2,
    "0.5" = sqrt(x),
    "1" = x,
    if (y %% 2 == 0) operate("square", x^(y / 2)) else x^(y - 1) * x
  )
}

# With these methods a formula on flat values is ordinary R.

#' @export
Ops.ergodic_traced <- function(e1, e2) {
  generic <- get(".Generic")
  if (missing(e2)) {
    return(switch(generic,
      "+" = e1,
      "-" = if (isTRUE(e1$logical)) 0 - e1 else -1 * e1,
      "!" = e1 == 0
    ))
  }
  switch(generic,
    "^" = raise(e1, e2),
    ">" = operate("less", e2, e1),
    ">=" = operate("less_equal", e2, e1),
    operate(operator_names[[generic]], e1, e2)
  )
}

operator_names <- c(
  "+" = "add", "-" = "subtract", "*" = "multiply", "/" = "divide",
  "%%" = "modulo", "%/%" = "quotient", "<" = "less", "<=" = "less_equal",
  "==" = "equal", "!=" = "unequal", "&" = "and", "|" = "or"
)

#' @export
Math.ergodic_traced <- function(x, ...) operate(get(".Generic"), x, ...)

# Applies a formula to numbers of any kind, recycled to `size` in each lane.
over_elements <- function(formula, operands, size = 1L, shape = NULL,
                          logical = FALSE) {
  operands <- lapply(operands, numbers)
  lanes <- lanes_of(operands)
  result <- do.call(formula, lapply(operands, flatten, size, lanes))
  unflatten(result, size, lanes, shape, logical)
}

# A formula for one logical value.
truth_of <- function(formula, ...) {
  over_elements(formula, list(...), logical = TRUE)
}
