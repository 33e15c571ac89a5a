autoregression <- function(draws, chains, memory) {
  noise <- matrix(rnorm(draws * chains), draws)
  matrix(stats::filter(noise, memory, "recursive"), draws)
}

statistics_of <- function(x) summarise_array(array(x, c(dim(x), 1)))[1, ]

test_that("every statistic equals posterior's", {
  skip_if_not_installed("posterior")
  withr::local_seed(1)
  shapes <- list(
    identity, round, exp, \(x) x / rnorm(length(x)), \(x) x + col(x),
    \(x) x * col(x), \(x) pmax(x, 0)
  )
  for (i in 1:84) {
    x <- autoregression(
      draws = sample(c(7, 12, 51, 400, 1001, 3000), 1), chains = sample(5, 1),
      memory = sample(c(-0.7, 0, 0.5, 0.9, 0.995), 1)
    )
    x <- shapes[[i %% 7 + 1]](x)
    expected <- suppressWarnings(c(
      mean(x), sd(x), quantile(x, c(0.025, 0.5, 0.975)),
      posterior::mcse_mean(x), posterior::ess_bulk(x), posterior::ess_tail(x),
      posterior::rhat(x)
    ))
    ours <- statistics_of(x)
    expect_equal(unname(is.na(ours)), unname(is.na(expected)))
    misses <- abs(ours - expected) / pmax(abs(expected), 1e-6)
    expect_lt(max(misses, na.rm = TRUE), 1e-6)
  }
})

test_that("diagnostics do not depend on units or offsets", {
  withr::local_seed(1)
  x <- autoregression(500, 4, 0.6)
  base <- statistics_of(x)
  for (unit in c(2^-900, 2^900)) {
    expect_equal(statistics_of(x * unit) / rep(c(unit, 1), c(6, 3)), base)
  }
  expect_equal(statistics_of(x + 1e9)[6:9], base[6:9], tolerance = 1e-4)
})

test_that("constant, infinite and very few draws give NA", {
  constant <- statistics_of(matrix(2, 50, 2))
  expect_equal(unname(constant), c(2, 0, 2, 2, 2, NA, NA, NA, NA))
  infinite <- statistics_of(cbind(c(1:20, Inf)))
  expect_equal(unname(infinite), c(Inf, rep(NA, 8)))
  expect_equal(unname(statistics_of(matrix(3))), c(3, NA, 3, 3, 3, rep(NA, 4)))
})

test_that("summary() picks variables and names its quantiles", {
  fit <- gibbs_compare(score ~ school, data = math_scores, seed = 1)
  expect_named(summary(fit), c(
    "variable", "mean", "sd", "q2.5", "median", "q97.5", "mcse_mean",
    "ess_bulk", "ess_tail", "rhat"
  ))
  some <- summary(fit, c("sigma", "theta"), level = 0.8)
  expect_equal(some$variable, c("sigma", "theta[school1]", "theta[school2]"))
  expect_equal(some$q10[1], unname(quantile(draws_of(fit, "sigma"), 0.1)))
  expect_refusal(summary(fit, "diference"), "Did you mean `difference`")
  expect_refusal(summary(fit, level = 95), "`level` must be")
  expect_refusal(summary(fit, levels = 0.9), "no argument `levels`")
})

test_that("the array, matrix and data frame hold the same draws", {
  fit <- short_run(gibbs_normal(midge, draws = 5, chains = 2, seed = 1))
  expect_equal(dim(as.array(fit)), c(5, 2, 3))
  expect_equal(as.matrix(fit)[6:10, "sigma"], as.array(fit)[, 2, "sigma"])
  frame <- as.data.frame(fit, variables = "theta")
  expect_named(frame, c("theta", ".chain", ".iteration", ".draw"))
  expect_equal(frame$theta[frame$.chain == 2], as.array(fit)[, 2, "theta"])
  expect_equal(data.frame(fit)$sigma, c(draws_of(fit, "sigma")))
})
