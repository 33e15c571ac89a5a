classes <- list(
  a = c(52, 47, 61, 55), b = 38, c = c(44, 49), d = c(58, 66, 57, 71), e = 50
)
long <- function(groups) stats::setNames(stack(groups), c("y", "group"))
coaching <- sample_stats(
  mean = c(A = 28, B = 8, C = -3, D = 7, E = -1, F = 1, G = 18, H = 12),
  se = c(15, 10, 16, 11, 9, 11, 10, 18)
)

# One group's log likelihood, with its theta integrated out.
log_group <- function(y, mu, log_tau2, log_v) {
  n <- length(y)
  log_normal(mean(y), mu, sqrt(exp(log_tau2) + exp(log_v) / n)) -
    ((n - 1) * log_v + sum((y - mean(y))^2) / exp(log_v)) / 2
}

log_groups <- function(groups, ...) Reduce(`+`, lapply(groups, log_group, ...))

test_that("one variance matches quadrature, with small groups and large", {
  for (groups in list(classes, lapply(classes, \(y) c(y, y - 5, y + 3, 45)))) {
    fit <- gibbs_hierarchical(
      y ~ group, long(groups), draws = 20000, seed = 1, prior = list(
        mu = prior_normal(45, 6), tau = prior_half_t(3, 5),
        sigma2 = prior_inv_chisq(2, 20)
      )
    )
    exact <- integrate_posterior(function(mu, t, v) {
      log_normal(mu, 45, 6) + log_half_t(t, 3, 5) + log_inv_chisq(v, 2, 20) +
        log_groups(groups, mu, t, v)
    }, c(mu = 50, t = 3, v = 3), reach = 4)
    expect_integrated(fit, exact, mu = mu, tau2 = exp(t), sigma = exp(v / 2))
    with(exact$nodes, {
      precision <- length(groups$b) / exp(v) + exp(-t)
      centre <- (sum(groups$b) / exp(v) + mu / exp(t)) / precision
      mean <- sum(exact$weight * centre)
      sd <- sqrt(sum(exact$weight * ((centre - mean)^2 + 1 / precision)))
      expect_posterior(fit, "theta[b]", mean, sd)
    })
  }
})

test_that("conjugate, flat and fixed priors match quadrature", {
  fit <- function(...) {
    gibbs_hierarchical(
      y ~ group, long(classes), list(...), draws = 20000, seed = 1
    )
  }
  exact <- integrate_posterior(function(mu, t, v) {
    log_normal(mu, 40, exp(v / 2) / 2) + log_inv_chisq(t, 4, 30) +
      log_half_t(v, 4, 5) + log_groups(classes, mu, t, v)
  }, c(mu = 50, t = 3, v = 3))
  expect_integrated(fit(
    mu = prior_conjugate(40, 4), tau2 = prior_inv_gamma(2, 60),
    sigma = prior_half_t(4, 5)
  ), exact, mu = mu, tau2 = exp(t), sigma2 = exp(v))

  exact <- integrate_posterior(
    function(mu, v) log_groups(classes, mu, log(16), v), c(mu = 50, v = 3)
  )
  expect_integrated(
    fit(mu = prior_flat(), tau = prior_fixed(4), sigma2 = prior_jeffreys()),
    exact, mu = mu, sigma2 = exp(v)
  )

  withr::local_envvar(ERGODIC_SIMD = "portable")
  exact <- integrate_posterior(function(t) {
    log_inv_chisq(t, 1, 10) + log_groups(classes, 42, t, log(25))
  }, c(t = 3))
  expect_integrated(fit(
    mu = prior_fixed(42), tau2 = prior_inv_chisq(1, 10), sigma = prior_fixed(5)
  ), exact, tau2 = exp(t))
})

