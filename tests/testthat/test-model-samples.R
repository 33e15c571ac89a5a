means_prior <- list(mu = prior_normal(8, 3), delta = prior_normal(-1, 2.5))
log_means_prior <- function(mu, delta) {
  log_normal(mu, 8, 3) + log_normal(delta, -1, 2.5)
}

test_that("unequal variances match quadrature, each under its own prior", {
  fit <- gibbs_compare(
    narrow, broad, variance = "unequal", draws = 20000, seed = 1,
    prior = c(means_prior, list(
      sigma2 = prior_inv_chisq(3, 5), `sigma[y]` = prior_half_t(4, 3)
    ))
  )
  exact <- integrate_posterior(function(mu, delta, a, b) {
    log_means_prior(mu, delta) + log_inv_chisq(a, 3, 5) + log_half_t(b, 4, 3) +
      log_errors(narrow, mu + delta, a) + log_errors(broad, mu - delta, b)
  }, c(mu = 10, delta = 2, a = 2, b = 3))
  expect_integrated(
    fit, exact, mu = mu, difference = 2 * delta, `theta[y]` = mu - delta,
    `sigma2[x]` = exp(a), `sigma[y]` = exp(b / 2),
    effect_size = 2 * delta / sqrt((exp(a) + exp(b)) / 2)
  )
})

test_that("default intervals are near Welch's, however unlike the groups", {
  withr::local_seed(1)
  for (spread in c(1, 1e4)) {
    x <- rnorm(10, 1e6, spread)
    y <- rnorm(25, 0, 0.1)
    welch <- t.test(x, y)$conf.int
    fit <- gibbs_compare(x, y, variance = "unequal")
    ends <- interval_of(fit, "difference")
    expect_lt(max(abs(ends - welch)), diff(welch) / 10)
    expect_equal(summary(fit, "sigma[y]")$median, sd(y), tolerance = 0.1)
  }
})

test_that("a reference group keeps its own variance and prior", {
  fit <- gibbs_compare(
    narrow, broad, variance = "unequal", reference = "x", seed = 1,
    prior = list(`sigma[x]` = prior_fixed(2))
  )
  expect_true(all(draws_of(fit, "sigma2[x]") == 4))
  expect_lt(mean(draws_of(fit, "difference")), 0)
  expect_equal(fit$prior[["sigma2[y]"]]$variance, var(broad))
  expect_gt(sd(predict(fit, "y")), 3 * sd(predict(fit, "x")))
})

test_that("chains start in the mode that counts when a prior is contradicted", {
  x <- qnorm(ppoints(200))
  y <- 40 + qnorm(ppoints(8))
  expect_no_warning(fit <- gibbs_compare(
    x, y, variance = "unequal", chains = 20, draws = 1000, seed = 1,
    prior = list(delta = prior_normal(0, 0.1))
  ))
  expect_lt(max(draws_of(fit, "sigma[x]")), 2)
})

test_that("a group with no spread needs its own proper prior", {
  fit <- function(...) gibbs_compare(narrow, c(5, 5), variance = "unequal", ...)
  expect_refusal(fit(), "no spread in group \"y\".*sigma2\\[y\\]")
  expect_refusal(fit(prior = list(sigma2 = prior_jeffreys())), "improper")
  expect_refusal(fit(prior = list(sigma = prior_half_t(3, 1))), "improper")
  expect_no_warning(
    fit(prior = list(`sigma2[y]` = prior_inv_chisq(2, 1)), seed = 1)
  )
  expect_refusal(fit(prior = list(mu = prior_conjugate(0, 1))), "prior_normal")
})

test_that("known standard errors give the normal posterior", {
  estimates <- sample_stats(mean = c(a = 1, b = 7), se = c(b = 4, a = 3))
  flat <- list(mu = prior_flat(), delta = prior_flat())
  fit <- gibbs_compare(estimates, prior = flat, reference = "a", seed = 1)
  expect_posterior(fit, "difference", 6, 5)
  expect_posterior(fit, "theta[b]", 7, 4)
  expect_false("effect_size" %in% fit_variables(fit))

  one <- sample_stats(mean = 10, se = 3)
  fit <- gibbs_normal(one, prior = list(theta = prior_normal(0, 4)), seed = 1)
  expect_posterior(fit, "theta", 6.4, 2.4)
  expect_refusal(
    gibbs_normal(one, prior = list(sigma = prior_fixed(1))), "does not take"
  )
  expect_refusal(gibbs_compare(one, narrow), "`se` for both")
  expect_refusal(sample_stats(5, 1, se = 1), "not both")
  for (se in list(0, -1, NA, Inf, "1", NULL, 1:3)) {
    expect_refusal(sample_stats(mean = 1:2, se = se), "`se`")
  }
})

