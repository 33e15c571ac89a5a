fit <- schools_fit(draws = 500, warmup = 7, thin = 3)

test_that("posterior reads a fit", {
  skip_if_not_installed("posterior")
  expect_equal(
    as.double(posterior::summarise_draws(fit)$ess_bulk), summary(fit)$ess_bulk
  )
  expect_equal(
    as.data.frame(posterior::as_draws_df(fit)), as.data.frame(fit),
    ignore_attr = "class"
  )
})

test_that("rvars keep numeric labels as names, and arrays their shape", {
  skip_if_not_installed("posterior")
  blocks <- blocks_fit()
  rvars <- posterior::as_draws_rvars(blocks)
  expect_named(rvars$theta, c("46", "2", "a b", "1"))
  expect_equal(posterior::nchains(rvars), 2)
  expect_equal(
    c(posterior::draws_of(rvars$cube)[, "2", "x", "r"]),
    c(as.matrix(blocks, "cube[2,x,r]")), ignore_attr = TRUE
  )
  expect_named(posterior::as_draws_rvars(blocks, "theta[2]")$theta, "2")
})

test_that("coda counts the iterations that were kept", {
  skip_if_not_installed("coda")
  chains <- coda::as.mcmc.list(fit)
  every <- schools_fit(draws = 1507, warmup = 0)
  expect_equal(coda::mcpar(chains[[2]]), c(10, 1507, 3))
  expect_identical(
    c(chains[[2]][, "mu"]), draws_of(every, "mu")[time(chains[[2]]), 2]
  )
  one <- coda::as.mcmc(schools_fit(chains = 1, keep = "mu"))
  expect_identical(dim(one), c(2500L, 1L))
  expect_refusal(coda::as.mcmc(fit), "several chains")
})

test_that("bayesplot reads a fit", {
  skip_if_not_installed("bayesplot")
  intervals <- bayesplot::mcmc_intervals_data(fit, pars = "theta[school1]")
  expect_equal(intervals$m, summary(fit, "theta[school1]")$median)
  expect_equal(max(bayesplot::mcmc_trace_data(fit)$n_chains), 4)
})

test_that("loo gives the exact leave-one-out densities", {
  skip_if_not_installed("loo")
  prior <- list(mu = prior_flat(), delta = prior_flat(), sigma = prior_fixed(9))
  rows <- math_scores[c(40:59, 1:39), ]
  known <- gibbs_compare(score ~ school, rows, prior = prior, seed = 1)
  n <- ave(rows$score, rows$school, FUN = length)
  others <- (ave(rows$score, rows$school) * n - rows$score) / (n - 1)
  exact <- dnorm(rows$score, others, 9 * sqrt(1 + 1 / (n - 1)), log = TRUE)
  found <- loo::loo(known)$pointwise
  errors <- (found[, "elpd_loo"] - exact) / found[, "mcse_elpd_loo"]
  expect_lt(max(abs(errors)), 4.5)
  log_lik <- pointwise_log_lik(fit)
  expect_equal(
    relative_efficiency(log_lik, fit),
    loo::relative_eff(exp(log_lik), rep(1:4, each = 500)), tolerance = 0.05
  )
  expect_refusal(loo::loo(gibbs_normal(sample_stats(9, 1, 1))), "summaries")
  expect_refusal(loo::loo(schools_fit(prior_only = TRUE)), "from the prior")
})

test_that("posterior's diagnostics answer for each variable", {
  skip_if_not_installed("posterior")
  fit <- gibbs_compare(score ~ school, math_scores, draws = 500, seed = 1)
  table <- summary(fit)
  for (name in c("rhat", "ess_bulk", "ess_tail", "mcse_mean")) {
    values <- getExportedValue("posterior", name)(fit)
    expect_equal(values, setNames(table[[name]], table$variable))
  }
  expect_equal(dim(posterior::ess_quantile(fit, c(0.1, 0.5, 0.9))), c(3, 8))
})

test_that("bayesplot's diagnostics, and posterior's Pareto ones, take a fit", {
  skip_if_not_installed("bayesplot")
  table <- summary(fit)
  expect_equal(bayesplot::rhat(fit), setNames(table$rhat, table$variable))
  expect_equal(
    unname(bayesplot::neff_ratio(fit, regex_pars = "^sigma")),
    summary(fit, c("sigma2", "sigma"))$ess_bulk / 2000
  )
  skip_if_not_installed("posterior", "1.5.0")
  found <- getExportedValue("posterior", "pareto_khat")(fit)
  one <- getExportedValue("posterior", "pareto_khat")(draws_of(fit, "sigma"))
  expect_equal(found[["sigma"]], unlist(one)[[1]])
})

test_that("no conversion drops an argument in silence", {
  skip_if_not_installed("posterior")
  skip_if_not_installed("coda")
  for (convert in list(posterior::as_draws_df, posterior::as_draws_matrix)) {
    expect_identical(posterior::variables(convert(fit, variable = "mu")), "mu")
  }
  expect_warning(coda::as.mcmc.list(fit, thin = 2), class = "ergodic_unused")
  expect_warning(posterior::as_draws(fit, regex = TRUE), "`regex`")
})
