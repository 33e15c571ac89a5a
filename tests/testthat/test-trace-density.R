test_that("the sample densities translate, with R's values and gradients", {
  for (package in c("MASS", "boot", "nlme", "mvtnorm", "splines")) {
    skip_if_not_installed(package)
  }
  withr::local_preserve_seed()
  cases <- c(
    source(test_path("fixtures", "densities.R"))$value,
    source(test_path("fixtures", "more-densities.R"))$value
  )
  for (case in cases) {
    near <- function(sd) case$init + rnorm(length(case$init), sd = sd)
    expect_translates(
      case$log_density, near(0.001), case$init, near(0.1), near(0.5),
      args = case$args
    )
  }
})

test_that("a plain density is logged, and must not be negative", {
  program <- translate_density(function(x) 1 - x^2, list(), 0, log = FALSE)
  expect_equal(evaluate_program(program, 0.5), log(0.75))
  expect_identical(evaluate_program(program, 1), -Inf)
  expect_identical(evaluate_program(program, NaN), NaN)
  expect_null(evaluate_program(program, 2))
})

test_that("a program is plain data that holds its own copy of the data", {
  y <- c(1, 2, 4)
  f <- function(x) -sum((y - x)^2)
  program <- unserialize(serialize(translate_density(f, list(), 0), NULL))
  y <- c(0, 0, 0)
  expect_true(all(vapply(program, is.numeric, NA)))
  expect_equal(evaluate_program(program, 1), -10)
  expect_equal(evaluate_program(translate_density(f, list(), 0), 1), -3)
})

test_that("a constant density has a gradient of zero", {
  expect_translates(function(x) 2, c(1, 2))
  expect_translates(function(x) x[2], c(1, 2))
})

test_that("side effects are refused, and never happen", {
  withr::local_seed(1)
  seed <- .Random.seed
  calls <- 0
  store <- new.env()
  makeActiveBinding("live", function() calls <<- calls + 1, environment())
  expect_untranslated(function(x) x[1] + rnorm(1), "random")
  expect_untranslated(function(x) x[1] + rchisq(1, 2), "no translation")
  expect_untranslated(function(x) sum(sapply(1:9, runif)), "random")
  expect_untranslated(function(x) sum(model.matrix(~ runif(3))), "formula")
  expect_untranslated(function(x) if (x[1] > 9) calls <<- 1 else 0, "outside")
  expect_untranslated(function(x) store$calls <- 1, "environment")
  expect_untranslated(function(x) assign("a", 1, store), "environment")
  expect_untranslated(function(x) x[1] * live, "active binding")
  expect_silent(expect_untranslated(function(x) print(x[1]), "side effect"))
  expect_identical(c(calls, length(store)), c(0, 0))
  expect_identical(.Random.seed, seed)
})

test_that("a refusal shows the user's own expression", {
  f <- function(x) 1 + integrate(dnorm, -Inf, x[1])$value
  refusal <- expect_untranslated(f, "no translation")
  expect_identical(refusal$expression, "integrate(dnorm, -Inf, x[1])")
  f <- function(x) sum(qt(exp(x), 3))
  refusal <- expect_untranslated(f, "no translation")
  expect_identical(refusal$expression, "qt(exp(x), 3)")
  expect_untranslated(function(x) x, "one number")
  expect_untranslated(function(x) if (x[1] > 0) 1, "one number")
  expect_untranslated(function(x) dt(x[1], 3, ncp = 1), "ncp")
  expect_untranslated(function(x) sum(x %*% diag(3)), "non-conformable")
  expect_untranslated(function(x) sum(dnorm(cars$typo, x[1])), "error in R")
  expect_untranslated(function(x) sum(x[x > 0] * 1:2), "length depends")
  expect_untranslated(function(x) sum(as.vector(x, "integer")), "type")
  expect_untranslated(function(x) {
    while (x[1] > 1) x <- x / 2
    x[1]
  }, "loop whose length")
  expect_untranslated(function(x) {
    value <- if (x[1] > 0) c(a = 1) else c(b = 2)
    value["a"]
  }, "names")
})

