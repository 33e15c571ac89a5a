test_that("the posterior is that of enumerating the assignments", {
  y <- cbind(a = c(0, 0.5, 1, 4, 5, 2.5), b = c(10, 22, 25, 8, 30, 50))
  scale <- matrix(c(4, 25, 25, 400), 2)
  for (k in 2:3) {
    fit <- short_run(withr::with_envvar(
      c(ERGODIC_SIMD = if (k == 3) "portable" else ""),
      gibbs_mixture(y, k, draws = 10000, seed = k, prior = list(
        weight = prior_dirichlet(0.6), theta = prior_conjugate(c(1, 20), 0.3),
        Sigma = prior_inv_wishart(8, scale)
      ))
    ))
    expect_enumerated(fit, k, enumerate_mixture(y, k, 0.6, function(rows) {
      conjugate_posterior(rows, c(1, 20), 0.3, 8, scale)
    }))
  }
})

test_that("so it is with a known variance and an independent mean", {
  y <- cbind(c(-2, -1.2, 0.3, 3, 4.1, 6))
  fit <- short_run(gibbs_mixture(y, 2, draws = 10000, seed = 1, prior = list(
    theta = prior_normal(-1, 3), Sigma = prior_fixed(2)
  )))
  exact <- enumerate_mixture(y, 2, 1, function(rows) {
    n <- length(rows)
    list(
      theta = (sum(rows) / 2 - 1 / 9) / (n / 2 + 1 / 9), Sigma = 2,
      evidence = if (n == 0) 0 else
        normal_log_density(c(rows), rep(-1, n), diag(2, n) + 9)
    )
  })
  expect_enumerated(fit, 2, exact[1:2])
})

test_that("draws from the prior have its moments, however small alpha is", {
  scale <- matrix(c(2, 1.2, 1.2, 1), 2)
  for (alpha in c(1e-4, 0.5, 3)) {
    fit <- short_run(gibbs_mixture(
      k = 3, prior_only = TRUE, seed = 1, prior = list(
        weight = prior_dirichlet(alpha), theta = prior_conjugate(c(1, 5), 2),
        Sigma = prior_inv_wishart(10, scale)
      )
    ))
    weights <- as.matrix(fit, "weight")
    expect_equal(rowSums(weights), rep(1, 10000))
    expect_mean(weights[, 2]^2, (alpha + 1) / 3 / (3 * alpha + 1))
  }
  expect_block_means(fit, "Sigma", rep(scale / 7, each = 3))
  expect_posterior(fit, "theta[3,2]", 5, sqrt(1 / 14))
})

test_that("labels agree across chains that start in opposite orders", {
  centres <- rbind(c(2, 55), c(4.3, 80))
  init <- list(list(theta = centres), list(theta = centres[2:1, ]))
  fit <- expect_no_warning(
    gibbs_mixture(faithful, 2, chains = 2, init = init, seed = 1)
  )
  expect_true(all(draws_of(fit, "theta[1,waiting]") < 60))
  own <- sapply(fit$chains, \(chain) chain$state[3])
  expect_equal(own, c(54.5, 80), tolerance = 0.05)
})

test_that("labels agree where only the spreads differ", {
  noise <- qnorm(ppoints(200))
  init <- rep(list(list(Sigma = c(1, 25)), list(Sigma = c(25, 1))), 2)
  fit <- expect_no_warning(
    gibbs_mixture(c(noise, 5 * noise), 2, init = init, seed = 1)
  )
  variances <- as.matrix(fit, "Sigma")
  expect_length(unique(variances[, 1] < variances[, 2]), 1)
})

test_that("many components are aligned from any order", {
  set.seed(1)
  y <- rnorm(350, 10 * 1:7)
  init <- replicate(8, list(theta = 10 * sample(7)), simplify = FALSE)
  fit <- gibbs_mixture(y, 7, chains = 8, draws = 300, init = init)
  expect_lt(max(abs(t(as.matrix(fit, "theta")) - 10 * 1:7)), 1.5)
})

test_that("default priors follow the units and the spread within components", {
  noise <- qnorm(ppoints(10))
  y <- c(noise, 100 + noise, 1000 + 50 * noise)
  fit <- gibbs_mixture(y, 3, seed = 1)
  sds <- sqrt(summary(fit, "Sigma")$median)
  expect_equal(sds / c(1, 1, 50), rep(sd(noise), 3), tolerance = 0.2)
  moved <- gibbs_mixture(1e-40 * (y + 1e6), 3, seed = 1)
  expect_equal(
    as.array(moved, "Sigma") * 1e80, as.array(fit, "Sigma"), tolerance = 1e-5
  )
})

test_that("tied rows earn a warning, and improper priors an error", {
  set.seed(2)
  y <- c(rnorm(50), rep(12, 8))
  expect_warning(fit <- gibbs_mixture(y, 2), class = "ergodic_collapsed")
  expect_true(all(is.finite(as.array(fit))))
  jeffreys <- list(Sigma = prior_jeffreys())
  expect_refusal(gibbs_mixture(y, 2, jeffreys), "prior_inv_wishart")
  expect_refusal(gibbs_mixture(c(1, 2, 2, 3), 4), "only 3 distinct")
  expect_refusal(gibbs_mixture(k = 2, prior_only = TRUE), "With no data")
  expect_refusal(
    gibbs_mixture(midge, 2, init = list(weight = c(-1, 2))), "positive"
  )
})

