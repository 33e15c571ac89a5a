vb_prior <- list(
  weight = prior_dirichlet(0.7), theta = prior_conjugate(c(3, -60, 1), 0.02),
  Sigma = prior_inv_wishart(4.5, skewed_covariance)
)

test_that("with one component, the bound is the evidence", {
  set.seed(1)
  y <- normal_table(20)
  fit <- vb_mixture(y, 1, vb_prior)
  exact <- conjugate_posterior(y, c(3, -60, 1), 0.02, 4.5, skewed_covariance)
  expect_equal(fit$bound, exact$evidence)
  expect_equal(fit$theta[1, ], exact$theta)
  expect_equal(fit$Sigma[1, , ], exact$Sigma * 20.5 / 24.5, ignore_attr = TRUE)
})

test_that("with separate components, the bound is that of their partition", {
  set.seed(2)
  y <- rbind(normal_table(20), normal_table(35, c(a = 40, b = -100, c = 1)))
  evidence <- function(rows) {
    conjugate_posterior(
      y[rows, ], c(3, -60, 1), 0.02, 4.5, skewed_covariance
    )$evidence
  }
  exact <- evidence(1:20) + evidence(21:55) + lbeta(20.7, 35.7) -
    lbeta(0.7, 0.7)
  expect_equal(vb_mixture(y, 2, vb_prior)$bound, exact)
})

test_that("the bound never falls", {
  set.seed(3)
  for (i in 1:20) {
    y <- matrix(rexp(300 * (1 + i %% 3)), 300)
    prior <- list(weight = prior_dirichlet(10^(i %% 4 - 2)))
    fit <- vb_mixture(y, 2 + i %% 5, prior, starts = 1, seed = i)
    expect_true(all(diff(fit$trace) >= 0))
  }
})

test_that("components that the data don't need are emptied", {
  expect_equal(sum(!vb_mixture(faithful, 8)$emptied), 2)
  set.seed(4)
  expect_equal(sum(!vb_mixture(normal_table(300), 5)$emptied), 1)
  y <- matrix(rnorm(30000), ncol = 2) + c(0, 4, 9)
  fit <- vb_mixture(y, 7, list(weight = prior_dirichlet(1e-4)))
  expect_equal(fit$weight, c(1, 1, 1, 0, 0, 0, 0) / 3, tolerance = 0.01)
  expect_equal(sum(fit$weight), 1)
  expect_equal(predict(fit, rbind(c(0, 0), c(9, 9))), c(1, 3))
  expect_true(all(predict(fit, rbind(c(-100, 100), c(1e3, 1e3))) <= 3))
  expect_output(print(fit), "Emptied 4 of 7")
})

test_that("default priors follow the units and the spread within components", {
  y <- as.matrix(faithful)
  fit <- vb_mixture(y, 4)
  moved <- vb_mixture(t(t(y) * c(1e-30, 1e30) + c(0, 1e36)), 4)
  expect_equal(moved$bound, fit$bound)
  expect_equal(moved$weight, fit$weight, tolerance = 1e-6)

  noise <- qnorm(ppoints(10))
  apart <- vb_mixture(c(noise, 100 + noise), 2)
  expect_equal(sqrt(c(apart$Sigma)), rep(sd(noise), 2), tolerance = 0.15)
})

test_that("tied rows and unsuitable priors are named", {
  set.seed(5)
  y <- c(rnorm(50), rep(12, 8))
  expect_warning(fit <- vb_mixture(y, 2), class = "ergodic_collapsed")
  expect_true(all(is.finite(coef(fit))))
  with_prior <- \(...) vb_mixture(faithful, 2, list(...))
  expect_refusal(with_prior(theta = prior_flat()), "prior_conjugate")
  expect_refusal(with_prior(weight = prior_dirichlet(1:2)), "equal")
})

test_that("spare components do not narrow the default prior", {
  narrowest <- sapply(1:5, function(seed) {
    set.seed(seed)
    y <- matrix(rnorm(6000), ncol = 2) + c(0, 8)
    fit <- vb_mixture(y, 8, starts = 5)
    expect_equal(sum(!fit$emptied), 2)
    min(eigen(fit$prior$Sigma$scale / 4)$values)
  })
  expect_gt(median(narrowest), 0.15)

  set.seed(1)
  for (p in c(1, 2, 4)) {
    for (n in c(100, 1000)) {
      y <- matrix(rnorm(n * p), n) + c(0, 8)
      generous <- vb_mixture(y, 8, starts = 5)
      expect_equal(sum(!generous$emptied), 2)
      ratio <- det(generous$prior$Sigma$scale) /
        det(vb_mixture(y, 2)$prior$Sigma$scale)
      expect_lt(abs(log(ratio)) / p, log(2))
    }
  }
})

test_that("a generous k finds the clusters of a small sample", {
  skip_if_not_installed("MASS")
  set.seed(3)
  samples <- list(MASS::galaxies, c(rnorm(10), rnorm(10, 8)))
  for (case in Map(list, y = samples, k = 3:2, generous = c(15, 10))) {
    fit <- vb_mixture(case$y, case$generous)
    expect_equal(sum(!fit$emptied), case$k)
    lean <- vb_mixture(case$y, case$k)
    expect_equal(fit$prior$Sigma, lean$prior$Sigma, tolerance = 0.05)
  }
})

test_that("leaving empty components out of a climb changes nothing", {
  data <- mixture_data(faithful, 4, quiet = TRUE)
  prior <- vb_mixture(faithful, 4)$prior
  code <- encode_mixture_priors(prior, names(faithful), 4)
  start <- partition_moments(data$y, rep(1:4, 68), 4, data$covariance)
  start[c(1, 3), c(1, matrix_part(2))] <- 0
  whole <- climb(data$y, data$spread, start, 1e-7, 30, code)
  short <- short_climb(start, data, code)
  expect_equal(short$value, whole$value)
  expect_equal(short$moments[c(2, 4), ], whole$moments[c(2, 4), ])
})
