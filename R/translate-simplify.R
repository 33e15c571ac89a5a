# Cheaper ways to an operation's value. Each gives NULL if it has none.

# A batch's own cells must keep their lanes, by which recurrences are ordered.
may_repeat <- function(x) {
  is_traced(x) && length(x$cells) > 32 && !is_run(x$cells) &&
    max(x$cells) <= min(tape$batch$last_cell, Inf)
}

# Where operands repeat, as in tau * z[group], computes each element only once.
operate_once <- function(op, operands, guard) {
  long <- operands[vapply(operands, flat_length, 0L) > 1]
  if (length(long) == 0 || !all(vapply(long, may_repeat, NA))) {
    return(NULL)
  }
  key <- 0
  for (x in long) key <- match(key, key) * 2^31 + x$cells
  distinct <- sort(unique(key))
  if (length(distinct) <= length(key) / 2 && length(key) < 2^22) {
    parts <- lapply(operands, part, match(distinct, key))
    result <- do.call(operate, c(op, parts, list(guard = guard)))
    cells <- rep_len(cells_of(result), length(distinct))
    traced(cells[match(key, distinct)], node = as_traced(result)$node)
  }
}

simplify_operation <- function(op, a, b, ...) {
  switch(op,
    add = if (is_scalar(b, 0)) a else if (is_scalar(a, 0)) b,
    multiply = simplify_product(a, b),
    subtract = if (is_scalar(b, 0)) a,
    divide = if (is_scalar(b, 1)) a,
    log = if (made_by(a, "exp")) producer(a)$operands[[1]],
    select = select_known(a, b, ...) %||% share_costly(a, b, ...)
  )
}

simplify_product <- function(a, b) {
  if (is_scalar(b, 1)) {
    a
  } else if (is_scalar(a, 1)) {
    b
  } else if (is_traced(a) && is_traced(b) && identical(a$cells, b$cells)) {
    operate("square", a)
  }
}

select_known <- function(test, yes, no) {
  if (is_concrete(test) && !anyNA(test) && (all(test) || !any(test))) {
    if (test[1]) yes else no
  }
}

# Each element needs only one arm, so a costly function that is in both is
# applied once, to the argument that the test picks.
share_costly <- function(test, yes, no) {
  a <- costly_core(yes)
  b <- costly_core(no)
  if (is.null(a) || !identical(a$op, b$op) || flat_length(test) == 1) {
    return(NULL)
  }
  shared <- operate(a$op, pick(test, a$operand, b$operand))
  if (identical(a$outer, b$outer)) {
    wrap_core(a$outer, pick(test, a$other, b$other), shared)
  } else {
    arms <- lapply(list(a, b), \(x) wrap_core(x$outer, x$other, shared))
    record("map", flat_length(test), c(list(test), arms), "select")
  }
}

wrap_core <- function(outer, other, x) {
  if (is.null(outer)) x else operate(outer, other, x)
}

# x as op(operand), or as one cheap operation more: outer(other, op(operand)).
costly_core <- function(x, outermost = TRUE) {
  node <- if (flat_length(x) > longest_steps) producer(x)
  if (isTRUE(node$op %in% c("exp", "log", "log1p"))) {
    return(list(op = node$op, operand = node$operands[[1]]))
  }
  if (outermost && isTRUE(node$op %in% c("add", "subtract", "multiply"))) {
    core <- costly_core(node$operands[[2]], outermost = FALSE)
    outer <- list(outer = node$op, other = node$operands[[1]])
    if (node$op == "multiply" && is_scalar(outer$other, -1)) {
      outer <- list(outer = "subtract", other = -0)
    }
    if (!is.null(core)) c(core, outer)
  }
}
