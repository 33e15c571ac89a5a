# Sums are where a density spends its time, so they are rewritten by algebra:
# constants leave the sum, and data reduce to sufficient statistics. The algebra
# holds for finite numbers. If its result is not finite, the machine computes
# the sum as it was written.

plain_sum <- function(x) {
  if (flat_length(x) == 1) x else record("sum", 1, list(x))
}

# Records `code` so that the machine runs it only if `test` is true.
under_guard <- function(test, code) {
  path <- tape$path
  path$guard <- operate("both", path$guard, test, guard = TRUE)
  on_path(path, code)
}

# The sum of a flat value, recycled to `count` elements.
sum_of <- function(x, count = flat_length(x)) {
  if (is_concrete(x) || flat_length(x) == 1) {
    return(sum_terms(x, count))
  }
  if (count <= longest_steps) {
    return(Reduce(`+`, lapply(seq_len(count), part, x = x)))
  }
  fast <- sum_terms(x, count)
  if (is_literal(producer(fast), x)) {
    return(fast)
  }
  slow <- under_guard(!operate("is_finite", fast), {
    tape$fallbacks <- c(tape$fallbacks, tape$path$guard$cells)
    plain_sum(x)
  })
  operate("repair", fast, slow)
}

# Whether the rewritten sum reads the same numbers as the written one.
is_literal <- function(node, x) {
  sources <- c(list(x$cells), producer(x)$args)
  is_source <- function(cells) any(vapply(sources, identical, NA, cells))
  isTRUE(node$kind %in% c("sum", "dot", "sum_log")) &&
    all(vapply(node$args, is_source, NA)) && !is_repair(producer(x))
}

is_repair <- function(node) {
  isTRUE(startsWith(node$op %||% "", "exact_"))
}

# `splits` limits the work on expressions that share their parts.
sum_terms <- function(x, count, splits = list2env(list(left = 40))) {
  if (flat_length(x) == 1) {
    return(as.double(count) * x)
  }
  if (is_concrete(x)) {
    return(sum(as.double(x)))
  }
  node <- producer(x)
  splits$left <- splits$left - 1
  inner <- function(x) sum_terms(x, count, splits)
  rewritten <- if (!is.null(node$op) && splits$left > 0) {
    op <- if (is_repair(node)) "repair" else node$op
    sum_operation(op, node$operands[[1]], node$operands[2][[1]], inner)
  }
  rewritten %||% plain_sum(x)
}

sum_operation <- function(op, a, b, inner) {
  if (op %in% c("add", "subtract")) {
    return(if (is_worth_splitting(a, b)) operate(op, inner(a), inner(b)))
  }
  switch(op,
    repair = inner(a),
    multiply = sum_product(a, b, inner),
    divide = if (flat_length(b) == 1) inner(a) / b,
    square = sum_squares(a),
    log = record("sum_log", 1, list(a)),
    log1p = if (made_by(a, "exp")) record("sum_log", 1, list(1 + a)),
    lgamma = sum_lgamma(a)
  )
}

# Data less a mean can be far smaller than either, so that is summed as it is.
is_worth_splitting <- function(a, b) {
  !is.null(producer(a)$op) || !is.null(producer(b)$op)
}

sum_product <- function(a, b, inner) {
  if (flat_length(a) == 1) {
    a * inner(b)
  } else if (flat_length(b) == 1) {
    inner(a) * b
  } else if (is_concrete(a)) {
    sum_weighted(a, b)
  } else if (is_concrete(b)) {
    sum_weighted(b, a)
  } else {
    record("dot", 1, list(a, b))
  }
}

sum_weighted <- function(weights, x) {
  form <- affine_form(x)
  if (is.null(form) || !all(is.finite(weights))) {
    return(record("dot", 1, list(weights, x)))
  }
  slopes <- c(crossprod(form$slopes, weights))
  sum(weights * form$offset) + record("dot", 1, list(slopes, traced(form$cells)))
}

# With counts, lgamma(y + size) has few distinct terms.
sum_lgamma <- function(x) {
  operands <- if (made_by(x, "add")) producer(x)$operands
  data <- Find(is_concrete, operands)
  shift <- Find(is_traced, operands)
  if (length(data) > 1 && flat_length(shift) == 1) {
    distinct <- unique(data)
    times <- tabulate(match(data, distinct))
    record("dot", 1, list(times, lgamma(distinct + shift)))
  }
}

