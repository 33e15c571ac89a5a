# Linear algebra. R's own function, applied to stand-ins, checks the dimensions
# and gives the result's names.

zeros_like <- function(x) template(x, numeric(x$size))

identity_like <- function(x) {
  dims <- x$shape[["dim"]] %||% c(x$size, 1L)
  if (length(dims) != 2 || dims[1] != dims[2] || x$size == 0) {
    refuse("a matrix that is not square")
  }
  template(x, c(diag(dims[1])))
}

# A flat value of `lanes` matrices, each transposed.
transposed <- function(x, rows, columns, lanes = 1L) {
  if (rows == 1 || columns == 1) {
    return(x)
  }
  positions <- array(seq_len(lanes * rows * columns), c(lanes, rows, columns))
  part(x, c(aperm(positions, c(1, 3, 2))))
}

# A vector is a row or a column, whichever fits.
product_length <- function(x, y, flip_x, flip_y) {
  extent <- function(x, k) if (length(x$shape[["dim"]]) == 2) x$shape$dim[k]
  inner <- extent(x, 2 - flip_x) %||% extent(y, 1 + flip_y) %||%
    if (flip_y) 1 else min(x$size, y$size)
  (x$size / inner) * (y$size / inner)
}

multiply_matrices <- function(fn, flip_x = FALSE, flip_y = FALSE) {
  function(x, y = NULL) {
    x <- numbers(x)
    y <- if (is.null(y) && (flip_x || flip_y)) x else numbers(y)
    if (x$size == 0 || y$size == 0) refuse("an empty matrix")
    check_budget("length", product_length(x, y, flip_x, flip_y))
    result <- by_r(fn(zeros_like(x), zeros_like(y)))
    n <- nrow(result)
    m <- ncol(result)
    k <- x$size %/% n
    lanes <- lanes_of(list(x, y))
    width <- max(length(lanes), 1L)
    a <- flatten(x, x$size, lanes)
    b <- flatten(y, y$size, lanes)
    if (flip_x) a <- transposed(a, k, n, width)
    if (flip_y) b <- transposed(b, m, k, width)
    product <- if (is.null(lanes)) {
      fastest_product(a, b, n, k, m)
    } else {
      product_by_elements(a, b, n, k, m, width)
    }
    unflatten(product, n * m, lanes, attributes(result))
  }
}

fastest_product <- function(a, b, n, k, m) {
  if (n * m == 1) {
    sum_of(a * b)
  } else if (m == 1 && n < 16 && k > 4 * n) {
    # A few long dot products beat many short columns.
    flat_product(b, transposed(a, n, k), 1, k, n)
  } else {
    flat_product(a, b, n, k, m)
  }
}

as_factorable <- function(x) {
  x <- as_traced(x)
  if (!is.null(x$lanes)) refuse("a matrix that is factored in every iteration")
  identity_like(x)
  x
}

# Records a factorisation whose last cell says that the matrix is singular.
factorise <- function(kind, operands, size, dims) {
  out <- record(kind, size + 1, operands, dims = dims)
  fail_if(traced(out$cells[size + 1], logical = TRUE), "reject")
  traced(out$cells[seq_len(size)])
}

# The right-hand sides of all lanes are the columns of one system.
solve_system <- function(kind, a, b, shape, transpose = FALSE) {
  a <- as_factorable(a)
  b <- as_traced(b)
  n <- sqrt(a$size)
  lanes <- lanes_of(list(b))
  width <- max(length(lanes), 1L)
  sides <- transposed(traced(cells_in(b, lanes)), width, b$size)
  count <- b$size * width
  solved <- factorise(kind, list(a, sides), count, c(n, transpose, count / n))
  unflatten(transposed(solved, b$size, width), b$size, lanes, shape)
}

solve_linear <- function(a, b) {
  unit <- identity_like(numbers(a))
  if (missing(b)) {
    shape <- attributes(solve(unit))
    b <- c(unit)
  } else {
    sides <- zeros_like(numbers(b))
    shape <- attributes(by_r(solve(unit, sides)))
  }
  if (is_concrete(a)) {
    product <- run_named("%*%", by_r(solve(a)), b)
    return(reshaped(product, shape, lanes = product$lanes))
  }
  solve_system("solve", a, b, shape)
}

solve_triangular <- function(r, x, upper, transpose) {
  unit <- identity_like(numbers(r))
  sides <- zeros_like(numbers(x))
  if (NROW(sides) != NROW(unit)) refuse("a triangle of another size")
  if (!known(upper)) r <- run_named("t", r)
  shape <- attributes(backsolve(unit, sides))
  solve_system("backsolve", r, x, shape, known(transpose) == upper)
}

log_determinant <- function(x, logarithm = TRUE) {
  x <- as_factorable(x)
  n <- sqrt(x$size)
  shape <- attributes(determinant(identity_like(x), known(logarithm))$modulus)
  out <- record("log_det", x$size + n + 2, list(x), dims = c(n, 0, 0))
  modulus <- if (logarithm) part(out, 1) else exp(part(out, 1))
  bundle(list(modulus = reshaped(modulus, shape), sign = part(out, 2)))
}

eigenvalues <- function(x, symmetric = NULL, only_values = FALSE) {
  if (isFALSE(known(symmetric))) refuse("a matrix that is not symmetric")
  x <- as_factorable(x)
  n <- sqrt(x$size)
  out <- record("eigen", x$size + n + 1, list(x), dims = c(n, 0, 0))
  fail_if(part(out, x$size + n + 1))
  if (is.null(symmetric)) {
    gap <- sum_of(abs(x - transposed(x, n, n)))
    decline_if(gap > 1e-14 * sum_of(abs(x)))
  }
  vectors <- if (!known(only_values)) unusable()
  bundle(list(values = part(out, n:1), vectors = vectors))
}

matrix_handlers <- function() {
  list(
    "%*%" = multiply_matrices(`%*%`),
    crossprod = multiply_matrices(crossprod, flip_x = TRUE),
    tcrossprod = multiply_matrices(tcrossprod, flip_y = TRUE),
    solve = solve_linear, determinant = log_determinant, eigen = eigenvalues,
    backsolve = function(r, x, upper_tri = TRUE, transpose = FALSE) {
      solve_triangular(r, x, upper_tri, transpose)
    },
    forwardsolve = function(l, x, upper_tri = FALSE, transpose = FALSE) {
      solve_triangular(l, x, upper_tri, transpose)
    },
    chol = function(x) {
      x <- as_factorable(x)
      root <- factorise("chol", list(x), x$size, c(sqrt(x$size), 0, 0))
      reshaped(root, attributes(chol(identity_like(x))))
    }
  )
}