test_that("known standard errors match quadrature", {
  fit <- gibbs_hierarchical(
    coaching, prior = list(mu = prior_flat(), tau = prior_half_t(1, 25)),
    draws = 20000, seed = 1
  )
  exact <- integrate_posterior(function(mu, t) {
    log_half_t(t, 1, 25) + Reduce(`+`, Map(
      function(y, se) log_normal(y, mu, sqrt(exp(t) + se^2)),
      coaching$mean, coaching$se
    ))
  }, c(mu = 8, t = 3), reach = 4)
  expect_integrated(fit, exact, mu = mu, tau = exp(t / 2))
  centre <- with(exact$nodes, mu + (28 - mu) * exp(t) / (exp(t) + 15^2))
  expect_posterior(fit, "theta[A]", sum(exact$weight * centre))
  expect_false("sigma" %in% fit_variables(fit))
})

test_that("unequal variances match quadrature", {
  fit <- function(groups, ...) {
    gibbs_hierarchical(
      y ~ group, long(groups), list(..., mu = prior_fixed(50)),
      variance = "unequal", draws = 20000, seed = 1
    )
  }
  # Each variance is integrated out, given its theta.
  log_given_theta <- function(y, theta, nu, scale) {
    squares <- Reduce(`+`, lapply(y, function(one) (one - theta)^2))
    shape <- (nu + length(y)) / 2
    log_normal(theta, 50, 8) + lgamma(shape) - lgamma(nu / 2) +
      nu / 2 * log(nu * scale) - shape * log(nu * scale + squares)
  }
  groups <- list(a = narrow + 40, b = 2 * broad + 30)
  exact <- integrate_posterior(function(a, b, df, s) {
    log_gamma_prior(df, 3, 0.5) + log_gamma_prior(s, 2, 0.1) +
      log_given_theta(groups$a, a, exp(df), exp(s)) +
      log_given_theta(groups$b, b, exp(df), exp(s))
  }, c(a = 52, b = 45, df = 1, s = 3))
  expect_integrated(fit(
    groups, tau = prior_fixed(8), nu0 = prior_gamma(3, 0.5),
    sigma2_0 = prior_gamma(2, 0.1)
  ), exact, `theta[a]` = a, `theta[b]` = b, nu0 = exp(df), sigma2_0 = exp(s))

  groups <- classes[c("b", "d")]
  exact <- integrate_posterior(function(a, b, t, s) {
    log_inv_chisq(t, 5, 40) + log_inv_chisq(s, 6, 20) +
      log_inv_chisq(a, 4, exp(s)) + log_inv_chisq(b, 4, exp(s)) +
      log_group(groups$b, 50, t, a) + log_group(groups$d, 50, t, b)
  }, c(a = 3, b = 3, t = 4, s = 3))
  expect_integrated(fit(
    groups, tau2 = prior_inv_chisq(5, 40), nu0 = prior_fixed(4),
    sigma2_0 = prior_inv_chisq(6, 20)
  ), exact, `sigma2[b]` = exp(a), `sigma[d]` = exp(b / 2), tau2 = exp(t),
  sigma2_0 = exp(s))
})

test_that("groups of one with one mean and unequal variances are a t sample", {
  fit <- gibbs_hierarchical(
    sample_stats(1, narrow, NA), variance = "unequal", draws = 10000, seed = 1,
    prior = list(
      mu = prior_flat(), tau = prior_fixed(1e-6), nu0 = prior_gamma(2, 0.5),
      sigma2_0 = prior_inv_chisq(4, 3)
    )
  )
  exact <- integrate_posterior(function(mu, s, df) {
    log_inv_chisq(s, 4, 3) + log_gamma_prior(df, 2, 0.5) +
      log_errors(narrow, mu, s, exp(df))
  }, c(mu = 12, s = 0, df = 1))
  expect_integrated(fit, exact, mu = mu, sigma2_0 = exp(s), nu0 = exp(df))
})

test_that("160 schools give the exact means", {
  skip_if_not_installed("nlme")
  fit <- gibbs_hierarchical(
    MathAch ~ School, nlme::MathAchieve, seed = 1, prior = list(
      mu = prior_normal(12, 10), sigma2 = prior_inv_chisq(1, 40),
      tau2 = prior_inv_chisq(1, 10)
    )
  )
  exact <- c(
    mu = 12.637, sigma = 6.258, tau = 2.949, `theta[1224]` = 9.973,
    `theta[8367]` = 6.532
  )
  found <- summary(fit, names(exact))
  expect_true(all(abs(found$mean - exact) < 4.5 * found$mcse_mean + 5e-4))
})

