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

multiply_matrices <- function(fn, flip_x = FALSE, flip_y = FALSE) {
  function(x, y = NULL) {
    x <- numbers(x)
    y <- if (is.null(y)) x else numbers(y)
    if (x$size == 0 || y$size == 0) refuse("an empty matrix")
    result <- fn(zeros_like(x), zeros_like(y))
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

# Records a factorisation whose last cell says that the matrix is singular.
factorise <- function(kind, operands, size, dims) {
  if (!is.null(operands[[1]]$lanes)) refuse("a matrix factored in every iteration")
  out <- record(kind, size + 1, operands, dims = dims)
  fail_if(traced(out$cells[size + 1], logical = TRUE), "reject")
  traced(out$cells[seq_len(size)])
}

# The right-hand sides of all lanes are the columns of one system.
solve_system <- function(kind, a, b, shape, transpose = FALSE) {
  a <- as_traced(a)
  b <- as_traced(b)
  n <- sqrt(a$size)
  lanes <- lanes_of(list(b))
  width <- max(length(lanes), 1L)
  sides <- transposed(traced(cells_in(b, lanes)), width, b$size)
  count <- b$size * width
  solved <- factorise(kind, list(a, sides), count, c(n, transpose, count / n))
  unflatten(transposed(solved, b$size, width), b$size, lanes, shape)
}

solve_linear <- function(a, b = NULL) {
  unit <- identity_like(numbers(a))
  if (is.null(b)) {
    shape <- attributes(solve(unit))
    b <- c(unit)
  } else {
    shape <- attributes(solve(unit, zeros_like(numbers(b))))
  }
  if (is_concrete(a)) {
    product <- run_named("%*%", solve(a), b)
    return(reshaped(product, shape, lanes = product$lanes))
  }
  solve_system("solve", a, b, shape)
}

solve_triangular <- function(r, x, upper, transpose) {
  shape <- attributes(backsolve(identity_like(numbers(r)), zeros_like(numbers(x))))
  if (size_of(x) %% sqrt(size_of(r)) != 0 ||
        known(run_named("NROW", x)) != sqrt(size_of(r))) {
    refuse("a triangle of another size")
  }
  if (!known(upper)) r <- run_named("t", r)
  solve_system("backsolve", r, x, shape, known(transpose) == upper)
}

matrix_handlers <- function() {
  list(
    "%*%" = multiply_matrices(`%*%`),
    crossprod = multiply_matrices(crossprod, flip_x = TRUE),
    tcrossprod = multiply_matrices(tcrossprod, flip_y = TRUE),
    solve = solve_linear,
    backsolve = function(r, x, upper_tri = TRUE, transpose = FALSE) {
      solve_triangular(r, x, upper_tri, transpose)
    },
    forwardsolve = function(l, x, upper_tri = FALSE, transpose = FALSE) {
      solve_triangular(l, x, upper_tri, transpose)
    },
    chol = function(x) {
      x <- as_traced(x)
      shape <- attributes(chol(identity_like(x)))
      reshaped(factorise("chol", list(x), x$size, c(sqrt(x$size), 0, 0)), shape)
    },
    determinant = function(x, logarithm = TRUE) {
      x <- as_traced(x)
      result <- unclass(determinant(identity_like(x), known(logarithm)))
      if (!is.null(x$lanes)) refuse("a matrix factored in every iteration")
      out <- record("log_det", 2, list(x), dims = c(sqrt(x$size), 0, 0))
      modulus <- if (logarithm) part(out, 1) else exp(part(out, 1))
      bundle(list(
        modulus = reshaped(modulus, attributes(result$modulus)), sign = part(out, 2)
      ))
    }
  )
}
