path <- function(f, ..., draws = 10000) {
  nuts(f, ..., draws = draws, seed = 1, quiet = TRUE)
}
correlated <- function(x, precision) -sum(x * precision %*% x) / 2
covariance <- matrix(c(1, 2.4, 2.4, 9), 2)

schools <- list(
  y = c(28, 8, -3, 7, -1, 1, 18, 12), se = c(15, 10, 16, 11, 9, 11, 10, 18)
)
eight_schools <- function(effects, ...) {
  f <- function(p, y, se) {
    effects(p[1], p[2], p[-(1:2)], y, se) +
      dnorm(p[1], 0, 5, log = TRUE) + dcauchy(p[2], 0, 5, log = TRUE)
  }
  nuts(
    f, c(0, 1, rep(0, 8)), lower = c(`p[2]` = 0), y = schools$y,
    se = schools$se, seed = 1, ...
  )
}

test_that("long runs show no bias in second moments", {
  fit <- path(correlated, c(0, 0), precision = solve(covariance), draws = 1e5)
  expect_posterior(fit, "x[1]", 0, 1)
  expect_posterior(fit, "x[2]", 0, 3)
  expect_mean(draws_of(fit, "x[1]") * draws_of(fit, "x[2]"), 2.4)

  fit <- path(\(x) sum(dt(x, c(5, 9), log = TRUE)), c(0, 0), draws = 1e5)
  expect_posterior(fit, "x[2]", 0, sqrt(9 / 7))
  expect_quantiles(draws_of(fit, "x[1]"), \(p) qt(p, 5), c(0.001, 0.1, 0.99))
})

test_that("deep trees under an untuned metric are exact too", {
  wide <- solve(matrix(c(1, 9.5, 9.5, 100), 2))
  fit <- path(
    correlated, c(0, 0), precision = wide, warmup = 0, draws = 25000
  ) |> suppressWarnings(classes = "ergodic_nuts")
  expect_gt(mean(fit$notes[, , "treedepth"]), 3)
  expect_posterior(fit, "x[1]", 0, 1)
  expect_posterior(fit, "x[2]", 0, 10)
})

test_that("every source of gradients handles every kind of bound", {
  f <- function(p) 2 * log(p[1]) - p[1] + 3 * log(-p[2]) + p[2] + log(p[3])
  slope <- function(p) c(2 / p[1] - 1, 3 / p[2] + 1, 1 / p[3])
  bounded <- function(f, ...) {
    path(
      f, c(1, -1, 1), lower = c(0, -Inf, 0), upper = c(Inf, 0, 3), ...,
      draws = 1500, adapt_delta = 0.9
    )
  }
  fits <- list(
    bounded(f), bounded(f, engine = "r"),
    bounded(f, engine = "r", gradient = slope),
    bounded(
      \(p) exp(f(p)), log = FALSE, engine = "r",
      gradient = \(p) exp(f(p)) * slope(p)
    )
  )
  for (fit in fits) {
    expect_posterior(fit, "p[1]", 3, sqrt(3))
    expect_posterior(fit, "p[2]", -4, 2)
    expect_posterior(fit, "p[3]", 2, sqrt(0.5))
    expect_lt(mean(fit$notes[, , "n_leapfrog"]), 9)
    expect_equal(fit$notes[9, 2, "log_density"], f(as.array(fit)[9, 2, ]),
                 ignore_attr = TRUE)
  }
})

test_that("the metric undoes scales and correlations", {
  withr::local_seed(1)
  rotation <- qr.Q(qr(matrix(rnorm(400), 20)))
  scale <- 10^seq(-4, 4, length.out = 20)
  shape <- rotation %*% (10^seq(0, 4, length.out = 20) * t(rotation))
  fit <- expect_silent(path(
    correlated, rep(0, 20), precision = shape / outer(scale, scale),
    draws = 1000
  ))
  expect_lt(mean(fit$notes[, , "n_leapfrog"]), 10)
  expect_posterior(fit, "x[20]", 0, 1e4 * sqrt(solve(shape)[20, 20]))

  # Beyond a full metric, one stiff direction is still found.
  stiff <- function(x) -sum(x^2) / 2 - 1e4 * mean(x)^2
  fit <- path(stiff, rep(0, 200), draws = 1500)
  expect_lt(mean(fit$notes[, , "n_leapfrog"]), 20)
  expect_posterior(fit, "x[7]", 0, sqrt(1 - 100 / 101 / 200))
})

test_that("starts a hundred million sds away converge", {
  fit <- expect_silent(path(\(x) -sum((x / c(1e-8, 1))^2) / 2, c(1, 1)))
  expect_posterior(fit, "x[2]", 0, 1)
  fit <- expect_silent(path(\(x) -sum(sqrt(1 + (x - 1e8)^2)), c(0, 0)))
  expect_posterior(fit, "x[1]", 1e8)
})

test_that("the defaults do not diverge on a half-normal", {
  fit <- expect_silent(nuts(\(x) -x^2 / 2, 0.5, lower = 0, seed = 1))
  expect_posterior(fit, "x", sqrt(2 / pi))
})