test_that("methods that can't be followed are refused", {
  money <- structure(2, class = "money")
  f <- function(x) x[1] * (money + 1)
  assign("+.money", function(a, b) runif(1))
  expect_untranslated(f, "S3 method")
  expect_untranslated(function(x) x[1] * factor(2), "class factor")
  assign("rev.numeric", function(x) x)
  expect_untranslated(function(x) rev(x)[1], "S3 method")
  # A variable whose name looks like a method is no method.
  assign("t.matrix", diag(2))
  expect_translates(function(x) sum(t(x)), 1:2)
})

test_that("budgets stop what is too deep, too long or too large", {
  deep <- function(x) if (x[1] < 1) 0 else deep(x / 2)
  expect_untranslated(deep, "nested too deeply")
  wide <- function(x, n = 8) {
    if (n == 0) x else if (x > 0) wide(x - 1, n - 1) else wide(x + 1, n - 1)
  }
  expect_untranslated(wide, "recursions", init = 1)
  expect_translates(wide, 0.3, -2.5, args = list(n = 4))
  expect_untranslated(function(x) sum(x[1] * 1:2e8), "a vector of more than")
  expect_untranslated(function(x) outer(x * 1:3e4, 1:3e4), "vector of more")
  expect_untranslated(function(x) for (i in 1:1e9) x <- x + 1, "iterations")
  expect_untranslated(function(x) {
    parts <- list()
    for (i in 1:1e5) parts[[i]] <- x
    parts[[1]][1]
  }, "too long to unroll")
  long <- function(x) NULL
  body(long) <- Reduce(function(a, b) call("+", a, b), 1:6000, quote(x[1]))
  expect_untranslated(long, "nested too deeply")
})

test_that("damaged programs are turned away or run to their end", {
  withr::local_seed(1)
  f <- function(x) {
    if (x[1] < -5) stop("reached")
    y <- solve(diag(3) + x %o% x, x)[c(1, 2, 3, 3, 2, 1)]
    sum(dnorm(rowsum(y, rep(1:2, 3))[c(1, 2, 1, 2, 1)], log = TRUE))
  }
  program <- translate_density(f, list(), 1:3)
  ran <- replicate(2000, runs_damaged(damage_program(program), 1:3))
  expect_true(any(ran) && !all(ran))
  expect_error(evaluate_program(program, 1:2), "number of parameters")
})

test_that("weighted sums keep their digits on data far from zero", {
  set.seed(1)
  x <- 1e8 + rnorm(2000)
  k <- rpois(2000, 2)
  g <- rep(1:4, 500)
  for (f in c(
    \(p) sum(k * (0.3 * (x - p[1]))), \(p) sum(k * (0.3 * (x - p[g])))
  )) {
    fast <- compile_density(f, init = numeric(4))
    expect_equal(fast(1e8 - 1:4), f(1e8 - 1:4), tolerance = 3e-8)
  }
})

test_that("slopes stay right as a density nears its limit", {
  set.seed(1)
  k <- rpois(100, 4)
  y <- rnorm(100)
  limits <- list(
    list(
      f = \(p) sum(dnbinom(k, mu = p[1], size = exp(p[2]), log = TRUE)),
      slope = sum(k / 3 - 1)
    ),
    list(f = \(p) sum(dt(y - p[1], exp(p[2]), log = TRUE)), slope = sum(y - 3))
  )
  for (limit in limits) {
    fast <- compile_density(limit$f, init = c(0, 0))
    points <- lapply(seq(17, 40, 0.25), \(log_shape) c(3, log_shape))
    expect_lt(max(abs(sapply(points, \(p) fast(p) - limit$f(p)))), 1e-7)
    slopes <- sapply(points, \(p) attr(fast(p, gradient = TRUE), "gradient"))
    expect_lt(max(abs(slopes - c(limit$slope, 0))), 2e-3)
  }
})
