# Finds the vectors that are linear in a few cells, such as a regression's
# residuals, so that their sums can be reduced to sufficient statistics.

# x as slopes %*% cells + offset, if a few cells and finite data determine it.
affine_form <- function(x) {
  n <- flat_length(x)
  most <- min(n %/% 3, 100, 2e7 %/% n)
  form <- if (n >= 12) affine_parts(x, n, most, depth = 30)
  if (all(is.finite(form$offset), is.finite(form$slopes))) form
}

affine_parts <- function(x, n, most, depth) {
  spend("calls")
  if (is_concrete(x)) {
    return(list(slopes = matrix(0, n, 0), offset = rep_len(as.double(x), n)))
  }
  node <- if (flat_length(x) > 1 && depth > 0) producer(x)
  form <- if (is.null(node)) {
    affine_cells(x$cells, n, most)
  } else if (node$kind == "matmul") {
    affine_product(node, n)
  } else if (node$kind == "map") {
    affine_operation(node, function(x) affine_parts(x, n, most, depth - 1))
  }
  if (length(form$cells) <= most) form
}

affine_cells <- function(cells, n, most) {
  distinct <- unique(utils::head(cells, 2 * most))
  if (length(distinct) <= most) distinct <- unique(cells)
  if (length(distinct) <= most) {
    slopes <- matrix(0, n, length(distinct))
    slopes[cbind(seq_len(n), match(cells, distinct))] <- 1
    list(slopes = slopes, offset = numeric(n), cells = distinct)
  }
}

affine_product <- function(node, n) {
  left <- node$operands[[1]]
  right <- node$operands[[2]]
  if (node$dims[3] == 1 && is_concrete(left) && is_traced(right)) {
    list(slopes = matrix(left, n), offset = numeric(n), cells = right$cells)
  }
}

affine_operation <- function(node, parts_of) {
  a <- node$operands[[1]]
  b <- node$operands[[length(node$operands)]]
  scaled <- function(x, by) {
    form <- parts_of(x)
    if (!is.null(form)) {
      c(lapply(form[c("slopes", "offset")], `*`, by), list(cells = form$cells))
    }
  }
  joined <- function(first, second) {
    if (!is.null(first) && !is.null(second)) {
      list(
        slopes = cbind(first$slopes, second$slopes),
        offset = first$offset + second$offset,
        cells = c(first$cells, second$cells)
      )
    }
  }
  switch(node$op,
    add = joined(parts_of(a), parts_of(b)),
    subtract = joined(parts_of(a), scaled(b, -1)),
    multiply = if (is_concrete(a)) {
      scaled(b, a)
    } else if (is_concrete(b)) {
      scaled(a, b)
    },
    divide = if (is_concrete(b)) scaled(a, 1 / b)
  )
}