test_that("every variable mixes when groups barely differ", {
  withr::local_seed(1)
  designs <- list(rep(30, 2), rep(20, 60), c(rep(1, 200), 2, 2, 2), 1:12,
                  c(rep(1, 200), 2000))
  for (sizes in designs) {
    group <- rep(seq_along(sizes), sizes)
    y <- rnorm(length(group), 100, 15)
    for (variance in c("equal", "unequal")) {
      fit <- gibbs_hierarchical(y ~ group, variance = variance, draws = 1500)
      expect_gt(min(summary(fit)$ess_bulk), 600)
    }
  }
})

test_that("chains start in the mode that counts when a prior is contradicted", {
  # Either tau or sigma explains the gaps between the groups.
  fit <- function(n) {
    gibbs_hierarchical(
      sample_stats(n, c(-30, -10, 0, 15, 40), 1), chains = 20, draws = 500,
      prior = list(tau2 = prior_inv_chisq(40, 0.01)), seed = 1
    )
  }
  expect_lt(max(draws_of(fit(100), "sigma")), 2)
  expect_lt(max(draws_of(fit(5), "tau")), 1)
})

test_that("default priors suit any units, and groups far apart", {
  withr::local_seed(1)
  group <- rep(1:3, each = 12)
  for (unit in c(1e-70, 1, 1e70)) {
    y <- unit * (1e8 + rnorm(36, 1000 * group))
    for (variance in c("equal", "unequal")) {
      fit <- gibbs_hierarchical(y ~ group, variance = variance)
      pooled <- sigma(lm(y ~ factor(group)))
      sd <- if (variance == "equal") pooled else sd(y[1:12])
      half <- qt(0.975, if (variance == "equal") 33 else 11) * sd / sqrt(12)
      error <- interval_of(fit, "theta[1]") - mean(y[1:12]) - c(-half, half)
      expect_lt(max(abs(error)), half * if (variance == "equal") 0.2 else 0.4)
    }
  }
})

test_that("the prior alone can be drawn, with data or without", {
  prior <- list(
    mu = prior_normal(3, 2), tau = prior_half_t(4, 1.5),
    nu0 = prior_gamma(8, 2), sigma2_0 = prior_gamma(3, 0.5)
  )
  for (fit in list(
    gibbs_hierarchical(prior = prior, variance = "unequal", prior_only = TRUE,
                       seed = 1),
    gibbs_hierarchical(y ~ group, long(classes), prior, variance = "unequal",
                       prior_only = TRUE, seed = 2)
  )) {
    expect_posterior(fit, "mu", 3, 2)
    expect_quantiles(draws_of(fit, "tau"), \(p) 1.5 * qt((1 + p) / 2, 4))
    expect_posterior(fit, "nu0", 4, sqrt(2))
    expect_posterior(fit, "sigma2_0", 6, sqrt(12))
    first <- function(base) as.array(fit, base)[, , 1]
    expect_mean(((first("theta") - first("mu")) / first("tau"))^2, 1)
    expect_mean(first("sigma2_0") / first("sigma2"), 1)
  }
  expect_refusal(gibbs_hierarchical(prior_only = TRUE), "every prior")
})

