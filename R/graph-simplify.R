# Passes that find cheaper ways to single operations.

# log(exp(x)) is x, which also can't overflow, and x * x is a square.
simplify_graph <- function(graph) {
  is_candidate <- function(node) {
    any(node$op == "log") ||
      any(node$op == "multiply") && identical(node$args[[1]], node$args[[2]])
  }
  rewrite_nodes(graph, is_candidate, function(node) {
    x <- node$operands[[1]]
    if (node$op == "multiply") {
      operate("square", x)
    } else if (identical(owner(x)$op, "exp")) {
      operands_at(x)[[1]]
    }
  })
}

# Where operands repeat, as in tau * z[group], each element is computed once.
compute_once <- function(graph) {
  is_long <- function(node) node$size > 32 && node$kind == "map"
  rewrite_nodes(graph, is_long, function(node) {
    long <- node$operands[lengths(node$args) > 1]
    repeats <- function(x) is_traced(x) && !is_run(x$cells)
    if (!all(vapply(long, repeats, NA)) || node$size >= 2^22) {
      return(NULL)
    }
    key <- 0
    for (x in long) key <- match(key, key) * 2^31 + x$cells
    distinct <- sort(unique(key))
    if (length(distinct) <= length(key) / 2) {
      parts <- lapply(node$operands, part, match(distinct, key))
      part(record_once("map", node$op, parts), match(key, distinct))
    }
  })
}

# Each element needs only one arm of a select, so a costly function that is in
# both is applied once, to the argument that the test picks.
share_branches <- function(graph) {
  rewrite_nodes(graph, has_op("select"), function(node) {
    do.call(share_costly, node$operands)
  })
}

share_costly <- function(test, yes, no) {
  a <- costly_core(yes)
  b <- costly_core(no)
  if (is.null(a) || !identical(a$op, b$op) || flat_length(test) == 1) {
    return(NULL)
  }
  choose <- function(a, b) share_costly(test, a, b) %||% pick(test, a, b)
  shared <- operate(a$op, choose(a$operand, b$operand))
  if (identical(a$outer, b$outer)) {
    wrap_core(a$outer, choose(a$other, b$other), shared)
  } else {
    arms <- lapply(list(a, b), \(x) wrap_core(x$outer, x$other, shared))
    pick(test, arms[[1]], arms[[2]])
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
