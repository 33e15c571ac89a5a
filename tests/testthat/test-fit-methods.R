flat <- list(theta = prior_flat(), sigma2 = prior_jeffreys())
fit <- gibbs_normal(midge, prior = flat, draws = 25000, seed = 1)

test_that("intervals are the exact central and shortest ones", {
  central <- confint(fit, "theta", level = 0.9)
  expect_identical(colnames(central), c("5 %", "95 %"))
  exact <- c(t.test(midge, conf.level = 0.9)$conf.int)
  expect_equal(c(central), exact, tolerance = 1e-3)
  expect_identical(confint(fit, 1, 0.9), central)
  quantile <- function(p) 8 * var(midge) / qchisq(1 - p, 8)
  low <- optimize(\(p) quantile(p + 0.9) - quantile(p), c(0, 0.1))$minimum
  shortest <- confint(fit, "sigma2", 0.9, "hdi")
  ratios <- c(shortest) / quantile(low + c(0, 0.9))
  expect_equal(ratios, c(1, 1), tolerance = 0.05)
  expect_refusal(confint(fit, 9), "`parm`")
  expect_refusal(confint(fit, level = 95), "`level`")
})

test_that("coef, vcov and nobs are as R users expect", {
  expect_equal(coef(fit), colMeans(as.matrix(fit)))
  expect_equal(vcov(fit), cov(as.matrix(fit)))
  expect_identical(dim(vcov(fit, "theta")), c(1L, 1L))
  expect_identical(nobs(gibbs_normal(c(midge, NA), quiet = TRUE)), 9L)
})

test_that("tidy and glance use broom's names", {
  tidied <- generics::tidy(fit, conf.level = 0.5)
  expect_equal(tidied$estimate, unname(coef(fit)))
  expect_equal(tidied$conf.high, unname(confint(fit, level = 0.5)[, 2]))
  expect_false("conf.low" %in% names(generics::tidy(fit, conf.int = FALSE)))
  glanced <- generics::glance(fit)
  expect_equal(glanced$min_ess, min(tidied$ess))
  expect_true(glanced$converged)
})

test_that("tidy obeys broom's arguments, and tells of any other", {
  tidy <- \(...) generics::tidy(fit, "sigma", ...)
  ends <- c("estimate", "conf.low", "conf.high")
  expect_equal(tidy(exponentiate = TRUE)[ends], exp(tidy()[ends]))
  sigma <- c(draws_of(fit, "sigma"))
  expect_equal(tidy(robust = TRUE)$estimate, median(sigma))
  expect_equal(tidy(robust = TRUE)$std.error, mad(sigma))
  expect_equal(
    tidy(conf.method = "HPDinterval")$conf.high,
    confint(fit, "sigma", type = "hdi")[[2]]
  )
  expect_warning(tidy(conf.levl = 0.5), class = "ergodic_unused")
  expect_output(print(fit, digits = 7), format(coef(fit)[[1]], digits = 7))
})

test_that("fitted values and residuals are lm's under flat priors", {
  prior <- list(mu = prior_flat(), delta = prior_flat())
  rows <- math_scores[c(40:59, 1:39), ]
  rows$score[3] <- NA
  two <- gibbs_compare(score ~ school, rows, prior = prior, quiet = TRUE)
  least_squares <- lm(score ~ school, rows)
  expect_lt(max(abs(fitted(two) - fitted(least_squares))), 0.1)
  expect_equal(fitted(two) + residuals(two), rows$score[-3])
  expect_identical(sigma(two), coef(two, "sigma"))

  air <- gibbs_mvnormal(airquality[1:2], quiet = TRUE)
  expect_equal(unname(fitted(air)[7, ]), unname(coef(air, "theta")))
  expect_identical(sum(is.na(residuals(air))), 40L)
  for (mixture in list(em_mixture(faithful, 2), gibbs_mixture(faithful, 2))) {
    expect_lt(max(abs(colMeans(residuals(mixture)))), 0.05)
    expect_lt(sd(residuals(mixture)[, "eruptions"]), 0.4)
  }
})

test_that("no method of stats gives NULL", {
  fits <- list(fit, metropolis(\(x) -x^2, 0), em_mixture(faithful, 2))
  for (one in fits) {
    for (f in c(fitted, resid, sigma, deviance, df.residual, weights)) {
      expect_gt(length(tryCatch(f(one), ergodic_error = identity)), 0)
    }
    expect_refusal(model.frame(one), "has no")
  }
})

test_that("update changes arguments, formulas and unnamed starts", {
  two <- gibbs_compare(score ~ school, data = math_scores, thin = 2, seed = 1)
  expect_identical(
    as.array(update(two, log(.) ~ ., thin = NULL, keep = NULL)),
    as.array(gibbs_compare(log(score) ~ school, math_scores, seed = 1))
  )
  one <- metropolis(function(x) -x^2, 1)
  expect_identical(update(one, init = 2, evaluate = FALSE)$init, 2)
  expect_refusal(update(fit, 100), "by name")
})

test_that("each replicate comes from one draw of the parameters", {
  sets <- simulate(fit, 20000, seed = 1)
  expect_identical(names(sets)[1:2], c("sim_1", "sim_2"))
  # A replicate's mean has twice the variance that theta has.
  scale <- sd(midge) * sqrt(2 / 9)
  expect_quantiles(colMeans(sets), \(p) mean(midge) + scale * qt(p, 8))
})

test_that("a replicate with t errors keeps to its draw's degrees of freedom", {
  mixed <- gibbs_normal(qnorm(ppoints(1000)), likelihood = "t", seed = 1)
  mixed$draws[, , "nu"] <- c(1, 1e6)
  wild <- vapply(simulate(mixed, 400, seed = 1), \(y) max(abs(y)) > 7, TRUE)
  expect_lt(abs(mean(wild) - 0.5), 4.5 * 0.5 / sqrt(400))
})

test_that("replicates follow the rows, and the seed behaves as R's does", {
  data <- data.frame(y = c(100, 1, NA, 101, 2, 102), g = c("b", "a"))
  data$g <- ifelse(data$y > 50, "b", "a")
  two <- gibbs_compare(y ~ g, data, seed = 1, quiet = TRUE)
  withr::local_seed(1)
  before <- globalenv()$.Random.seed
  sets <- simulate(two, seed = 5)
  expect_identical(globalenv()$.Random.seed, before)
  expect_identical(sets$sim_1 > 50, c(TRUE, FALSE, TRUE, FALSE, TRUE))
  expect_identical(simulate(two, seed = 5), sets)
  expect_identical(attr(simulate(two), "seed"), before)
  expect_refusal(simulate(two, 2e9), "`nsim`")
  expect_refusal(simulate(metropolis(function(x) -x^2, 1)), "no model")
})

test_that("a fit shows no progress inside knitr", {
  skip_if_not_installed("knitr")
  withr::local_options(knitr.in.progress = TRUE)
  controls <- list(warmup = 0, thin = 1, draws = 10, quiet = FALSE)
  report <- progress_reporter(0, 10, controls, environment())
  environment(report)$began <- -10
  expect_silent(report(5))
})

test_that("attaching the package masks nothing", {
  others <- c(
    "base", "stats", "utils", "graphics", "methods", "generics", "ggplot2",
    "posterior", "coda", "bayesplot", "loo"
  )
  for (other in Filter(\(x) requireNamespace(x, quietly = TRUE), others)) {
    expect_identical(
      intersect(getNamespaceExports("ergodic"), getNamespaceExports(other)),
      character()
    )
  }
})