test_that("predictions cover existing groups and new ones", {
  withr::local_seed(1)
  fit <- gibbs_hierarchical(y ~ group, long(classes))
  x <- as.data.frame(fit)
  new <- predict(fit, data.frame(group = c("d", "z", "z", "w")))
  expect_mean(((new[, 1] - x$`theta[d]`) / x$sigma)^2, 1)
  expect_mean((new[, 2] - x$mu)^2 / (x$tau2 + x$sigma2), 1)
  expect_mean((new[, 2] - new[, 3])^2 / x$sigma2, 2)
  expect_mean((new[, 2] - new[, 4])^2 / (x$tau2 + x$sigma2), 2)
  expect_refusal(predict(fit, c("a", NA)), "`newdata`")

  fit <- gibbs_hierarchical(y ~ group, long(classes), variance = "unequal")
  x <- as.data.frame(fit)
  twins <- predict(fit, c("z", "z"))
  errors <- (twins[, 1] - twins[, 2]) / sqrt(2 * x$sigma2_0)
  expect_quantiles(pt(errors, x$nu0), identity)

  fit <- gibbs_hierarchical(coaching)
  x <- as.data.frame(fit)
  new <- predict(fit, c("B", "new"))
  expect_mean((new[, 1] - x$`theta[B]`)^2, 100)
  expect_mean((new[, 2] - x$mu)^2 / x$tau2, 1)
})

test_that("improper and degenerate cases are errors", {
  fit <- function(groups, ..., variance = "equal") {
    gibbs_hierarchical(
      y ~ group, long(groups), list(...), variance = variance, seed = 1
    )
  }
  singles <- list(a = 1, b = 5, c = 2.5)
  expect_refusal(fit(classes, tau2 = prior_jeffreys()), "improper")
  expect_refusal(fit(singles), "no spread within groups")
  expect_refusal(fit(singles, variance = "unequal"), "sigma2_0")
  expect_refusal(fit(singles, sigma2 = prior_jeffreys()), "no spread")
  expect_no_warning(fit(singles, sigma = prior_half_t(3, 1)))
  expect_refusal(fit(classes["a"]), "two or more groups")
  expect_refusal(gibbs_hierarchical(1:5), "`y` must be a formula")
  expect_refusal(fit(classes, variance = "t"), "`variance`")
  expect_refusal(gibbs_hierarchical(coaching, variance = "unequal"), "known")

  tied <- c(classes, list(f = rep(50, 30)))
  expect_refusal(fit(tied, variance = "unequal"), "no spread.*\"f\"")
  expect_refusal(
    fit(tied, sigma2_0 = prior_gamma(1, 0.01), variance = "unequal"), "improper"
  )
  expect_no_warning(fit(c(classes, list(f = c(50, 50))), variance = "unequal"))
})

test_that("starts are used, and far ones recover", {
  fit <- function(init, ...) {
    gibbs_hierarchical(
      y ~ group, long(classes), variance = "unequal", init = init, seed = 1, ...
    )
  }
  far <- list(mu = 1e9, sigma2_0 = 1e-20, nu0 = 1e5, theta = c(a = 0, b = 1))
  first <- short_run(fit(far, warmup = 0, draws = 1))
  expect_gt(median(draws_of(first, "tau")), 1e3)
  expect_no_warning(fit(far))
  expect_refusal(fit(list(tau2 = 0)), "positive")
})

test_that("many groups print briefly, and too many draws are refused", {
  many <- sample_stats(5, qnorm(ppoints(10000)), 1)
  fit <- short_run(gibbs_hierarchical(many, draws = 10, warmup = 20, seed = 1))
  expect_lt(length(capture.output(fit)), 25)
  expect_refusal(gibbs_hierarchical(many, draws = 1e8), "`keep`")
})

test_that("the plots show each group's own figures", {
  fit <- gibbs_hierarchical(y ~ group, long(classes), draws = 1000, seed = 1)
  theta <- summary(fit, "theta", level = 0.8)
  theta <- theta[order(theta$mean), ]
  shown <- plot(fit, "groups", level = 0.8)$data
  expect_equal(paste0("theta[", shown$label, "]"), theta$variable)
  expect_equal(shown$upper, theta$q90)
  expect_equal(plot(fit)$data$mean, theta$mean)
  points <- plot(fit, "shrinkage")$data
  expect_equal(
    points$mean, c(unname(sapply(classes, mean)[shown$label]), theta$mean)
  )
  expect_no_warning(ggplot2::ggplot_build(plot(fit, "shrinkage")))
  kept <- gibbs_hierarchical(coaching, keep = "mu", seed = 1)
  expect_refusal(plot(kept, "groups"), "`keep`")
  expect_s3_class(plot(kept), "ggplot")
})
