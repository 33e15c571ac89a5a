samplers <- source(test_path("fixtures", "samplers.R"))$value
run_parts <- function(fit) fit[c("draws", "notes", "chains")]

# A density that does `trouble()` at one call, counted in each process.
troubled <- function(at, trouble) {
  calls <- 0
  function(x) {
    calls <<- calls + 1
    if (calls == at) trouble()
    -x^2
  }
}

expect_start_of <- function(part, whole, least) {
  held <- nrow(part$draws)
  testthat::expect_gte(held, least)
  testthat::expect_identical(
    part$draws, whole$draws[seq_len(held), , , drop = FALSE]
  )
}

test_that("chains that stop anywhere in a warm-up go on as if unbroken", {
  for (name in c("compiled", "metropolis", "nuts", "gibbs")) {
    whole <- short_run(
      samplers[[name]](warmup = 400, draws = 20, chains = 2, seed = 1)
    )
    fit <- ready_to_run(whole)
    start <- \(chain) fit$init[[chain]]
    if (name == "gibbs") start <- \(i) gibbs_point(fit$model, fit$init[[i]])
    chains <- new_chains(fit$controls, start, fit$model$calls_r)$chains
    one_go <- run_threads(fit$model, chains, fit$controls, 420)
    for (last in c(seq(1, 400, by = 7), 420)) {
      run <- run_threads(fit$model, chains, fit$controls, last)
      chains <- unserialize(serialize(run$chains, NULL))
    }
    expect_identical(run_parts(run), run_parts(one_go))
  }
})

test_that("`init` holds each chain's start, in a form that starts a run", {
  for (name in setdiff(names(samplers), c("compiled", "discrete", "nuts"))) {
    fit <- suppressWarnings(samplers[[name]](draws = 5, quiet = TRUE))
    expect_length(fit$init, 4)
    if (name %in% c("metropolis", "gibbs")) next
    again <- suppressWarnings(
      samplers[[name]](draws = 5, init = fit$init, quiet = TRUE)
    )
    expect_equal(again$init, fit$init)
  }
  fit <- metropolis(\(p) -sum(p^2), c(a = 1, b = 2), seed = 1)
  expect_identical(fit$init[[1]], c(a = 1, b = 2))
  expect_length(unique(fit$init), 4)
  expect_identical(update(fit, init = fit$init)$init, fit$init)
})

test_that("an error late in a run carries the draws so far", {
  whole <- metropolis(troubled(0), 0, seed = 1)
  f <- troubled(15000, \() stop("the solver failed"))
  error <- expect_error(metropolis(f, 0, seed = 1), class = "ergodic_error")
  expect_match(conditionMessage(error), "error's `fit`.*the solver failed")
  expect_start_of(error$fit, whole, 1100)
  expect_identical(generics::glance(error$fit)$converged, NA)
  expect_output(print(error$fit), "Not checked")
  rest <- extend(error$fit, 2500 - nrow(error$fit$draws))
  expect_identical(run_parts(rest), run_parts(whole))

  early <- troubled(1000, \() stop("the solver failed"))
  expect_null(expect_error(metropolis(early, 0), "solver failed")$fit)
  later <- metropolis(troubled(25000, \() stop("no")), 0, seed = 1)
  expect_start_of(later, expect_error(extend(later))$fit, 2500)
})

test_that("a translated density's error keeps its draws too", {
  f <- \(x) if (x > 4.6) stop("too far") else -x^2 / 2
  error <- expect_error(metropolis(
    f, 0, proposal = proposal_normal(0.3), draws = 2e5, warmup = 0, seed = 4
  ), "too far")
  expect_s3_class(error$fit, "ergodic_fit")
})

test_that("a time limit keeps the draws, and blames no function", {
  limited <- function(code) {
    setTimeLimit(elapsed = 1, transient = TRUE)
    on.exit(setTimeLimit())
    tryCatch(code, error = identity)
  }
  for (error in list(
    limited(gibbs_normal(midge, thin = 1e5, draws = 1e5, quiet = TRUE)),
    limited(metropolis(troubled(0), 0, draws = 1e6, thin = 9, quiet = TRUE))
  )) {
    expect_s3_class(error$fit, "ergodic_fit")
    expect_match(conditionMessage(error), "^reached elapsed time limit")
  }
})

test_that("an interrupt or an error in the final check keeps every draw", {
  # The check of a custom proposal calls a copy of it, which shares options.
  withr::local_options(calls = 0)
  run <- function(at, trouble) {
    options(calls = 0)
    step <- proposal_custom(function(from) {
      options(calls = getOption("calls") + 1)
      if (getOption("calls") == at) trouble()
      from + runif(1, -3, 3)
    })
    metropolis(\(x) -x^2, 0, proposal = step, seed = 1)
  }
  whole <- run(0)
  last <- getOption("calls")
  expect_warning(
    fit <- run(last, rlang::interrupt), "check", class = "ergodic_interrupted"
  )
  expect_identical(run_parts(fit), run_parts(whole))
  error <- expect_error(metropolis(\(x) x[1] * 0 - x[2]^2, c(0, 0), seed = 1))
  expect_match(conditionMessage(error), "improper")
  expect_identical(dim(as.array(error$fit)), c(2500L, 4L, 2L))
})

test_that("futures keep their draws after an error or an interrupt", {
  skip_if_not_installed("future")
  whole <- metropolis(troubled(0), 0, seed = 1)
  run <- function(trouble) {
    metropolis(troubled(4000, trouble), 0, seed = 1, parallel = "future")
  }
  expect_start_of(expect_error(run(\() stop("no")), "no")$fit, whole, 1200)
  expect_warning(
    fit <- short_run(run(rlang::interrupt)), class = "ergodic_interrupted"
  )
  expect_start_of(fit, whole, 1200)
})

test_that("a slow run under futures shows progress, with the same draws", {
  skip_if_not_installed("future")
  skip_on_cran()
  run <- function(pause, ...) {
    f <- function(x) {
      Sys.sleep(pause)
      -x^2
    }
    short_run(metropolis(f, 0, warmup = 500, draws = 200, chains = 2, ...))
  }
  shown <- capture_messages(fit <- run(0.002, seed = 1, parallel = "future"))
  expect_match(shown, "% .* left", all = FALSE)
  expect_identical(run_parts(fit), run_parts(run(0, seed = 1)))
})