test_that("three groups point to the hierarchical model", {
  expect_refusal(gibbs_compare(weight ~ group, PlantGrowth), "hierarchical")
})

test_that("t errors match quadrature in one sample", {
  fit <- function(...) {
    gibbs_normal(
      narrow, likelihood = "t", prior = list(...), draws = 20000, seed = 1
    )
  }
  start <- c(theta = 12, v = 0, df = 1)
  exact <- integrate_posterior(function(theta, v, df) {
    log_normal(theta, 10, 2) + log_inv_chisq(v, 2, 0.5) +
      log_gamma_prior(df, 2, 0.2) + log_errors(narrow, theta, v, exp(df))
  }, start)
  expect_integrated(fit(
    theta = prior_normal(10, 2), sigma2 = prior_inv_chisq(2, 0.5),
    nu = prior_gamma(2, 0.2)
  ), exact, theta = theta, sigma2 = exp(v), nu = exp(df))

  exact <- integrate_posterior(function(theta, v, df) {
    log_normal(theta, 10, exp(v / 2) / 2) + log_half_t(v, 3, 2) +
      log_gamma_prior(df, 4, 1) + log_errors(narrow[-1], theta, v, exp(df))
  }, start)
  conjugate <- gibbs_normal(
    narrow[-1], likelihood = "t", draws = 20000, seed = 1, prior = list(
      theta = prior_conjugate(10, 4), sigma = prior_half_t(3, 2),
      nu = prior_gamma(4, 1)
    )
  )
  expect_integrated(conjugate, exact, theta = theta, sigma2 = exp(v),
                    nu = exp(df))

  exact <- integrate_posterior(
    function(theta, v) log_errors(narrow, theta, v, 3), start[1:2]
  )
  expect_integrated(
    fit(theta = prior_flat(), sigma2 = prior_jeffreys(), nu = prior_fixed(3)),
    exact, theta = theta, sigma2 = exp(v)
  )
})

test_that("t errors match quadrature in two groups, on any processor", {
  fit <- function(..., variance = "equal") {
    gibbs_compare(
      narrow, broad, likelihood = "t", variance = variance, draws = 20000,
      prior = list(..., nu = prior_gamma(3, 0.5)), seed = 1
    )
  }
  exact <- integrate_posterior(function(mu, delta, v, df) {
    log_means_prior(mu, delta) + log_inv_chisq(v, 3, 5) +
      log_gamma_prior(df, 3, 0.5) + log_errors(narrow, mu + delta, v, exp(df)) +
      log_errors(broad, mu - delta, v, exp(df))
  }, c(mu = 10, delta = 2, v = 2, df = 1))
  equal <- fit(
    mu = means_prior$mu, difference = prior_normal(-2, 5),
    sigma2 = prior_inv_chisq(3, 5)
  )
  expect_integrated(
    equal, exact, mu = mu, delta = delta, sigma2 = exp(v), nu = exp(df)
  )

  withr::local_envvar(ERGODIC_SIMD = "portable")
  exact <- integrate_posterior(function(mu, a, b, df) {
    log_normal(mu, 8, 3) + log_inv_chisq(a, 3, 2) + log_half_t(b, 4, 6) +
      log_gamma_prior(df, 3, 0.5) + log_errors(narrow, mu + 2, a, exp(df)) +
      log_errors(broad, mu - 2, b, exp(df))
  }, c(mu = 10, a = 0, b = 3, df = 1))
  unequal <- fit(
    mu = means_prior$mu, delta = prior_fixed(2), variance = "unequal",
    `sigma2[x]` = prior_inv_chisq(3, 2), `sigma[y]` = prior_half_t(4, 6)
  )
  expect_integrated(
    unequal, exact, mu = mu, `sigma2[x]` = exp(a), `sigma2[y]` = exp(b),
    nu = exp(df)
  )
})