test_that("the centred eight schools warn, and the non-centred are right", {
  centred <- function(mu, tau, theta, y, se) {
    sum(dnorm(y, theta, se, log = TRUE), dnorm(theta, mu, tau, log = TRUE))
  }
  expect_match(
    capture_warnings(eight_schools(centred)), "diverged.*adapt_delta",
    all = FALSE
  )

  fit <- eight_schools(adapt_delta = 0.95, \(mu, tau, z, y, se) {
    sum(dnorm(y, mu + tau * z, se, log = TRUE), -z^2 / 2)
  })
  grid <- expand.grid(mu = seq(-20, 30, 0.25), tau = seq(0.025, 80, 0.05))
  mass <- dnorm(grid$mu, 0, 5) * dcauchy(grid$tau, 0, 5)
  for (j in 1:8) {
    spread <- sqrt(schools$se[j]^2 + grid$tau^2)
    mass <- mass * dnorm(schools$y[j], grid$mu, spread)
  }
  expect_posterior(fit, "p[1]", weighted.mean(grid$mu, mass))
  expect_posterior(fit, "p[2]", weighted.mean(grid$tau, mass))
})

test_that("walls and saturated trees warn with their own advice", {
  wall <- function(x) if (x < 0) -Inf else -x^2 / 2
  expect_warning(fit <- path(wall, 1), "Declare such bounds")
  expect_posterior(fit, "x", sqrt(2 / pi))
  expect_output(print(fit), "iterations diverged")
  thinned <- suppressWarnings(path(wall, 1, draws = 2500, thin = 4))
  expect_equal(fit_tallies(thinned), fit_tallies(fit))
  expect_warning(
    fit <- path(\(x) -sum(x^2), rep(0, 5), max_treedepth = 1), "max_treedepth"
  )
  expect_equal(max(fit$notes[, , "n_leapfrog"]), 1)
})

test_that("a low energy-BFMI warns", {
  funnel <- function(x) {
    -x[1]^2 / 18 + sum(dnorm(x[-1], 0, exp(x[1] / 2), log = TRUE))
  }
  warnings <- capture_warnings(path(funnel, rep(1, 40), draws = 500))
  expect_match(warnings, "BFMI", all = FALSE)
})

test_that("adapt_delta sets the acceptance", {
  rate <- function(goal) {
    fit <- path(\(x) -sum(x^2), rep(0, 50), adapt_delta = goal, draws = 1000)
    mean(acceptance_rate(fit))
  }
  expect_equal(rate(0.7), 0.74, tolerance = 0.1)
  expect_equal(rate(0.98), 0.98, tolerance = 0.02)
  expect_refusal(rate(1), "`adapt_delta` must be")
})

test_that("a wrong or missing gradient is named", {
  f <- function(x) -sum(x^2)
  through_r <- function(...) nuts(f, c(1, 2), engine = "r", draws = 500, ...)
  expect_refusal(through_r(gradient = \(x) -x), "not the gradient of `f`")
  expect_refusal(through_r(gradient = \(x) 1), "must return 2 numbers")
  expect_refusal(
    nuts(f, 0, engine = "r", gradient = \(x) x), "not the gradient"
  )
  expect_message(through_r(seed = 1), "3 calls")
  expect_refusal(nuts(\(x) -sqrt(x), 0), "gradient of `f` is not finite")
})

test_that("bayesplot reads the sampler's notes", {
  skip_if_not_installed("bayesplot")
  fit <- path(\(x) -x^2, 0, draws = 1000)
  notes <- bayesplot::nuts_params(fit)
  expect_named(notes, c("Chain", "Iteration", "Parameter", "Value"))
  energy <- notes[notes$Parameter == "energy__" & notes$Chain == 3, ]
  expect_equal(energy$Value, fit$notes[, 3, "energy"])
  expect_equal(bayesplot::log_posterior(fit)$Value, -c(as.array(fit))^2)
  expect_s3_class(bayesplot::mcmc_nuts_energy(notes), "ggplot")
})

test_that("an interrupt does not wait for a path to end", {
  skip_if_not_in_library()
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$call(function() {
    # Untuned, the narrow axis makes a path of a million costly steps.
    f <- function(x, y) {
      sum(pt(y - x[1], 3.3, log.p = TRUE)) / 1e30 - x[1]^2 / 1e20 - x[2]^2
    }
    ergodic::compile_density(f, y = 1:9, init = c(0, 0))
    system(sprintf("(sleep 2; kill -INT %d) &", Sys.getpid()))
    cut <- tryCatch(interrupt = class, ergodic::nuts(
      f, y = sin(1:5000), init = c(0, 0), warmup = 0, max_treedepth = 20,
      seed = 1 # With a few seeds, every chain's first path turns at once.
    ))
    list(cut = cut, after = ergodic::nuts(\(x) -x^2, 1))
  })
  expect_equal(session$poll_process(30000), "ready")
  fits <- session$read()$result
  expect_true("interrupt" %in% fits$cut)
  expect_equal(dim(as.array(fits$after)), c(2500, 4, 1))
})

test_that("a gradient is judged rightly far from zero", {
  for (offset in c(1e6, 1.7e9)) {
    y <- offset + sin(1:50)
    slope <- \(p) sum(5 * (y - p) / (4 + (y - p)^2))
    run <- function(gradient) {
      short_run(nuts(
        \(p) sum(dt(y - p, 4, log = TRUE)), offset + 0.1, gradient = gradient,
        engine = "r", draws = 20, warmup = 150, chains = 1, seed = 1
      ))
    }
    expect_lt(abs(coef(run(slope)) - offset), 1)
    expect_refusal(run(\(p) 1.1 * slope(p)), "not the gradient")
  }
})
