# Sufficient statistics. Many vectors, such as a regression's residuals, are
# affine: `offset + slopes %*% cells` for a few cells, and perhaps plus
# `scale * members`, where each member is one of many cells, a group's effect.
# Their sums, and their sums of squares, cost nothing for each row.

sum_weighted <- function(weights, x) {
  if (made_by(x, "log") && all(weights %in% 0:1)) {
    # Zero times a logarithm that is not finite must still spoil the sum.
    x <- producer(x)$operands[[1]]
    return(sum_log(pick(weights, x, 1)) + 0 * sum_log(x))
  }
  form <- affine_form(x)
  if (is.null(form) || !all(is.finite(weights))) {
    return(dot_product(weights, x))
  }
  slopes <- c(crossprod(form$slopes, weights))
  if (!is.null(form$members)) {
    slopes <- c(slopes, rowsum(weights * form$scale, form$members))
  }
  cells <- traced(c(form$cells, sort(unique(form$members))))
  if (max(abs(form$offset)) < 1e3) {
    return(sum(weights * form$offset) + dot_product(slopes, cells))
  }
  centre <- centre_of(form)
  offset <- c(form$offset + form$slopes %*% centre)
  if (!is.null(form$members)) {
    sizes <- pmax(c(rowsum(form$scale^2, form$members)), 1e-300)
    levels <- -c(rowsum(form$scale * offset, form$members)) / sizes
    group <- match(form$members, sort(unique(form$members)))
    offset <- offset + form$scale * levels[group]
    centre <- c(centre, levels)
  }
  sum(weights * offset) + dot_product(slopes, cells - centre)
}

# Centring on the least-squares fit keeps every digit of data far from zero.
centre_of <- function(form) {
  centre <- qr.coef(qr(form$slopes, tol = 1e-4), -form$offset)
  replace(unname(centre), is.na(centre), 0)
}

sum_squares <- function(x) {
  form <- affine_form(x)
  if (is.null(form)) {
    return(dot_product(x, x))
  }
  centre <- centre_of(form)
  data <- cbind(form$slopes, form$offset + form$slopes %*% centre)
  shifted <- if (length(centre) > 0) traced(form$cells) - centre
  if (is.null(form$members)) {
    return(squared_length(data, shifted))
  }
  # The squares split into those within the groups and those between them.
  cells <- sort(unique(form$members))
  group <- match(form$members, cells)
  sizes <- c(rowsum(form$scale^2, group))
  means <- rowsum(form$scale * data, group) / pmax(sizes, 1e-300)
  between <- sqrt(sizes) * (times_and_one(means, shifted) + traced(cells))
  squared_length(data - form$scale * means[group, , drop = FALSE], shifted) +
    dot_product(between, between)
}

# The product of a known matrix and c(x, 1).
times_and_one <- function(matrix, x) {
  k <- ncol(matrix) - 1
  last <- unname(matrix[, k + 1])
  if (k == 0) {
    return(last)
  }
  flat_product(c(matrix[, seq_len(k)]), x, nrow(matrix), k, 1) + last
}

# That product's squared length is the same with the matrix's triangular factor.
squared_length <- function(matrix, x) {
  factored <- qr(matrix, LAPACK = TRUE)
  triangle <- qr.R(factored)[, order(factored$pivot), drop = FALSE]
  short <- times_and_one(triangle, x)
  dot_product(short, short)
}

# NULL unless the form is much smaller than x, and its data are ordinary.
affine_form <- function(x) {
  n <- flat_length(x)
  most <- min(n %/% 3, 100, 2e7 %/% n)
  form <- if (n >= 12) affine_parts(x, n, most, depth = 30)
  size <- range(0, form$offset, form$slopes, form$scale)
  if (isTRUE(all(abs(size) < 1e100))) form
}

affine_parts <- function(x, n, most, depth) {
  if (is_concrete(x)) {
    return(list(slopes = matrix(0, n, 0), offset = rep_len(as.double(x), n)))
  }
  node <- if (flat_length(x) > 1 && depth > 0) origin(x)
  form <- if (is.null(node)) {
    affine_cells(x$cells, n)
  } else if (node$kind == "matmul") {
    affine_product(node, n, most)
  } else if (node$kind == "map") {
    parts_of <- function(x) affine_parts(x, n, most, depth - 1)
    affine_operation(node, parts_of, most)
  }
  if (length(form$cells) <= most) form
}

affine_cells <- function(cells, n) {
  if (all(cells == cells[1])) {
    list(slopes = matrix(1, n, 1), offset = numeric(n), cells = cells[1])
  } else if (!is_run(cells) && length(unique(cells)) <= n / 2) {
    none <- matrix(0, n, 0)
    list(slopes = none, offset = numeric(n), members = cells, scale = rep(1, n))
  }
}

affine_product <- function(node, n, most) {
  left <- node$operands[[1]]
  right <- node$operands[[2]]
  if (node$dims[3] == 1 && node$dims[2] <= most && is_concrete(left)) {
    slopes <- matrix(left, node$dims[1])
    if (!is.null(node$rows)) slopes <- slopes[node$rows, , drop = FALSE]
    list(slopes = slopes, offset = numeric(n), cells = cells_of(right))
  }
}

affine_operation <- function(node, parts_of, most) {
  a <- node$operands[[1]]
  b <- node$operands[[length(node$operands)]]
  switch(node$op,
    add = add_affine(parts_of(a), parts_of(b), most),
    subtract = add_affine(parts_of(a), scale_affine(parts_of(b), -1), most),
    multiply = if (is_concrete(a)) {
      scale_affine(parts_of(b), a)
    } else if (is_concrete(b)) {
      scale_affine(parts_of(a), b)
    },
    divide = if (is_concrete(b)) scale_affine(parts_of(a), 1 / b)
  )
}

scale_affine <- function(form, by) {
  for (part in intersect(names(form), c("slopes", "offset", "scale"))) {
    form[[part]] <- form[[part]] * by
  }
  form
}

add_affine <- function(a, b, most) {
  if (is.null(a) || is.null(b)) {
    return(NULL)
  }
  forms <- list(a, b)
  forms <- forms[order(vapply(forms, \(x) length(unique(x$members)), 0L))]
  # Only one set of groups can stay as it is; the smaller becomes columns.
  few <- forms[[1]]
  cells <- unique(few$members)
  if (length(cells) > most) {
    return(NULL)
  }
  columns <- if (length(cells) > 0) outer(few$members, cells, `==`) * few$scale
  form <- forms[[2]]
  form$slopes <- cbind(form$slopes, few$slopes, columns)
  form$cells <- c(form$cells, few$cells, cells)
  form$offset <- form$offset + few$offset
  form
}
