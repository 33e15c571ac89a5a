# Statistical tests allow `errors` Monte Carlo errors. At 4.5, one comparison in
# 150,000 fails by chance, so no test depends on a lucky seed.

# `x` holds draws: a vector, or iteration by chain.
expect_mean <- function(x, exact, errors = 4.5) {
  draws <- array(as.double(x), c(NROW(x), NCOL(x), 1))
  estimate <- summarise_array(draws)[1, ]
  testthat::expect_lt(
    abs(estimate[["mean"]] - exact) / estimate[["mcse_mean"]], errors,
    label = sprintf(
      "Monte Carlo errors from %s (%.6g) to %.6g",
      deparse1(substitute(x)), estimate[["mean"]], exact
    )
  )
}

draws_of <- function(fit, variable) as.array(fit, variable)[, , 1]

# Checks a variable's mean, and its sd if that is given.
expect_posterior <- function(fit, variable, mean, sd = NULL) {
  x <- draws_of(fit, variable)
  expect_mean(x, mean)
  if (!is.null(sd)) expect_mean((x - mean)^2, sd^2)
}

# Checks the share of draws below each exact quantile.
expect_quantiles <- function(x, quantile, p = c(0.025, 0.25, 0.5, 0.975)) {
  for (one in p) expect_mean(x <= quantile(one), one)
}

expect_refusal <- function(code, message) {
  error <- testthat::expect_error(code, class = "ergodic_error")
  testthat::expect_match(gsub("\\s+", " ", conditionMessage(error)), message)
}

# For runs that are too short to converge on purpose.
short_run <- function(code) {
  suppressWarnings(code, classes = "ergodic_convergence")
}

book_prior <- list(
  mu = prior_normal(50, 25), delta = prior_normal(0, 25),
  sigma2 = prior_inv_chisq(1, 100)
)

expect_exact <- function(fit, variable, exact) {
  expect_posterior(fit, variable, exact$mean, exact$sd)
}

# The arguments that run a sampler on one of the thirty densities.
case_arguments <- function(case, ...) {
  bounds <- case[c("init", "lower", "upper")]
  c(list(case$log_density), case$args, bounds, list(...))
}