test_that("thinning and threads leave the chain as it is", {
  run <- \(...) as.array(short_run(gibbs_mixture(faithful, 3, seed = 1, ...)))
  expect_identical(
    run(draws = 100, thin = 3, cores = 1), run(draws = 300)[3 * 1:100, , ]
  )
})

test_that("predictions average over the draws", {
  y <- as.matrix(faithful)[1:40, ]
  fit <- short_run(gibbs_mixture(y, 2, draws = 5, chains = 1, seed = 1))
  terms <- apply(as.matrix(fit), 1, simplify = FALSE, function(x) {
    mixture_terms(y, x[1:2], matrix(x[3:6], 2), array(x[7:14], c(2, 2, 2)))
  })
  densities <- unname(sapply(terms, rowSums))
  shares <- Reduce(`+`, lapply(terms, proportions, 1)) / 5
  expect_equal(log_likelihood(fit), t(log(densities)))
  expect_equal(predict(fit, y, "density"), rowMeans(densities))
  expect_equal(unname(predict(fit, y, "probability")), unname(shares))
  expect_equal(predict(fit, type = "class"), max.col(shares, "first"))
  expect_refusal(predict(fit, y), "`type` must be")
  expect_no_warning(ggplot2::ggplot_build(plot(fit, columns = "waiting")))
})

test_that("new rows come from the posterior predictive distribution", {
  set.seed(3)
  fit <- gibbs_mixture(faithful, 2)
  draws <- as.matrix(fit)
  products <- draws[, 1:2] * (draws[, 3:4] * draws[, 5:6] + draws[, 9:10])
  new <- predict(fit)
  expect_mean(new[, "eruptions"] * new[, "waiting"] - rowSums(products), 0)
  expect_mean((new[, "eruptions"] < 3.1) - draws[, "weight[1]"], 0)
})

test_that("a run goes on as one longer run, and no damage crashes it", {
  runs <- list(
    \(...) gibbs_mixture(faithful, 3, seed = 1, warmup = 5, ...),
    \(...) gibbs_mvnormal(airquality[1:4], seed = 1, warmup = 5, ...)
  )
  for (run in runs) {
    fit <- short_run(run(draws = 20))
    longer <- short_run(extend(fit, draws = 30))
    expect_identical(as.array(longer), as.array(short_run(run(draws = 50))))
    expect_no_warning(ggplot2::ggplot_build(plot(fit, "predictive")))
    for (name in names(Filter(length, fit$model$inputs))) {
      x <- fit$model$inputs[[name]]
      for (damaged in list(x[-1], x * NaN, x * 1e9, -x, 0 * x)) {
        broken <- fit
        broken$model$inputs[[name]] <- damaged
        result <- try(suppressWarnings(extend(broken, draws = 2)), TRUE)
        expect_true(inherits(result, c("try-error", "ergodic_fit")))
      }
    }
  }
})

test_that("the default prior leaves a small, narrow component narrow", {
  y <- c(qnorm(ppoints(500), 0, 10), 50 + 0.1 * scale(qnorm(ppoints(30))))
  fit <- gibbs_mixture(y, 2, draws = 500, seed = 1)
  expect_lt(abs(median(as.matrix(fit)[, "Sigma[2,y,y]"]) / 0.01 - 1), 0.25)
  expect_lt(abs(vb_mixture(y, 4)$Sigma[2, 1, 1] / 0.01 - 1), 0.35)
})

test_that("chains never all agree on one of two weighty modes", {
  set.seed(1)
  y <- c(rnorm(30, -10), rnorm(30), rnorm(30, 10))
  for (seed in 1:12) {
    fit <- short_run(gibbs_mixture(y, 2, draws = 200, seed = seed))
    first <- colMeans(as.array(fit)[, , "weight[1]"])
    expect_setequal(first > 0.5, c(TRUE, FALSE))
  }
})

test_that("starts that lead to a poor mode earn a warning", {
  set.seed(1)
  y <- c(rnorm(100, 0), rnorm(100, 8), rnorm(100, 100))
  from <- function(theta) {
    gibbs_mixture(y, 2, init = list(theta = theta), seed = 1)
  }
  expect_no_warning(from(c(4, 100)))
  expect_warning(from(c(0, 8)), "never reached a mode")
  expect_no_warning(gibbs_mixture(
    faithful$eruptions, 2, list(Sigma = prior_fixed(0.5)),
    init = list(theta = c(2, 4.3)), seed = 1
  ))
  starts <- list(theta = as.matrix(iris[c(1, 51, 101), 1:4]))
  fit <- short_run(gibbs_mixture(iris[1:4], 3, init = starts, seed = 1))
  expect_lt(abs(coef(fit, "theta[1,Sepal.Length]") - 5), 0.1)
})

test_that("far outliers blend no labels, under any prior", {
  z <- qnorm(ppoints(100))
  known <- list(Sigma = prior_fixed(1))
  for (prior in list(known, c(known, list(theta = prior_normal(5, 100))))) {
    fit <- gibbs_mixture(c(z, z + 10, -30, 40), 2, prior, seed = 1)
    expect_equal(coef(fit, "theta"), c(-0.297, 10.297), tolerance = 0.002,
                 ignore_attr = TRUE)
  }
})

test_that("a rival mode of equal height is told of, however few the chains", {
  z <- qnorm(ppoints(100))
  run <- \(...) gibbs_mixture(c(z - 10, z, z + 10), 2, seed = 1, ...)
  expect_warning(run(), "different modes")
  expect_warning(fit <- run(chains = 1), "never reached a mode")
  expect_false(generics::glance(fit)$converged)
})
