variates <- function(kind, n, shape = 1, stream = .Call(C_streams, 1, 1)[[1]]) {
  kind <- match(kind, c("uniform", "normal", "gamma", "t"))
  .Call(C_variates, stream, n, kind, shape)
}

# Chi-square test on bins that narrow towards both tails.
expect_distribution <- function(x, quantile) {
  tail <- c(10^seq(log10(20 / length(x)), -2.1, by = 0.25), 1:49 / 100)
  p <- c(0, tail, 0.5, rev(1 - tail), 1)
  counts <- tabulate(findInterval(x, quantile(p)), length(p) - 1)
  testthat::expect_gt(chisq.test(counts, p = diff(p))$p.value, 1e-5)
}

test_that("the generator gives the published xoshiro256++ sequence", {
  published <- c(
    41943041, 58720359, 3588806011781223, 3591011842654386,
    9228616714210784205, 9973669472204895162, 14011001112246962877,
    12406186145184390807, 15849039046786891736, 10450023813501588000
  )
  state <- as.raw(rbind(1:4, matrix(0, 7, 4)))
  top_bits <- variates("uniform", 10, stream = state) * 2^52 - 0.5
  expect_lte(max(abs(top_bits - floor(published / 2^12))), 1)
})

test_that("a seed is spread by SplitMix64", {
  stream <- .Call(C_streams, 0, 1)[[1]]
  expect_identical(
    paste(stream[16:1], collapse = ""), "6e789e6aa1b965f4e220a8397b1dcdaf"
  )
})

test_that("the streams of chains and of neighbouring seeds are unrelated", {
  streams <- c(.Call(C_streams, 1, 4), .Call(C_streams, 2, 4))
  u <- vapply(streams, \(s) variates("uniform", 1e5, stream = s), numeric(1e5))
  expect_equal(anyDuplicated(c(u)), 0)
  expect_lt(max(abs(cor(u) - diag(8))), 4.5 / sqrt(1e5))
})

test_that("uniform and normal variates are right into the tails", {
  expect_distribution(variates("uniform", 1e6), qunif)
  z <- variates("normal", 1e7)
  expect_distribution(z, qnorm)
  expect_lt(abs(cor(z[-1]^2, z[-1e7]^2)), 4.5 / sqrt(1e7))
  beyond <- abs(z[abs(z) > 3.7])
  tail <- function(x) 1 - pnorm(-x) / pnorm(-3.7)
  expect_gt(ks.test(beyond, tail)$p.value, 1e-5)
})

test_that("gamma variates are right into the tails, for any shape", {
  for (shape in c(0.05, 0.5, 1, 1.5, 4, 30, 5e6)) {
    expect_distribution(variates("gamma", 1e6, shape), \(p) qgamma(p, shape))
  }
  expect_true(is.nan(variates("gamma", 1, -1)))
})

test_that("t variates follow their recycled degrees of freedom", {
  df <- c(0.7, 4, 300)
  x <- matrix(variates("t", 3e6, df), 3)
  for (i in 1:3) expect_distribution(x[i, ], \(p) qt(p, df[i]))
})
