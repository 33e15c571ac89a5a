fit <- schools_fit(draws = 25000)

expect_probability <- function(p, exact) {
  testthat::expect_lt(abs(p - exact) / attr(p, "mcse"), 4.5)
}

test_that("the two schools' probabilities are the exact ones", {
  withr::local_seed(1)
  expect_probability(probability(fit, difference > 0), 0.95641)
  expect_probability(
    probability(fit, y_new["school1"] > y_new["school2"]), 0.62306
  )
  expect_equal(c(probability(fit, y_new["school1"] %in% y_new)), 1)
})

test_that("plain y_new has the predictive t distribution", {
  withr::local_seed(1)
  flat <- list(theta = prior_flat(), sigma2 = prior_jeffreys())
  one <- gibbs_normal(midge, prior = flat, draws = 25000, seed = 1)
  exact <- pt((2 - mean(midge)) / (sd(midge) * sqrt(1 + 1 / 9)), 8)
  expect_probability(probability(one, y_new < 2), exact)
})

test_that("the Monte Carlo error allows for autocorrelation", {
  skip_if_not_installed("posterior")
  sticky <- metropolis(
    function(x) -x^2 / 2, 0, proposal = proposal_normal(0.5), draws = 10001,
    seed = 1
  )
  exact <- posterior::mcse_mean(draws_of(sticky, "x") > 0)
  error <- attr(probability(sticky, x > 0), "mcse")
  expect_equal(error / exact, 1, tolerance = 0.1)
})

test_that("a probability is a number that prints its error", {
  p <- probability(fit, theta > 50)
  expect_named(p, c("school1", "school2"))
  expect_output(print(p), "school1 +0.6\\d+ +\\(Monte Carlo error 0.001\\d\\)")
  expect_output(print(probability(fit, mu < 0)), "0 \\(in none of 100,000")
  expect_identical(1 - p, 1 - c(p))
  expect_identical(round(p, 2), round(c(p), 2))
  expect_identical(data.frame(p = p)$p, unname(c(p)))
})

test_that("independent fits are compared, and others refused", {
  known <- list(theta = prior_flat(), sigma2 = prior_fixed(4))
  a <- gibbs_normal(1:4, prior = known, seed = 1, draws = 9000, chains = 1)
  b <- gibbs_normal(2:5, prior = known, seed = 2)
  fits <- list(a = a, b = b)
  expect_probability(probability(fits, a$theta > b$theta), pnorm(-1 / sqrt(2)))
  expect_equal(
    probability(fits, identity(a[["theta"]]) > b$theta),
    probability(fits, a$theta > b$theta)
  )
  expect_refusal(probability(fits, a$thet > 0), "Did you mean `a\\$theta`")
  expect_refusal(probability(list(a = a, b = fit), a$theta > 0), "share a seed")
  expect_refusal(probability(list(a, b), a$theta > 0), "needs a name")
  expect_refusal(probability(list(a = a, b = 1), a$theta > 0), "`fit\\$b`")
})

test_that("what is not a statement about the fit is refused", {
  tau <- 1
  expect_refusal(probability(fit, tau > 0), "uses no variable")
  expect_refusal(probability(fit, "mu > 0"), "without quotes")
  expect_refusal(probability(fit, diference > 0), "Did you mean `difference`")
  expect_refusal(probability(fit, difference), "`TRUE` or `FALSE`")
  expect_refusal(probability(fit, log(difference) > 0), "`NA` in")
  expect_refusal(probability(fit), "`expr` is missing")
  expect_refusal(probability(NULL, mu > 0), "`fit` must be a fit")
})
