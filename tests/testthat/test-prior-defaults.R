# A default prior is not steered by one row, and does not overrule the data.

scale_of <- function(...) {
  fit <- suppressWarnings(gibbs_hierarchical(..., draws = 10))
  c(mean = fit$prior$mu$mean, sd = fit$prior$mu$sd, tau = fit$prior$tau$scale)
}

test_that("studies with no information change no meta-analysis", {
  withr::local_seed(1)
  for (k in c(2, 3, 8, 40)) {
    se <- exp(rnorm(k)) / 10
    mean <- rnorm(k, 0.4, sqrt(se^2 + rexp(1) / 50))
    for (blank in c(1, 3 * k)) {
      more <- sample_stats(
        mean = c(mean, rnorm(blank, 0, 100)), se = c(se, rep(2500, blank))
      )
      expect_equal(
        scale_of(more), scale_of(sample_stats(mean = mean, se = se)),
        tolerance = 0.02
      )
    }
  }
  interval <- function(k) {
    mean <- c(0.3, 0.4, 0.5, 18)[1:k]
    stats <- sample_stats(mean = mean, se = c(0.1, 0.1, 0.1, 2500)[1:k])
    confint(gibbs_hierarchical(stats, draws = 20000), "mu")
  }
  expect_lt(max(abs(interval(4) - interval(3))), 0.02)
})

test_that("one very precise study, or one very noisy group, steers nothing", {
  means <- c(-1, 0.5, 1.2, 0.1, 0.3)
  with_se <- \(se) scale_of(sample_stats(mean = means, se = c(1, 1, 1, 1, se)))
  expect_equal(with_se(1e-8), with_se(0.01), tolerance = 0.02)
  expect_gt(with_se(1e-8)[["tau"]], with_se(1)[["tau"]] / 3)

  groups <- function(k) {
    stats <- sample_stats(10, c(means, 3000)[1:k], c(rep(2, 5), 1e4)[1:k])
    scale_of(stats, variance = "unequal")
  }
  expect_equal(groups(6), groups(5), tolerance = 0.03)
})

residual_sd <- function(fit, of, given) {
  p <- length(fit$model$columns)
  apply(as.matrix(fit, "Sigma"), 1, function(sigma) {
    both <- c(of, given)
    1 / sqrt(solve(matrix(sigma, p)[both, both])[1, 1])
  })
}

test_that("a tight relation survives when few rows are complete", {
  withr::local_seed(1)
  covered <- replicate(20, {
    y <- matrix(rnorm(1000), 100)
    y[, 2] <- y[, 1] + 0.01 * rnorm(100)
    y[, 5] <- y[, 3] + y[, 4] + 0.01 * rnorm(100)
    y[runif(1000) < 0.2] <- NA
    fit <- short_run(gibbs_mvnormal(y, draws = 300, chains = 1, quiet = TRUE))
    ends <- cbind(
      quantile(residual_sd(fit, 2, 1), c(0.025, 0.975)),
      quantile(residual_sd(fit, 5, 3:4), c(0.025, 0.975))
    )
    ends[1, ] < 0.01 & ends[2, ] > 0.01
  })
  expect_gte(min(rowSums(covered)), 15)

  few <- data.frame(x = 1:6, y = c(10.3, NA, NA, 40.3, 50.3, 59.8))
  filled <- vapply(imputations(gibbs_mvnormal(few), 2000), \(d) d$y[2], 0)
  expect_lt(max(abs(quantile(filled, c(0.025, 0.975)) - c(19, 21.6))), 0.8)
})

test_that("the residual variances are those of regressions on the rest", {
  withr::local_seed(1)
  y <- matrix(rnorm(3000), 1000) %*% matrix(c(1, 0, 0, 2, 1, 0, 1, -1, 0.1), 3)
  y[1:400, 3] <- NA
  found <- mvnormal_data(y, quiet = TRUE)$scale[3]
  expect_equal(found, sigma(lm(y[, 3] ~ y[, 1:2]))^2, tolerance = 0.02)
})

test_that("columns never seen together get a wide partial correlation", {
  withr::local_seed(1)
  half <- function() {
    z <- rnorm(30)
    cbind(z, 0.7 * z + rnorm(30, 0, 0.7))
  }
  y <- rbind(cbind(half(), NA), cbind(half(), NA)[, c(1, 3, 2)])
  fit <- suppressWarnings(gibbs_mvnormal(unname(y), draws = 5000, thin = 4))
  rho <- \(a, b) draws_of(fit, sprintf("rho[%d,%d]", a, b))
  partial <- (rho(2, 3) - rho(1, 2) * rho(1, 3)) /
    sqrt((1 - rho(1, 2)^2) * (1 - rho(1, 3)^2))
  expect_gt(mean(partial < -0.3), 0.1)
  expect_gt(mean(partial > 0.3), 0.1)
})

test_that("more columns than rows show no relation by chance", {
  withr::local_seed(1)
  y <- matrix(rnorm(240), 8)
  fit <- short_run(gibbs_mvnormal(y, draws = 10, keep = "theta"))
  expect_gt(min(diag(fit$prior$Sigma$scale) / apply(y, 2, var)), 0.01)
})

test_that("two precise studies that agree leave room for the others", {
  stats <- sample_stats(
    mean = c(0.3, 0.3, 0.1, 0.8, -0.2, 0.5), se = c(0.01, 0.01, rep(0.3, 4))
  )
  expect_gt(scale_of(stats)[["tau"]], 0.2)
})

test_that("a mixture's default prior favours neither of two rival modes", {
  withr::local_seed(1)
  y <- cbind(rep(c(0, 10), each = 100), rep(c(0, 10), 100)) + rnorm(400)
  expect_warning(
    fit <- gibbs_mixture(rbind(y, y[, 2:1]), 2, seed = 1), "different modes"
  )
  scale <- diag(fit$prior$Sigma$scale)
  expect_equal(scale[[1]], scale[[2]], tolerance = 0.01)
})
