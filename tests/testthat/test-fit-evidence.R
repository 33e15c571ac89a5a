log_factor <- function(...) attr(savage_dickey(...), "log")
own_prior <- list(
  mu = prior_normal(8, 3), delta = prior_normal(-1, 2.5),
  sigma2 = prior_inv_chisq(3, 5)
)

test_that("the two schools give 4.154, in words too", {
  fit <- gibbs_compare(score ~ school, math_scores, prior = book_prior)
  factor <- savage_dickey(fit, "difference", at = 0)
  expect_equal(as.vector(factor), 4.154, tolerance = 1e-4)
  expect_equal(log_factor(fit, "delta", 3), log_factor(fit, "difference", 6))
  expect_output(print(factor), "difference = 0 over your prior, by 4.154")
  expect_output(print(savage_dickey(fit, "delta", 20)), "favour your prior")
  expect_null(attributes(1 / factor))
  expect_equal(log(factor), attr(factor, "log"))
})

test_that("it holds in the far tail, past underflow", {
  for (n in c(5, 2000, 1e9)) {
    # Under Jeffreys's prior the likelihood of theta is a t density.
    fit <- gibbs_normal(sample_stats(n, 7, 0.5), seed = 1, prior = list(
      theta = prior_normal(0, 10), sigma2 = prior_jeffreys()
    ))
    se <- 0.5 / sqrt(n)
    marginal <- integrate(
      function(t) dt(t, n - 1) * dnorm(7 + se * t, 0, 10), -Inf, Inf
    )$value
    exact <- dt(7 / se, n - 1, log = TRUE) - log(se * marginal)
    expect_equal(log_factor(fit, "theta"), exact, tolerance = 1e-5)
  }
  expect_output(print(savage_dickey(fit, "theta")), "e-[0-9]{9}")
})

test_that("unequal variances, pairs and variances match quadrature", {
  fit <- gibbs_compare(narrow, broad, prior = own_prior, variance = "unequal")
  expect_equal(log_factor(fit, "delta", -1.5), tolerance = 1e-3, exact_factor(
    function(delta, mu, a, b) {
      log_normal(mu, 8, 3) + log_inv_chisq(a, 3, 5) + log_inv_chisq(b, 3, 5) +
        log_errors(narrow, mu + delta, a) + log_errors(broad, mu - delta, b)
    }, \(x) log_normal(x, -1, 2.5), -1.5, c(2, 10, 2, 3)
  ))
  expect_equal(log_factor(fit, "sigma[y]", 2), tolerance = 1e-3, exact_factor(
    function(b, delta, mu, a) {
      log_normal(mu, 8, 3) + log_normal(delta, -1, 2.5) +
        log_inv_chisq(a, 3, 5) + log_errors(narrow, mu + delta, a) +
        log_errors(broad, mu - delta, b)
    }, \(x) log_inv_chisq(x, 3, 5), log(4), c(3, 2, 10, 2)
  ))

  fit <- gibbs_compare(narrow[1:6], broad, paired = TRUE, prior = list(
    difference = prior_normal(1, 4), sigma = prior_half_t(3, 5)
  ))
  expect_equal(log_factor(fit, "difference", 9), tolerance = 1e-4, exact_factor(
    \(x, v) log_half_t(v, 3, 5) + log_errors(narrow[1:6] - broad, x, v),
    \(x) log_normal(x, 1, 4), 9, c(4, 3)
  ))
})

test_that("t errors match quadrature, near and far", {
  fit <- gibbs_compare(
    narrow, broad, likelihood = "t", seed = 1, keep = "nu", prior = c(
      own_prior[-1], list(mu = prior_conjugate(8, 0.5), nu = prior_fixed(8))
    )
  )
  for (at in c(1.5, -40)) {
    factor <- savage_dickey(fit, "delta", at)
    exact <- exact_factor(function(delta, mu, v) {
      log_normal(mu, 8, sqrt(2 * exp(v))) + log_inv_chisq(v, 3, 5) +
        log_errors(narrow, mu + delta, v, 8) +
        log_errors(broad, mu - delta, v, 8)
    }, \(x) log_normal(x, -1, 2.5), at, c(2, 10, 3))
    expect_lt(attr(factor, "mcse"), 0.1)
    expect_lt(abs(log(factor) - exact), 4.5 * attr(factor, "mcse"))
  }
  expect_refusal(savage_dickey(fit, "sigma", 1), "must be a mean")
})

