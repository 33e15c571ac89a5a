fit_normal <- function(y, ..., prior_only = FALSE) {
  gibbs_normal(
    y, prior = list(...), prior_only = prior_only, draws = 25000, seed = 1
  )
}

test_that("the semi-conjugate posterior is the exact one", {
  fit <- fit_normal(
    midge, theta = prior_normal(1.9, 0.95), sigma2 = prior_inv_chisq(1, 0.01)
  )
  exact <- exact_regression(
    midge, rep(1, 9), 1.9, 0.95, inv_chisq_kernel(1, 0.01)
  )
  expect_equal(attr(exact, "sigma2"), 0.020707, tolerance = 1e-4)
  expect_exact(fit, "theta", exact(1))
  expect_posterior(fit, "sigma2", attr(exact, "sigma2"))
  expect_equal(draws_of(fit, "sigma")^2, draws_of(fit, "sigma2"))
})

test_that("a known variance gives the normal posterior", {
  spellings <- list(
    prior_normal(0, 2), prior_normal(0, variance = 4),
    prior_normal(0, precision = 0.25)
  )
  for (theta in spellings) {
    fit <- expect_silent(
      fit_normal(1:5, theta = theta, sigma2 = prior_fixed(1))
    )
    expect_posterior(fit, "theta", 15 / 5.25, sqrt(1 / 5.25))
  }
  fit <- fit_normal(1:5, theta = prior_flat(), sigma = prior_fixed(3))
  expect_posterior(fit, "theta", 3, 3 / sqrt(5))
})

test_that("a known mean gives the inverse gamma posterior", {
  fit <- fit_normal(1:5, theta = prior_fixed(3), sigma2 = prior_inv_gamma(3, 2))
  expect_posterior(fit, "sigma2", 7 / 4.5)
  expect_quantiles(draws_of(fit, "sigma2"), \(p) 7 / qgamma(1 - p, 5.5))
})

test_that("the conjugate prior gives its t posterior", {
  fit <- fit_normal(
    midge, theta = prior_conjugate(1.5, 3), sigma2 = prior_inv_chisq(2, 0.01)
  )
  centre <- (4.5 + sum(midge)) / 12
  squares <- 0.02 + 8 * var(midge) + 27 / 12 * (mean(midge) - 1.5)^2
  expect_quantiles(
    draws_of(fit, "theta"), \(p) centre + qt(p, 11) * sqrt(squares / 11 / 12)
  )
  expect_posterior(fit, "sigma2", squares / 9)
})

test_that("flat and Jeffreys priors give the t interval", {
  fit <- fit_normal(midge, theta = prior_flat(), sigma2 = prior_jeffreys())
  expect_quantiles(
    draws_of(fit, "theta"), \(p) mean(midge) + qt(p, 8) * sd(midge) / 3
  )
})

test_that("a half-t prior on sigma gives the exact posterior", {
  fit <- fit_normal(
    midge, theta = prior_normal(1, 0.4), sigma = prior_half_t(4, 0.05)
  )
  half_t <- function(v) dt(sqrt(v) / 0.05, 4, log = TRUE) - log(v) / 2
  exact <- exact_regression(midge, rep(1, 9), 1, 0.4, half_t)
  expect_exact(fit, "theta", exact(1))
  expect_posterior(fit, "sigma2", attr(exact, "sigma2"))
})

test_that("chains find the mode that holds the mass when the prior conflicts", {
  for (centre in c(70, 100)) {
    y <- centre + qnorm(ppoints(1000))
    fit <- fit_normal(
      y, theta = prior_normal(0, 1), sigma2 = prior_inv_chisq(1, 1)
    )
    exact <- exact_regression(y, rep(1, 1000), 0, 1, inv_chisq_kernel(1, 1))
    expect_exact(fit, "theta", exact(1))
  }
})

test_that("a posterior with two modes of real mass always warns", {
  y <- 50 + 2 * c(scale(qnorm(ppoints(30))))
  expect_warning(
    short_run(gibbs_normal(y, prior = list(theta = prior_normal(0, 3.65)))),
    class = "ergodic_modes"
  )
})

test_that("prior_only draws from the prior, with or without data", {
  prior <- list(theta = prior_normal(3, 2), sigma = prior_half_t(3, 5))
  fit <- gibbs_normal(prior = prior, prior_only = TRUE, draws = 25000, seed = 1)
  expect_posterior(fit, "theta", 3, 2)
  expect_quantiles(draws_of(fit, "sigma"), \(p) 5 * qt((1 + p) / 2, 3))
  fit <- fit_normal(midge, prior_only = TRUE)
  expect_posterior(fit, "theta", fit$prior$theta$mean, fit$prior$theta$sd)
  expect_refusal(
    fit_normal(midge, theta = prior_flat(), prior_only = TRUE), "improper"
  )
  expect_refusal(gibbs_normal(prior_only = TRUE), "no data")
})

test_that("default priors follow the units and the offset", {
  base <- as.matrix(gibbs_normal(midge, seed = 1))
  for (unit in c(1e-60, 1e60)) {
    scaled <- as.matrix(gibbs_normal(midge * unit, seed = 1))
    expect_equal(t(t(scaled) / unit^c(1, 2, 1)), base)
  }
  shifted <- as.matrix(gibbs_normal(midge + 1e8, seed = 1))
  expect_equal(t(t(shifted) - c(1e8, 0, 0)), base, tolerance = 1e-5)
})

test_that("data with no spread need a proper prior, and then work", {
  for (y in list(rep(5, 10), 5)) {
    expect_refusal(gibbs_normal(y), "no spread")
    expect_refusal(
      fit_normal(y, theta = prior_normal(0, 9), sigma2 = prior_jeffreys()),
      "improper"
    )
    fit <- fit_normal(y, sigma2 = prior_inv_chisq(6, 2))
    expect_posterior(fit, "theta", 5)
  }
  expect_refusal(fit_normal(rep(5, 10), sigma = prior_half_t(3, 1)), "improper")
})

test_that("a prior that does not suit is an error that lists what does", {
  expect_refusal(fit_normal(midge, mu = prior_flat()), "keys are `theta`")
  expect_refusal(fit_normal(midge, sigma2 = prior_flat()), "prior_inv_chisq")
  expect_refusal(fit_normal(midge, theta = 1), "prior_normal")
  expect_refusal(fit_normal(midge, sigma2 = prior_fixed(-1)), "positive")
  expect_refusal(
    fit_normal(midge, sigma2 = prior_fixed(1), sigma = prior_fixed(1)), "both"
  )
  expect_refusal(gibbs_normal(midge, prior = prior_flat()), "must be a list")
  expect_refusal(prior_normal(0, 1, variance = 1), "one of")
  expect_refusal(prior_gamma(1, scale = 2), "rate = 1 / scale")
  expect_refusal(fit_normal(midge, theta = prior_conjugate(1:2, 1)), "theta")
  expect_refusal(prior_normal(0, -1), "`sd` must be")
})
