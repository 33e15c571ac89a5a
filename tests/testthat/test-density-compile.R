f <- function(theta, y) sum(dnorm(y, theta["mean"], theta["sd"], log = TRUE))
y <- c(1.5, 2.5, 4, 7)
start <- c(mean = 1, sd = 2)

test_that("a compiled density gives values and named gradients", {
  fast <- compile_density(f, y = y, init = start)
  expect_equal(fast(start), f(start, y))
  expect_equal(fast(c(1L, 2L)), f(start, y))
  expect_equal(fast(rev(start)), f(start, y))
  expect_equal(
    attr(fast(start, gradient = TRUE), "gradient"),
    c(mean = sum(y - 1) / 4, sd = sum((y - 1)^2) / 8 - 2)
  )
  expect_equal(compile_density(function(x) -x^2, 0)(3), -9)
})

test_that("a compiled density works in optim()", {
  fast <- compile_density(f, y = y, init = start)
  slope <- function(x) attr(fast(x, gradient = TRUE), "gradient")
  maximise <- list(fnscale = -1)
  best <- optim(start, fast, slope, method = "BFGS", control = maximise)
  expected <- c(mean = mean(y), sd = sqrt(mean((y - mean(y))^2)))
  expect_equal(best$par, expected, tolerance = 1e-4)
})

test_that("a stop() that is reached raises the user's error", {
  fast <- compile_density(function(x) if (x < 0) stop("too low") else x, 1)
  expect_equal(fast(2), 2)
  expect_error(fast(-1), "too low")
})

test_that("R gives the value where the program leaves it to R", {
  fast <- compile_density(function(x) sum(y[round(x)]), 1)
  expect_equal(c(fast(2), fast(-2)), c(2.5, 12.5))
  fast <- compile_density(function(x) sum(y[round(x)]), c(1, 1))
  expect_equal(c(fast(c(2, 3)), fast(c(2, 0))), c(6.5, 2.5))
  g <- function(x) sum(pnbinom(1:2, size = 2, mu = x))
  expect_equal(compile_density(g, c(1, 1))(c(1, 0)), g(c(1, 0)))
})

test_that("what can't be translated is an error that shows why", {
  expect_error(
    compile_density(function(x) x + runif(1), init = 0),
    "runif[(]1[)].*random numbers",
    class = "ergodic_refusal"
  )
})

test_that("a saved density works, but only in the version that made it", {
  fast <- compile_density(f, y = y, init = start)
  fast <- unserialize(serialize(fast, NULL))
  expect_equal(fast(start), f(start, y))
  environment(fast)$version <- "0.0.1"
  expect_error(fast(start), "Compile it again", class = "ergodic_error")
})

test_that("bad arguments are named", {
  fast <- compile_density(f, y = y, init = start)
  for (x in list(NULL, "a", 1, factor(1:2), list(1, 2), c(mean = 1, s = 2))) {
    expect_error(fast(x), "`x`", class = "ergodic_error")
  }
  expect_error(fast(), "`x`", class = "ergodic_error")
  expect_error(fast(start, NA), "`gradient`", class = "ergodic_error")
  expect_error(compile_density(1, init = 0), "`f`", class = "ergodic_error")
  expect_error(compile_density(f, y = y), "`init`", class = "ergodic_error")
  expect_error(compile_density(f, 1, z = y), "`z`", class = "ergodic_error")
})
