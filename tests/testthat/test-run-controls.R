run <- function(...) as.array(gibbs_normal(ergodic::midge, ...))

test_that("seeds repeat a run, and only a missing one uses R's generator", {
  withr::local_seed(1)
  first <- run()
  expect_false(identical(run(), first))
  set.seed(1)
  expect_identical(run(), first)

  before <- .Random.seed
  expect_identical(run(seed = 7), run(seed = 7))
  expect_false(identical(run(seed = 7), run(seed = 8)))
  fails <- function(x) if (runif(1) < 0.01) stop("no") else -x^2
  expect_refusal(metropolis(fails, 1, seed = 1), "failed")
  expect_identical(.Random.seed, before)
})

test_that("a seed does not start R's generator", {
  withr::local_seed(1)
  rm(".Random.seed", envir = globalenv())
  run(seed = 1)
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("the draws do not depend on cores, or on how many follow", {
  long <- run(draws = 1e5, chains = 4, cores = 2, seed = 1)
  expect_identical(run(draws = 1e5, chains = 4, cores = 1, seed = 1), long)
  short <- run(draws = 999, chains = 3, seed = 1)
  expect_identical(short, long[1:999, 1:3, ])
  expect_equal(anyDuplicated(c(long[, , "sigma2"])), 0)
})

test_that("warm-up and thinning pick a subset of the full run", {
  full <- run(warmup = 0, draws = 3007, seed = 1)
  thinned <- run(warmup = 7, thin = 3, draws = 1000, seed = 1)
  expect_identical(thinned, full[7 + 3 * (1:1000), , ])
})

test_that("many variables are stored as a few are", {
  wide <- function(...) {
    short_run(metropolis(
      \(x) -sum(x^2), rep(0, 40), proposal = proposal_normal(0.2), draws = 101,
      warmup = 5, thin = 2, seed = 1, ...
    ))
  }
  some <- c("x[2]", "x[40]")
  expect_identical(as.array(wide(keep = some)), as.array(wide(), some))
})

test_that("starts are used, by name, for all chains or for each", {
  first <- function(init) {
    short_run(run(init = init, warmup = 0, draws = 1, chains = 2, seed = 1))
  }
  expect_gt(min(first(list(sigma2 = 1e6))[, , "sigma2"]), 0.2)
  expect_gt(min(first(c(theta = 1e4))[, , "sigma2"]), 0.2)
  each <- first(list(c(sigma2 = 1e-8, theta = 0), list(sigma2 = 1e6)))
  expect_equal(each[[1, 1, "theta"]], mean(midge), tolerance = 1e-3)
  expect_gt(each[1, 2, "sigma2"], 1)
  expect_refusal(run(init = list(1, 2, 3)), "3 starts for 4 chains")
  expect_refusal(run(init = c(thetta = 1)), "Did you mean `theta`")
  expect_refusal(run(init = c(sigma2 = -1)), "`init` must be positive")
})

test_that("bad controls are refused by name, with the user's call", {
  for (arg in c("draws", "warmup", "thin", "chains", "seed", "cores")) {
    for (bad in list(NA, Inf, 1.5, "2", 1:2, list(1), 1e300)) {
      expect_refusal(do.call(run, rlang::set_names(list(bad), arg)), arg)
    }
  }
  expect_refusal(run(draws = 1e12), "`draws` must be")
  expect_refusal(run(draw = 10), "Did you mean `draws`")
  expect_refusal(run(keep = "tau"), "no `keep` choice `tau`")
  error <- tryCatch(gibbs_normal(midge, chains = 0), error = identity)
  expect_equal(conditionCall(error), quote(gibbs_normal(midge, chains = 0)))
})

test_that("a run that would not fit in memory is refused", {
  expect_refusal(
    metropolis(\(x) -sum(x^2), rep(0, 1000), draws = 5e8), "GB.*`keep`"
  )
})

test_that("damaged states and inputs are errors, not crashes", {
  fit <- gibbs_normal(midge, seed = 1)
  again <- function(model = fit$model, chain = fit$chains[[1]]) {
    run_threads(model, list(chain), fit$controls, last = 4000)
  }
  damage <- function(x, ...) utils::modifyList(x, list(...))
  expect_error(again(chain = damage(fit$chains[[1]], state = 1)), "damaged")
  expect_error(again(chain = damage(fit$chains[[1]], stream = raw(32))), "dama")
  expect_error(again(damage(fit$model, inputs = list(n = "a"))), "damaged")
  expect_error(again(damage(fit$model, kernel = "none")), "damaged")
})

test_that("a threaded fit, then forked ones, do not hang", {
  skip_on_os("windows")
  threaded <- run(draws = 1e5, seed = 1)
  forked <- parallel::mclapply(1:2, \(i) run(draws = 1e5, seed = 1))
  expect_identical(forked, list(threaded, threaded))
})

test_that("a long run shows progress, and an interrupt ends it cleanly", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$call(function() {
    shown <- 0
    press_once <- function(progress) {
      is_bar <- grepl("sampling.*left", conditionMessage(progress))
      if (is_bar && shown == 0) tools::pskill(Sys.getpid(), tools::SIGINT)
      shown <<- shown + is_bar
      # R looks for an interrupt in here, while the bar is half drawn.
      for (i in 1:1e5) i
    }
    cut <- withCallingHandlers(
      suppressWarnings(ergodic::gibbs_normal(1:9, draws = 1e5, thin = 1e5)),
      message = press_once
    )
    list(cut = cut, shown = shown, after = ergodic::gibbs_normal(1:9))
  })
  expect_equal(session$poll_process(60000), "ready")
  fits <- session$read()$result
  expect_true(fits$cut$interrupted)
  expect_equal(fits$shown, 1)
  expect_false(anyNA(summary(fits$cut)$mean))
  expect_equal(dim(as.array(fits$after)), c(2500, 4, 3))
})
