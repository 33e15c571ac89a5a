# Symmetric matrices with the patterns that upset a factorisation.
awkward_matrices <- function(n) {
  random <- crossprod(matrix(stats::rnorm(n * n), n))
  band <- diag(abs(seq_len(n) - n / 2)) + (abs(row(random) - col(random)) == 1)
  graded <- random * tcrossprod(10^seq(0, 8, length.out = n))
  list(
    random, band, graded, random * 1e-200, random * 1e200, matrix(1, n, n),
    diag(n)[, n:1], diag(rev(seq_len(n)), n), 0 * random
  )
}

test_that("eigenvalues are R's, at any scale and with ties", {
  withr::local_seed(1)
  for (n in c(2, 3, 7, 40)) {
    for (a in awkward_matrices(n)) {
      weights <- stats::rnorm(n)
      f <- \(p) sum(weights * eigen(a * p, symmetric = TRUE)$values)
      found <- compile_density(f, init = 1)(2, gradient = TRUE)
      size <- max(abs(a), 1e-300)
      expect_lt(abs(found - f(2)) / size, 1e-11)
      # The slope takes the vectors, and f is linear.
      expect_lt(abs(attr(found, "gradient") - f(1)) / size, 1e-11)
    }
  }
})

test_that("large systems that need pivots have R's values and slopes", {
  withr::local_seed(1)
  n <- 37
  a <- matrix(stats::rnorm(n * n), n)
  b <- matrix(stats::rnorm(n * n), n)
  square <- crossprod(a)
  functions <- list(
    \(p) sum(solve(a + p * b, b[, 1:2])),
    \(p) determinant(a + p * b)$modulus[1],
    \(p) sum(backsolve(chol(square + p * diag(n)), b[, 1:2], transpose = TRUE))
  )
  for (f in functions) {
    found <- compile_density(f, init = 1)(0.5, gradient = TRUE)
    expect_equal(c(found), f(0.5), tolerance = 1e-9)
    slope <- (f(0.5 + 1e-6) - f(0.5 - 1e-6)) / 2e-6
    expect_equal(attr(found, "gradient"), slope, tolerance = 1e-5)
  }
})

test_that("solve() finds a matrix singular where R does", {
  for (n in c(2, 6, 11, 13, 20)) {
    hilbert <- 1 / (outer(1:n, 1:n, "+") - 1)
    for (a in list(hilbert, diag(10^-(1:n)))) {
      f <- \(p) solve(a * p)[1]
      expect_identical(
        is.nan(compile_density(f, init = 1)(1)), is.null(quietly(f(1)))
      )
    }
  }
})
