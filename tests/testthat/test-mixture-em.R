log_lik_of <- function(...) c(logLik(em_mixture(...)))

test_that("EM finds the known optimum of faithful, and BIC chooses it", {
  fit <- em_mixture(faithful, 1:6)
  expect_equal(c(logLik(fit)), -1130.264, tolerance = 1e-6)
  expect_equal(BIC(fit), min(fit$bic$BIC))
  expect_equal(fit$bic$df, 6 * (1:6) - 1)
  expect_output(print(fit), "2 -1130.26 11 2322.19 chosen")
  expect_equal(em_mixture(faithful, 1)$Sigma[1, , ], cov(faithful) * 271 / 272)
})

test_that("the fit is a fixed point of the textbook's update", {
  set.seed(1)
  # More rows than the sample of the search, and a ragged last block.
  y <- rbind(normal_table(9000), normal_table(3001, c(a = 9, b = -90, c = 1)))
  for (simd in c("", "portable")) {
    fit <- withr::with_envvar(c(ERGODIC_SIMD = simd), em_mixture(y, 2, tol = 0))
    terms <- mixture_terms(y, fit$weight, fit$theta, fit$Sigma)
    shares <- proportions(terms, 1)
    expect_equal(c(logLik(fit)), sum(log(rowSums(terms))))
    expect_equal(predict(fit, type = "density"), rowSums(terms))
    expect_equal(unname(predict(fit, type = "probability")), shares)
    expect_equal(predict(fit), max.col(shares, "first"))
    expect_equal(fit$weight, colMeans(shares), tolerance = 1e-6)
    weighted <- cov.wt(y, shares[, 2], method = "ML")
    expect_equal(fit$theta[2, ], weighted$center, tolerance = 1e-6)
    expect_equal(fit$Sigma[2, , ], weighted$cov, tolerance = 1e-6)
  }
})

test_that("the log likelihood is at least mclust's", {
  skip_if_not_installed("mclust")
  withr::local_package("mclust", pos = length(search()))
  for (case in list(list(iris[1:4], 3), list(faithful, 3), list(trees, 2))) {
    peer <- mclust::Mclust(case[[1]], case[[2]], "VVV", verbose = FALSE)
    expect_gte(log_lik_of(case[[1]], case[[2]]), peer$loglik - 1e-6)
  }
})

test_that("the log likelihood never falls", {
  set.seed(2)
  for (i in 1:30) {
    y <- matrix(rexp(150 * (1 + i %% 3)), 150)
    fit <- suppressWarnings(em_mixture(y, 2 + i %% 4, starts = 1, seed = i))
    expect_true(all(diff(fit$trace) >= 0))
    expect_length(fit$trace, fit$iterations)
  }
  for (i in 1:30) {
    y <- matrix(rcauchy(15), 5)
    collapsed <- suppressWarnings(em_mixture(y, 2, starts = 1))
    expect_true(all(diff(collapsed$trace) >= 0))
  }
})

test_that("seeds, order and units leave one optimum", {
  set.seed(3)
  y <- c(rnorm(300), rnorm(700, 6))
  found <- sapply(1:100, \(seed) log_lik_of(y, 2, starts = 2, seed = seed))
  expect_lt(diff(range(found)), 1e-4)

  y <- as.matrix(faithful)
  best <- log_lik_of(y, 5)
  for (i in 1:8) expect_equal(log_lik_of(y[sample(272), 2:1], 5), best)
  moved <- t(t(y) * c(1e-50, 1e60) + c(1e-44, 0))
  expect_equal(log_lik_of(moved, 5) + 272 * log(1e10), best)

  before <- .Random.seed
  em_mixture(y, 2)
  expect_identical(.Random.seed, before)
})

test_that("nested, parallel and tiny far components are found", {
  set.seed(4)
  nested <- em_mixture(c(rnorm(500), rnorm(500, sd = 5)), 2)
  expect_equal(sort(sqrt(nested$Sigma)), c(1, 5), tolerance = 0.15)
  along <- rnorm(400, sd = 20)
  side <- rep(1:2, 200)
  parallel <- em_mixture(cbind(along, along + 8 * side + rnorm(400)), 2)
  expect_equal(abs(cor(predict(parallel), side)), 1)
  far <- em_mixture(c(rnorm(50000), rnorm(10, 100)), 2)
  expect_equal(far$counts, c(50000, 10))
})

test_that("the iteration limit and collapse are reported", {
  expect_warning(
    fit <- em_mixture(faithful, 3, max_iter = 2), class = "ergodic_convergence"
  )
  expect_output(print(fit), "Not converged after 2 iterations")
  set.seed(5)
  y <- c(rnorm(50), rep(12, 8))
  expect_warning(fit <- em_mixture(y, 2), class = "ergodic_collapsed")
  expect_true(all(is.finite(c(coef(fit), logLik(fit)))))
  expect_equal(fit$weight, c(50, 8) / 58)
  expect_equal(em_mixture(y, 1:2)$k, 1)
  expect_refusal(em_mixture(rep(1:3, 5), 4), "only 3 distinct")
})

test_that("far points get the right class and probabilities that sum to 1", {
  noise <- qnorm(ppoints(50))
  fit <- em_mixture(c(noise, 10 + noise), 2)
  far <- c(-100, 100, -1e6, 1e6, NA)
  expect_equal(predict(fit, far), c(1, 2, 1, 2, NA))
  expect_equal(rowSums(predict(fit, far, "probability")), c(1, 1, 1, 1, NA))
  expect_equal(predict(fit, far, "density"), c(0, 0, 0, 0, NA))
})