# The squared length of A b + c is that of R (b - centre, 1), where R is the
# triangular factor of (A, residuals). Centring on the least-squares fit keeps
# every digit when the data lie far from zero.
sum_squares <- function(x) {
  form <- affine_form(x)
  if (!is.null(form)) {
    centre <- qr.coef(qr(form$slopes, tol = 1e-4), -form$offset)
    centre[is.na(centre)] <- 0
    residuals <- form$offset + form$slopes %*% centre
    factored <- qr(cbind(form$slopes, residuals), LAPACK = TRUE)
    triangle <- qr.R(factored)[, order(factored$pivot), drop = FALSE]
    k <- length(centre)
    shifted <- traced(form$cells) - unname(centre)
    x <- flat_product(c(triangle[, -(k + 1)]), shifted, k + 1, k, 1) +
      triangle[, k + 1]
  }
  if (flat_length(x) <= longest_steps) sum_of(x^2) else record("dot", 1, list(x, x))
}

# x as slopes %*% cells + offset, if a few cells and finite data determine it.
affine_form <- function(x) {
  n <- flat_length(x)
  most <- min(n %/% 3, 100, 2e7 %/% n)
  form <- if (n >= 12) affine_parts(x, n, most, depth = 30)
  if (!is.null(form) && all(is.finite(form$offset), is.finite(form$slopes))) form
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
      list(slopes = form$slopes * by, offset = form$offset * by, cells = form$cells)
    }
  }
  joined <- function(first, second) {
    if (!is.null(first) && !is.null(second)) {
      list(
        slopes = cbind(first$slopes, second$slopes),
        offset = first$offset + second$offset, cells = c(first$cells, second$cells)
      )
    }
  }
  switch(node$op,
    add = joined(parts_of(a), parts_of(b)),
    subtract = joined(parts_of(a), scaled(b, -1)),
    multiply = if (is_concrete(a)) scaled(b, a) else if (is_concrete(b)) scaled(a, b),
    divide = if (is_concrete(b)) scaled(a, 1 / b)
  )
}

flat_product <- function(a, b, n, k, m) {
  if (n * m <= longest_steps && k <= 2 && is.null(tape$batch)) {
    return(product_by_elements(a, b, n, k, m, 1L))
  }
  record("matmul", n * m, list(a, b), dims = c(n, k, m))
}

# The products of `lanes` pairs of matrices, as elementwise operations.
product_by_elements <- function(a, b, n, k, m, lanes) {
  check_budget("elements", 50 * n * k * m * lanes)
  at <- function(positions) outer(seq_len(lanes), (positions - 1L) * lanes, `+`)
  inner <- rep(seq_len(k), each = n * m)
  left <- at(rep(seq_len(n), m * k) + (inner - 1L) * n)
  right <- at(inner + rep(rep(seq_len(m) - 1L, each = n), k) * k)
  reduce_columns("add", part(a, c(left)) * part(b, c(right)), n * m * lanes, k)
}

# Combines the columns of a flat matrix by halves, which keeps them contiguous.
reduce_columns <- function(op, x, rows, columns) {
  of <- function(from, count) part(x, (from * rows + 1):((from + count) * rows))
  half <- columns %/% 2
  product <- if (op == "add" && columns > 2) as_matrix_product(x, rows, columns)
  if (!is.null(product)) {
    product
  } else if (columns == 1) {
    x
  } else if (columns %% 2 == 1) {
    rest <- reduce_columns(op, of(0, columns - 1), rows, columns - 1)
    operate(op, rest, of(columns - 1, 1))
  } else {
    reduce_columns(op, operate(op, of(0, half), of(half, half)), rows, half)
  }
}

# The row sums of data times one coefficient for each column.
as_matrix_product <- function(x, rows, columns) {
  node <- if (is_traced(x) && !is.null(x$node)) tape$nodes[[x$node]]
  if (!identical(node$op, "multiply") || rows <= longest_steps) {
    return(NULL)
  }
  operands <- lapply(node$operands, part, x$cells - node$start + 1L)
  data <- Find(is_concrete, operands)
  cells <- Find(is_traced, operands)$cells
  firsts <- cells[(seq_len(columns) - 1) * rows + 1]
  if (length(data) > 1 && identical(cells, rep(firsts, each = rows))) {
    flat_product(data, traced(firsts), rows, columns, 1)
  }
}

# Running totals of a flat matrix along its rows: a node that reads itself.
running <- function(op, x, rows = 1L) {
  cells <- cells_of(x)
  first <- seq_len(rows)
  if (length(cells) == rows) {
    return(as_traced(x))
  }
  own <- tape$cells + seq_len(length(cells) - rows)
  before <- c(cells[first], own)[seq_along(own)]
  rest <- record("map", length(own), list(traced(before), traced(cells[-first])), op)
  traced(c(cells[first], rest$cells))
}
