samplers <- source(test_path("fixtures", "samplers.R"))$value
run_parts <- function(fit) fit[c("draws", "notes", "chains")]

test_that("every sampler saves its fit, and the same call returns it", {
  for (name in names(samplers)) {
    file <- withr::local_tempfile()
    run <- function(...) {
      suppressWarnings(samplers[[name]](draws = 20, quiet = TRUE, ...))
    }
    fit <- run(checkpoint = file)
    expect_identical(summary(readRDS(file)), summary(fit))
    expect_identical(run_parts(run(seed = fit$controls$seed)), run_parts(fit))
    expect_identical(run_parts(run(checkpoint = file)), run_parts(fit))
  }
})

test_that("any other file is an error, and is left alone", {
  file <- withr::local_tempfile()
  refuses <- function(code) {
    before <- tools::md5sum(file)
    expect_error(code, class = "ergodic_checkpoint")
    expect_identical(tools::md5sum(file), before)
  }
  y <- midge
  run <- function(f = \(m) -sum((y - m)^2), init = 0, seed = 1, ...) {
    metropolis(f, init, seed = seed, checkpoint = file, ...)
  }
  fit <- run()
  expect_message(run(cores = 1), "Resuming")
  refuses(run(init = 1))
  refuses(run(seed = 2))
  refuses(run(draws = 3000))
  refuses(run(lower = -9))
  refuses(run(\(m) -sum((y - m)^4)))
  refuses(extend(fit, checkpoint = file))
  y[1] <- 2
  refuses(run())
  for (other in list(letters, gibbs_normal(midge))) {
    saveRDS(other, file)
    refuses(run())
  }
  writeLines("notes", file)
  refuses(run())
  expect_refusal(
    gibbs_normal(midge, checkpoint = file.path(file, "a")), "not a folder"
  )
})

test_that("a run and its extension resume after an error", {
  calls <- 0
  f <- function(x) {
    calls <<- calls + 1
    if (calls %in% c(15000, 25000) && Sys.getenv("FAIL") == "1") stop("no")
    -x^2
  }
  files <- c(withr::local_tempfile(), withr::local_tempfile())
  run <- \(...) metropolis(f, 0, seed = 1, quiet = TRUE, ...)
  withr::local_envvar(FAIL = "1")
  expect_error(run(checkpoint = files[1]), "no")
  fit <- run(checkpoint = files[1])
  expect_lt(calls, 21000)
  expect_error(extend(fit, checkpoint = files[2]), "no")
  expect_gt(nrow(readRDS(files[2])$draws), 3000)
  withr::local_envvar(FAIL = "0")
  longer <- extend(fit, checkpoint = files[2])
  expect_identical(run_parts(longer), run_parts(run(draws = 5000)))
})

test_that("a function's own argument named checkpoint is its data", {
  fit <- metropolis(\(x, checkpoint) -(x - checkpoint)^2, 0, checkpoint = 3)
  expect_posterior(fit, "x", 3)
  fit <- gibbs(list(x = \(checkpoint) rnorm(1, checkpoint)), checkpoint = 3)
  expect_posterior(fit, "x", 3)
})

test_that("a process that is killed resumes, in the warm-up or after it", {
  skip_if_not_installed("callr")
  skip_if_not_in_library()
  folder <- withr::local_tempdir()
  file <- file.path(folder, "run.rds")
  run <- function(file, pause) {
    Sys.setenv(PAUSE = pause)
    f <- function(x) {
      Sys.sleep(as.numeric(Sys.getenv("PAUSE")))
      -sum(x^2)
    }
    suppressWarnings(ergodic::nuts(
      f, c(1, 1), gradient = \(x) -2 * x, warmup = 600, draws = 2000,
      chains = 1, seed = 1, quiet = TRUE, checkpoint = file
    ))
  }
  withr::local_envvar(PAUSE = "0")
  kill_when <- function(pause, is_time) {
    process <- callr::r_bg(run, list(file, pause))
    while (process$is_alive() && !is_time()) Sys.sleep(0.02)
    expect_true(process$kill())
  }
  kill_when(0.004, \() file.exists(file))
  expect_refusal(summary(readRDS(file)), "no draws yet")
  kill_when(0.0005, \() !is.null(readRDS(file)$draws))
  expect_true(readRDS(file)$interrupted)
  expect_identical(run_parts(run(file, 0)), run_parts(run(NULL, 0)))
  expect_identical(dir(folder, all.files = TRUE, no.. = TRUE), "run.rds")
})
