normal <- function(x) -sum(x^2) / 2

test_that("variables take the names of init, or of f's first argument", {
  names_of <- function(...) summary(metropolis(..., seed = 1))$variable
  expect_equal(names_of(\(rate) -rate^2, 0), "rate")
  expect_equal(names_of(\(theta) -sum(theta^2), 0:1), c("theta[1]", "theta[2]"))
  expect_equal(names_of(normal, list(a = 1, b = 1:2)), c("a", "b[1]", "b[2]"))
  named <- function(p) -p[["a"]]^2 - p[["b"]]^2
  expect_equal(names_of(named, init = c(b = 0, a = 0)), c("b", "a"))
})

test_that("data reach f by their exact names", {
  f <- function(x, i, c, d) -(x - i - c - d)^2 / 2
  fit <- metropolis(f, 0, i = 1, c = 2, d = 4, seed = 1)
  expect_posterior(fit, "x", 7)
  expect_refusal(metropolis(normal, 0, draw = 10), "Did you mean `draws`")
  expect_refusal(metropolis(normal, 0, 1), "unnamed")
  expect_refusal(metropolis(normal, 0, x = 1), "first argument")
  expect_refusal(metropolis(dnorm, 0, log = TRUE), "for `f` or for the sampler")
  expect_refusal(metropolis(normal), "`init` is needed")
  expect_refusal(metropolis("dnorm", 0), "`f` must be a function")
})

test_that("a function may keep the vectors that it is given", {
  kept <- list()
  keeper <- function(x) {
    kept[[length(kept) + 1]] <<- x
    -x^2
  }
  fit <- short_run(metropolis(keeper, 0, draws = 50, warmup = 0, chains = 1))
  expect_true(all(as.array(fit) %in% unlist(kept)))
})

test_that("starts are used as given and match by name", {
  still <- proposal_normal(1e-9)
  first <- function(init, ...) {
    fit <- metropolis(normal, init, warmup = 0, draws = 1, chains = 2, ...)
    unname(as.matrix(fit))
  }
  starts <- list(c(a = 1, b = 2), c(b = 3, a = 4))
  expect_equal(short_run(first(starts, proposal = still)), rbind(1:2, 4:3))
  expect_equal(short_run(first(5, proposal = still)), rbind(5, 5))
  expect_refusal(first(list(1, 2, 3)), "3 starts for 2 chains")
  expect_refusal(first(list(c(a = 1), c(z = 1))), "no `init` variable `z`")
  expect_refusal(first(c(a = 1), lower = c(z = 0)), "`lower`.*`z`")
  expect_refusal(first(-1, lower = 0), "between `lower` and `upper`")
  expect_refusal(first(1, lower = 2, upper = 0), "must be below")
})

test_that("dispersed starts avoid errors, NaN and plateaus", {
  withr::local_seed(1)
  for (outside in list(\() stop("no"), \() NaN, \() -1e10, \() -20)) {
    f <- function(x) if (any(x <= 0)) outside() else -sum(x)
    density <- as_density(f, list(), c(1, 1))
    model <- metropolis_model(density, NULL, proposal_adaptive(), "metropolis")
    starts <- replicate(20, disperse(model, c(1, 1)))
    expect_gt(min(starts), 0)
    expect_gt(min(apply(starts, 1, sd)), 0.3)
  }
})

test_that("NaN is rejected, counted and warned of once", {
  f <- function(x) log(x) - x
  warnings <- capture_warnings(fit <- metropolis(f, 1, draws = 1e4, seed = 1))
  expect_length(warnings, 1)
  expect_match(warnings, "NaN.* at [0-9,]+\\s+proposed")
  expect_posterior(fit, "x", 2)
  expect_refusal(metropolis(f, -1), "NaN at the start, x = -1")
})

test_that("a singular matrix is a rejection", {
  for (factor in list(chol, \(m) solve(m * (m > 0)))) {
    f <- function(x) 0 * sum(factor(matrix(x))) - x
    expect_warning(
      fit <- metropolis(f, 1, engine = "r", seed = 1, quiet = TRUE), "singular"
    )
    expect_posterior(fit, "x", 1)
  }
})

test_that("other failures stop the run and show the parameters", {
  beyond_two <- function(value) {
    metropolis(\(x) if (x > 2) value() else -x^2 / 2, c(x = 0), seed = 1)
  }
  expect_refusal(beyond_two(\() stop("{boom}")), "at x = \\d.*\\{boom\\}")
  error <- tryCatch(beyond_two(\() stop("boom")), error = identity)
  expect_equal(conditionCall(error)[[1]], quote(metropolis))
  expect_refusal(beyond_two(\() Inf), "is `Inf` at x = \\d")
  expect_refusal(beyond_two(\() NULL), "one number.*NULL")
  expect_refusal(beyond_two(\() 1:2), "one number.*length 2")
  expect_refusal(beyond_two(\() "a"), "one number")
  expect_refusal(metropolis(\(x) -x^2, 1, log = FALSE), "negative")
})

test_that("a function's own warning is passed on once", {
  f <- function(x) {
    warning("mine")
    -x^2
  }
  expect_equal(capture_warnings(metropolis(f, 0, seed = 1)), "mine")
})

test_that("a plain density or a wrong sign is caught", {
  expect_refusal(metropolis(dnorm, 0), "plain density.*log = FALSE")
  expect_refusal(metropolis(\(x) x^2 / 2, 1), "never negative.*sign")
  expect_warning(
    metropolis(\(x) dbeta(x, 2, 6), 0.5, lower = 0, upper = 1, seed = 1),
    "log = FALSE"
  )
  expect_silent(metropolis(\(x) dnorm(x, 0, 1e-5, log = TRUE), 0, seed = 1))
  expect_silent(metropolis(\(x) 900 + dt(x, 4, log = TRUE), 0, seed = 1))
  expect_silent(metropolis(\(x) 1e5 - x^2, 0, seed = 1))
  expect_silent(metropolis(\(x) 0, 0.5, lower = 0, upper = 1, seed = 1))
})
