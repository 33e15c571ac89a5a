test_that("priors print their parameters and their margins", {
  expect_output(
    print(prior_mvnormal(c(0, 10), diag(c(1, 4)))),
    "mean \\(0, 10\\).*means: -1.96 to 1.96, 6.08 to 13.92"
  )
  scalar <- capture.output(print(prior_inv_chisq(4, 0.5)))[2]
  expect_output(
    print(prior_inv_wishart(5, diag(2, 2))), sub(".*: ", "", scalar)
  )
  expect_output(print(prior_dirichlet(c(1, 1))), "weights: 0.025 to 0.975")
  expect_output(print(prior_conjugate(c(1, 2), 3)), "mean \\(1, 2\\), n 3")
})

test_that("a matrix that is no covariance is refused by name", {
  expect_refusal(prior_mvnormal(0, c(1, 2)), "`covariance` must be a square")
  expect_refusal(prior_mvnormal(1:3, diag(2)), "`mean` has 3 values")
  expect_refusal(prior_inv_wishart(3, matrix(c(2, 1, 0, 2), 2)), "symmetric")
  expect_refusal(prior_inv_wishart(3, matrix(c(1, 2, 2, 1), 2)), "definite")
  expect_refusal(prior_inv_wishart(3, matrix(1, 2, 2)), "definite")
  expect_refusal(prior_inv_wishart(1, diag(2)), "`df` must be above 1")
  expect_s3_class(prior_inv_wishart(3, diag(c(1e-90, 1e90))), "ergodic_prior")
  bad <- list(NULL, NA, NaN, Inf, numeric(), "1", factor(1), list(1), 1e300)
  for (value in bad) {
    expect_refusal(prior_mvnormal(value, 1), "`mean`")
    expect_refusal(prior_conjugate(value, 1), "`mean`")
    expect_refusal(prior_mvnormal(0, value), "`covariance`")
    expect_refusal(prior_inv_wishart(value, 1), "`df`")
    expect_refusal(prior_inv_wishart(1, value), "`scale`")
    expect_refusal(prior_dirichlet(value), "`alpha`")
  }
})

test_that("named priors match columns by name", {
  set.seed(1)
  y <- normal_table(10)
  mean <- c(a = 4, b = -90, c = 1)
  scale <- structure(skewed_covariance, dimnames = rep(list(names(mean)), 2))
  draws <- function(order, covariance = scale[order, order]) {
    as.array(gibbs_mvnormal(y, seed = 1, prior = list(
      theta = prior_mvnormal(mean[order], covariance),
      Sigma = prior_inv_wishart(4, scale[order, order])
    )))
  }
  turned <- c(3, 1, 2)
  expect_equal(draws(turned), draws(1:3))
  expect_equal(draws(turned, scale), draws(1:3))
  expect_equal(draws(turned, unname(scale[turned, turned])), draws(1:3))
  fit <- \(...) gibbs_mvnormal(y, prior = list(...))
  expect_refusal(
    fit(theta = prior_conjugate(c(a = 1, b = 2, z = 3), 1)), "nothing named .c"
  )
  expect_refusal(fit(theta = prior_conjugate(1:2, 1)), "for 2 columns")
  expect_refusal(fit(Sigma = prior_inv_wishart(3, 1)), "for 1 column")
  expect_refusal(fit(Sigma = prior_inv_chisq(1, 1)), "prior_inv_wishart")
})

test_that("a value that is named for one column does not serve the others", {
  fit_with <- \(y, mean) gibbs_mvnormal(y, list(theta = prior_fixed(mean)))
  expect_refusal(fit_with(faithful, c(waiting = 70)), "for 1 column, not 2")
  fit <- fit_with(setNames(faithful, 1:2), c("2" = 70, "1" = 3))
  expect_equal(unname(coef(fit, "theta")), c(3, 70))
})

test_that("a matrix that is too large, or far from definite, is refused", {
  expect_refusal(prior_mvnormal(0, diag(301)), "`covariance` has 301 columns")
  wild <- matrix(10^c(-200, 200, 200, -200), 2)
  expect_refusal(prior_inv_wishart(3, wild), "positive definite")
})
