run_parts <- function(fit) fit[c("draws", "notes", "chains", "problems")]

test_that("an extended run is one longer run", {
  for (run in list(
    function(draws) schools_fit(draws = draws, warmup = 7, thin = 3),
    function(draws) {
      noisy <- function(x) -sum(x^2) / 2 + 0.1 * runif(1)
      metropolis(noisy, c(0, 0), draws = draws, warmup = 200, seed = 1)
    }
  )) {
    longer <- short_run(run(1) |> extend(49) |> extend(cores = 1))
    expect_identical(run_parts(longer), run_parts(short_run(run(100))))
    expect_equal(longer$call$draws, 100)
  }
})

test_that("a saved fit goes on in a new process, whatever its globals are", {
  skip_if_not_installed("callr")
  skip_if_not_in_library()
  local_globals(
    y = structure(midge, class = "wings"), gamma = 2,
    score = in_global(function(y, m) UseMethod("score")),
    score.wings = in_global(function(y, m) sum(dnorm(unclass(y), m, 1, TRUE)))
  )
  f <- in_global(function(m) score(y, m) * gamma(gamma) + 0 * runif(1))
  file <- withr::local_tempfile()
  saveRDS(metropolis(f, 1, seed = 1), file)
  resumed <- callr::r(args = list(file), function(file) {
    list2env(envir = globalenv(), list(
      y = 0, gamma = 5, sum = function(...) 0, dnorm = function(...) 0
    ))
    as.array(ergodic::extend(readRDS(file), 100))
  })
  expect_identical(resumed, as.array(metropolis(f, 1, seed = 1, draws = 2600)))
})

test_that("a function that changes its variables leaves the old fit alone", {
  calls <- 0
  f <- function(x) {
    calls <<- calls + 1
    -x^2 / 2 + 1e-9 * sin(calls) + 0 * runif(1)
  }
  fit <- metropolis(f, 0, seed = 1)
  expect_gt(calls, 10000)
  expect_identical(extend(fit, 10)$notes, extend(fit, 10)$notes)
})

test_that("a density that has changed beyond the copy's reach is an error", {
  local_globals(centre1 = 0)
  centre <- in_global(\() get(paste0("centre", 1)))
  f <- function(x) -sum((x - centre())^2)
  fits <- list(
    metropolis(f, c(0, 0), seed = 1),
    metropolis(f, c(0, 0), engine = "r", keep = "x[1]", seed = 1),
    gibbs(list(x = \() rnorm(1, centre())), seed = 1)
  )
  for (fit in fits) expect_identical(nrow(extend(fit, 10)$draws), 2510L)
  local_globals(centre1 = 3)
  for (fit in fits) expect_error(extend(fit, 10), class = "ergodic_changed")
})

test_that("an interrupted run goes on from where it stopped", {
  left <- Inf
  f <- function(x) {
    left <<- left - 1
    if (left == 0) rlang::interrupt()
    -x^2 / 2
  }
  run <- function() metropolis(f, 0, seed = 1, warmup = 100, thin = 3)
  whole <- run()
  left <- 25000
  expect_warning(cut <- short_run(run()), class = "ergodic_interrupted")
  expect_true(cut$interrupted)
  rest <- extend(cut, 2500 - nrow(as.array(cut)))
  expect_false(rest$interrupted)
  expect_identical(run_parts(rest), run_parts(whole))
})

test_that("ess = runs until every variable has enough, or to the cap", {
  known <- list(sigma2 = prior_fixed(1))
  run <- function(draws) {
    short_run(gibbs_normal(midge, prior = known, draws = draws, seed = 1))
  }
  fit <- extend(run(2), ess = 5000)
  sizes <- unlist(summary(fit, "theta")[c("ess_bulk", "ess_tail")])
  expect_true(all(sizes >= 5000 & sizes < 10000))
  expect_identical(as.array(fit), as.array(run(nrow(as.array(fit)))))
  expect_identical(as.array(extend(fit, ess = 100)), as.array(fit))
  expect_warning(
    capped <- extend(fit, ess = 1e6, max_draws = 3000), "`theta` has",
    class = "ergodic_ess_cap"
  )
  expect_equal(nrow(as.array(capped)), 3000)
})

test_that("bad arguments and damaged fits are refused", {
  fit <- schools_fit()
  expect_refusal(extend(fit, 10, ess = 10), "not both")
  expect_refusal(extend(fit, 1e12), "`draws` must be")
  expect_refusal(extend(fit, ess = -1), "`ess` must be")
  expect_refusal(extend(fit, drws = 1), "Did you mean `draws`")
  expect_refusal(summary(replace(fit, "format", 99)), "newer version")
  damage <- list(
    \(x) replace(x, "draws", list(x$draws[1:5, , ])),
    \(x) replace(x, "draws", 1),
    \(x) replace(x, "chains", list(x$chains[1])),
    \(x) replace(x, "chains", list(lapply(x$chains, replace, "state", 1))),
    \(x) replace(x, "model", list(replace(x$model, "kernel", "none")))
  )
  for (harm in damage) expect_refusal(extend(harm(fit), 10), "is damaged")
})