test_that("one wild score barely moves the t model's difference", {
  fit <- function(data) {
    gibbs_compare(score ~ school, data, likelihood = "t", seed = 1)
  }
  clean <- interval_of(fit(math_scores), "difference")
  for (score in c(500, -1e4, 1e9)) {
    wild <- rbind(math_scores, data.frame(school = "school2", score = score))
    expect_no_warning(moved <- interval_of(fit(wild), "difference"))
    expect_lt(max(abs(moved - clean)), diff(clean) / 5)
  }
})

test_that("ratings under t errors give an honest interval or an error", {
  withr::local_seed(1)
  outcomes <- character()
  for (top in c(0.3, 0.5, 0.7, 0.9)) {
    for (n in c(15, 100, 5000)) {
      chance <- c((1 - top) * c(0.1, 0.2, 0.4), top, (1 - top) * 0.3)
      x <- c(1:3, sample(5, n, TRUE, chance))
      y <- c(1:3, sample(5, n, TRUE, chance))
      fit <- tryCatch(
        short_run(gibbs_compare(x, y, likelihood = "t", draws = 500)),
        ergodic_collapse = function(error) NULL
      )
      outcomes <- c(outcomes, class(fit))
      if (is.null(fit)) next
      width <- diff(interval_of(fit, "difference"))
      expect_gt(width, 0.5 * diff(t.test(x, y)$conf.int))
    }
  }
  expect_setequal(outcomes, c("NULL", "ergodic_fit"))
})

test_that("t errors refuse summaries, and ties that make them improper", {
  fit <- function(y, ...) gibbs_normal(y, likelihood = "t", prior = list(...))
  expect_refusal(fit(sample_stats(9, 1, 2)), "needs the rows")
  expect_refusal(fit(narrow, sigma2 = prior_jeffreys()), "tied.*improper")
  expect_refusal(fit(narrow, sigma = prior_half_t(3, 1)), "tied.*improper")
  expect_refusal(fit(rep(5, 10)), "no spread")
  expect_refusal(fit(narrow, nu = prior_fixed(0)), "nu")
  expect_refusal(gibbs_normal(narrow, likelihood = "cauchy"), "`likelihood`")
  expect_refusal(
    gibbs_normal(narrow, prior = list(nu = prior_fixed(3))), "does not take"
  )
})

test_that("t errors draw from their prior, with no data", {
  fit <- gibbs_compare(
    likelihood = "t", variance = "unequal", prior_only = TRUE, seed = 1,
    prior = c(means_prior, list(sigma2 = prior_inv_chisq(6, 2)))
  )
  expect_posterior(fit, "delta", -1, 2.5)
  expect_quantiles(draws_of(fit, "nu"), function(p) qgamma(p, 2, 0.1))
  expect_quantiles(draws_of(fit, "sigma2[y]"), \(p) 12 / qchisq(1 - p, 6))
})

test_that("a change of units changes nothing but the units", {
  for (likelihood in c("normal", "t")) {
    fit <- function(scale, shift) {
      as.matrix(gibbs_compare(
        narrow * scale + shift, broad * scale + shift, variance = "unequal",
        likelihood = likelihood, seed = 1
      ), "difference") / scale
    }
    plain <- fit(1, 0)
    for (other in list(fit(1e-60, 0), fit(1e60, 0), fit(1, 1e9))) {
      expect_lt(abs(mean(other) - mean(plain)), 0.1 * sd(plain))
      expect_equal(IQR(other), IQR(plain), tolerance = 0.1)
    }
  }
})

test_that("starts are used, and far ones recover", {
  fit <- function(init, ...) {
    gibbs_compare(
      narrow, broad, variance = "unequal", likelihood = "t", init = init,
      seed = 1, ...
    )
  }
  far <- list(mu = 1e8, `sigma2[y]` = 1e20, nu = 1e4)
  first <- short_run(fit(far, warmup = 0, draws = 1, chains = 40))
  expect_gt(median(draws_of(first, "sigma[y]")), 3 * sd(broad))
  expect_no_warning(fit(far))
  expect_refusal(fit(list(nu = -1)), "positive")
  expect_refusal(fit(list(tau = 1)), "`init`")
})
