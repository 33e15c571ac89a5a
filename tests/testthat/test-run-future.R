skip_if_not_installed("future")
skip_if_not_in_library()
old_plan <- future::plan(future::multisession, workers = 2)
withr::defer(future::plan(old_plan))

# The random number keeps each density in R.
test_that("futures give the threads' draws, and leave R's generator alone", {
  withr::local_seed(1)
  before <- globalenv()$.Random.seed
  fit <- schools_fit(parallel = "future", chains = 3)
  expect_identical(globalenv()$.Random.seed, before)
  expect_identical(fit$draws, schools_fit(chains = 3)$draws)
  expect_identical(
    extend(fit, 10)$draws, schools_fit(chains = 3, draws = 2510)$draws
  )
})

test_that("a density's data and helpers travel with it", {
  local_globals(y = midge, helper = in_global(\(m, s) dnorm(y, m, s, TRUE)))
  f <- in_global(function(m, s) sum(helper(m, s)) + 0.01 * runif(1))
  run <- function(...) metropolis(f, s = 0.1, init = 2, seed = 1, ...)
  parts <- c("draws", "notes", "chains")
  expect_identical(run(parallel = "future")[parts], run()[parts])
})

test_that("a worker's warning, error or death is reported", {
  home <- Sys.getpid()
  run <- function(trouble) {
    f <- function(x) {
      if (runif(1) < 2 && Sys.getpid() != home) trouble()
      -x^2 / 2
    }
    short_run(metropolis(
      f, 0, chains = 2, warmup = 10, draws = 10, parallel = "future"
    ))
  }
  expect_identical(capture_warnings(run(\() warning("odd"))), "odd")
  expect_refusal(run(\() stop("no data here")), "failed at x = .*no data here")
  expect_refusal(run(\() quit("no")), "A worker could not run its chain")
})
