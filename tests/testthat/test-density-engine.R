test_that("both engines give the same chain from the same seed", {
  f <- function(p, y) sum(dnorm(y, p[1], exp(p[2]), log = TRUE))
  run <- function(engine) {
    metropolis(
      f, c(2, -2), y = midge, proposal = proposal_normal(c(0.08, 0.4)),
      engine = engine, seed = 1
    )
  }
  fits <- lapply(c("auto", "compiled", "r"), run)
  expect_equal(sapply(fits, `[[`, "engine"), c("compiled", "compiled", "r"))
  expect_equal(as.array(fits[[1]]), as.array(fits[[3]]))
  expect_output(print(fits[[1]]), "translated")
})

test_that("what can't be translated runs through R, and the fit says why", {
  f <- function(x) log(integrate(dnorm, x, x + 1)$value)
  fit <- metropolis(f, 0, draws = 500, warmup = 500, seed = 1)
  expect_equal(fit$engine, "r")
  expect_output(print(fit), "through R, because `integrate")
  expect_refusal(metropolis(f, 0, engine = "compiled"), "integrate")
})

test_that("a translation that disagrees with R is run again through R", {
  for (wrong in list(
    \(x) -x^2, \(x) -x^2 / 2 - (x > 2.5), \(x) if (x > 1) -Inf else -x^2 / 2,
    \(x) if (x > 2.5) stop() else -x^2 / 2
  )) {
    density <- c(
      as_density(\(x) -x^2 / 2, list(), 0.5),
      list(starts = list(0.5), init = 0.5)
    )
    with_engine <- function(program) {
      if (!is.null(program)) program <- translate_density(wrong, list(), 0.5)
      metropolis_model(density, program, proposal_normal(2), "metropolis")
    }
    controls <- metropolis(density$f, 0, seed = 1)$controls
    fit_by <- function(engine) {
      fit_density(density, engine, with_engine, controls, NULL)
    }
    expect_warning(fit <- fit_by("auto"), "another value than R")
    expect_equal(fit$engine, "r")
    expect_posterior(fit, "x", 0, 1)
    expect_refusal(fit_by("compiled"), "disagree")
  }
})

test_that("a stop() that a translated chain reaches is the user's error", {
  f <- function(x) if (x > 2.5) stop("too far") else -x^2 / 2
  for (sampler in list(metropolis, nuts)) {
    expect_refusal(
      sampler(f, 0, engine = "compiled", seed = 1), "at x = \\d.*too far"
    )
  }
})

test_that("data that change between two calls are never stale", {
  f <- function(x) -(x - centre)^2
  for (centre in c(0, 50)) expect_posterior(metropolis(f, 1), "x", centre)
})

test_that("translated chains do not depend on the number of cores", {
  for (sampler in list(metropolis, nuts)) {
    run <- function(cores) {
      as.array(sampler(\(x) -sum(x^4), rep(1, 3), cores = cores, seed = 1))
    }
    expect_identical(suppressWarnings(run(1)), suppressWarnings(run(2)))
  }
})

test_that("both samplers converge and agree on the thirty densities", {
  skip_if_not_installed("MASS")
  cases <- withr::with_preserve_seed(
    source(test_path("fixtures", "densities.R"), local = TRUE)$value
  )
  expect_length(cases, 30)
  for (name in names(cases)) {
    arguments <- case_arguments(cases[[name]], seed = 1, quiet = TRUE)
    walk <- summary(do.call(metropolis, arguments))
    expect_lt(max(walk$rhat), 1.01, label = name)
    expect_gt(min(walk$ess_bulk, walk$ess_tail), 400, label = name)
    path <- do.call(nuts, arguments) |>
      suppressWarnings(classes = "ergodic_nuts") |>
      summary()
    error <- sqrt(walk$mcse_mean^2 + path$mcse_mean^2)
    expect_lt(max(abs(walk$mean - path$mean) / error), 4.5, label = name)
  }
})