test_that("missing and bad cells get a clear message", {
  y <- faithful
  y$waiting[3] <- NA
  expect_message(fit <- em_mixture(y, 2), "Dropped 1 row")
  expect_equal(which(is.na(predict(fit))), 3)
  expect_equal(nobs(fit), 271)
  expect_equal(predict(fit, cbind(id = "a", y[2:1])), predict(fit))
  expect_refusal(predict(fit, y[1]), "no column \"waiting\"")
  expect_refusal(predict(fit, c(1, Inf)), "infinite")
  expect_refusal(em_mixture(iris, 3), "`Species` must be numeric")
  expect_refusal(em_mixture(cbind(a = 1:9, b = 2 * 1:9), 2), "collinear")
  expect_refusal(em_mixture(rep(5, 10), 1), "no spread")
  expect_refusal(em_mixture(matrix(1:6, 2), 1), "too few")
  expect_refusal(em_mixture(diag(300), 3), "at most 2")
})

test_that("every bad argument is refused by name", {
  bad <- list(NA, NaN, Inf, numeric(), "a", factor(1), list(1))
  for (fitter in list(em_mixture, vb_mixture)) {
    for (arg in c("y", "k", "tol", "max_iter", "starts", "seed", "quiet")) {
      for (value in bad) {
        arguments <- replace(list(y = midge, k = 1), arg, list(value))
        expect_refusal(do.call(fitter, arguments), paste0("`", arg, "`"))
      }
    }
    for (k in list(NULL, -1, 1.5, 1e12)) expect_refusal(fitter(midge, k), "`k`")
    expect_refusal(fitter(midge, 1, maxiter = 5), "max_iter")
  }
})

test_that("methods work with one or several columns and components", {
  for (y in list(faithful$waiting, iris[1:3])) {
    for (fit in list(em_mixture(y, 1), em_mixture(y, 2), vb_mixture(y, 4))) {
      expect_output(print(fit), "Converged")
      expect_equal(nrow(summary(fit)), fit$k)
      expect_equal(coef(fit)[["weight[1]"]], fit$weight[1])
      expect_equal(dim(predict(fit, type = "probability")), c(NROW(y), fit$k))
      replicates <- simulate(fit, 200, seed = 1)
      means <- sapply(replicates, \(x) mean(as.matrix(x)[, 1]))
      expect_mean(means, sum(fit$weight * fit$theta[, 1]))
      expect_no_warning(ggplot2::ggplot_build(plot(fit)))
    }
  }
  expect_s3_class(plot(fit, "trace"), "ggplot")
  expect_refusal(plot(fit, columns = "Petal.Width"), "no `columns` choice")
})

test_that("a long climb stops promptly when asked to", {
  set.seed(6)
  y <- matrix(rnorm(2e5), ncol = 2)
  start <- partition_moments(y, rep(1:50, 2000), 50, cov(y))
  withr::defer(setTimeLimit())
  expect_error(regexp = "time limit", {
    setTimeLimit(elapsed = 0.2, transient = TRUE)
    climb(y, c(1, 1), start, 0, 1e4)
  })
})

test_that("the climb reaches the top where components overlap", {
  set.seed(7)
  y <- c(rnorm(3000), rnorm(2000, 1.5))
  fit <- em_mixture(y, 2)
  log_lik <- function(x) {
    weight <- plogis(x[1])
    sum(log(
      weight * dnorm(y, x[2], exp(x[4])) +
        (1 - weight) * dnorm(y, x[3], exp(x[5]))
    ))
  }
  found <- c(qlogis(fit$weight[1]), fit$theta, log(fit$Sigma) / 2)
  top <- optim(
    found, log_lik, method = "BFGS", control = list(fnscale = -1, reltol = 0)
  )
  expect_equal(c(logLik(fit)), log_lik(found))
  expect_lt(top$value - c(logLik(fit)), 0.002)
  expect_lt(fit$iterations, 60)
})

test_that("each of many clusters gets its own component", {
  shortfall <- sapply(1:5, function(seed) {
    set.seed(seed)
    centres <- matrix(rnorm(90, sd = 15), 30)
    labels <- sample(30, 2500, TRUE, runif(30)^2 + 0.1)
    y <- centres[labels, ] + rnorm(7500)
    start <- partition_moments(y, labels, 30, cov(y))
    from_truth <- climb(y, apply(y, 2, sd), start, 1e-8, 2000)$value
    from_truth - suppressWarnings(log_lik_of(y, 30, starts = 6))
  })
  expect_lt(median(shortfall), 8)
})

test_that("only a climb that can't catch its rival gives up", {
  y <- as.matrix(faithful)
  start <- partition_moments(y, rep(1:4, 68), 4, cov(y))
  climb_for <- \(rival) climb(y, c(1, 14), start, 1e-8, 1e4, rival = rival)
  alone <- climb_for(-Inf)
  expect_equal(climb_for(alone$value - 1), alone)
  expect_length(climb_for(1e9)$trace, 4)
})

test_that("a choice of k that rests on a few rows earns a warning", {
  expect_warning(em_mixture(trees, 1:3), "chance clump")
  expect_no_warning(em_mixture(faithful[1:40, ], 1:2))
})