test_that("the hierarchical model tests mu, and tau at zero", {
  means <- c(3, 9, -2, 14, 6)
  n <- c(2, 5, 2, 9, 1)
  log_joint <- function(mu, t, v) {
    Reduce(`+`, Map(\(y, n) log_normal(y, mu, sqrt(exp(t) + exp(v) / n)), means,
                    n)) -
      sum(n - 1) * (v + 36 / exp(v)) / 2 + log_inv_chisq(v, 3, 20)
  }
  prior <- list(mu = prior_normal(2, 8), tau = prior_half_t(4, 5))
  fit <- gibbs_hierarchical(
    sample_stats(n, means, 6), seed = 1,
    prior = c(prior, list(sigma2 = prior_inv_chisq(3, 20)))
  )
  expect_equal(log_factor(fit, "tau"), tolerance = 1e-3, exact_factor(
    \(t, mu, v) log_joint(mu, t, v) + log_normal(mu, 2, 8),
    \(t) log_half_t(t, 4, 5), -Inf, c(3, 5, 3)
  ))
  exact <- exact_factor(
    \(mu, t, v) log_joint(mu, t, v) + log_half_t(t, 4, 5),
    \(mu) log_normal(mu, 2, 8), -20, c(5, 3, 3)
  )
  expect_equal(log_factor(fit, "mu", -20), exact, tolerance = 1e-3)

  # With a huge nu0, unequal variances are one variance.
  fit <- gibbs_hierarchical(
    sample_stats(n, means, 6), variance = "unequal", seed = 1, prior = c(
      prior, list(sigma2_0 = prior_inv_chisq(3, 20), nu0 = prior_fixed(1e7))
    )
  )
  factor <- savage_dickey(fit, "mu", -20)
  expect_lt(abs(log(factor) - exact), 4.5 * attr(factor, "mcse"))
})

test_that("it refuses all but the user's own proper, independent prior", {
  fit <- function(...) gibbs_compare(narrow, broad, prior = list(...), seed = 1)
  expect_refusal(savage_dickey(fit(), "difference"), "is the default")
  expect_refusal(savage_dickey(fit(delta = prior_flat()), "delta"), "improper")
  expect_refusal(
    savage_dickey(fit(delta = prior_conjugate(0, 1)), "delta"), "conjugate"
  )
  expect_refusal(savage_dickey(fit(mu = prior_fixed(9)), "mu"), "fixes")
  own <- do.call(fit, own_prior)
  expect_refusal(savage_dickey(own, "effect_size"), "has none")
  expect_refusal(savage_dickey(own, "theta[x]"), "has none")
  expect_refusal(savage_dickey(own, "diference"), "Did you mean")
  expect_refusal(savage_dickey(own, "sigma"), "`at`")
  expect_refusal(savage_dickey(own), "`variable`")
  for (bad in list(NULL, NA, Inf, "0", 1:2, 1e300)) {
    expect_refusal(savage_dickey(own, "delta", bad), "`at`")
  }
  expect_refusal(savage_dickey(1, "delta"), "`fit`")
  expect_refusal(
    savage_dickey(gibbs_compare(prior = own_prior, prior_only = TRUE), "delta"),
    "prior alone"
  )
  chain <- metropolis(function(x) -x^2 / 2, init = 0, seed = 1)
  expect_refusal(savage_dickey(chain, "x"), "must come from")
})

test_that("a short fit gives as good a Bayes factor as a long one", {
  factor_from <- function(...) {
    fit <- suppressWarnings(schools_fit(likelihood = "t", ...))
    savage_dickey(fit, "delta")
  }
  short <- factor_from(draws = 1, chains = 1)
  expect_lt(attr(short, "mcse"), 0.02)
  expect_equal(c(short), c(factor_from()), tolerance = 0.05)
})
