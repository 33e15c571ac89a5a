chain <- function(f, ..., draws = 10000) {
  metropolis(f, ..., draws = draws, seed = 1, quiet = TRUE)
}
normal <- function(x) -sum(x^2) / 2

test_that("Beta(2, 6) from 0.99, plain, by Barker's rule, matches qbeta", {
  fit <- expect_silent(chain(
    \(x) dbeta(x, 2, 6), 0.99, log = FALSE, acceptance = "barker",
    proposal = proposal_uniform(min = 0, max = 1)
  ))
  expect_quantiles(draws_of(fit, "x"), \(p) qbeta(p, 2, 6))
  grid <- dbeta(ppoints(1000), 2, 6)
  rate <- mean(outer(grid, grid, \(x, y) x * y / (x + y)))
  expect_equal(mean(acceptance_rate(fit)), rate, tolerance = 0.03)
})

test_that("a normal walk accepts at the exact rate, counting every iteration", {
  fit <- chain(normal, 0, proposal = proposal_normal(3), thin = 4)
  expect_equal(
    acceptance_rate(fit), rep(2 / pi * atan(2 / 3), 4), tolerance = 0.03
  )
  fit <- chain(normal, 0, proposal = proposal_uniform(half_width = 3))
  expect_posterior(fit, "x", 0, 1)
  expect_equal(max(abs(diff(draws_of(fit, "x")))), 3, tolerance = 0.01)
})

test_that("a given covariance shapes the steps, matched by name", {
  covariance <- matrix(c(9, 2.4, 2.4, 1), 2, dimnames = list(NULL, c("b", "a")))
  fit <- short_run(chain(
    \(x) -1e-12 * sum(x^2), c(a = 0, b = 0), chains = 1, draws = 50000,
    proposal = proposal_normal(covariance = covariance)
  ))
  steps <- diff(as.matrix(fit))
  expect_mean(steps[, "b"]^2, 9)
  expect_mean(steps[, "a"] * steps[, "b"], 2.4)
})

test_that("bounds of every kind carry their Jacobian", {
  f <- function(p) {
    dgamma(p[["a"]] - 1, 3, log = TRUE) + dgamma(2 - p[["b"]], 4, log = TRUE) +
      dbeta((p[["c"]] + 3) / 10, 0.7, 2, log = TRUE)
  }
  for (rule in c("metropolis", "barker")) {
    fit <- chain(
      f, list(a = 2, b = 0, c = 0), lower = c(c = -3, a = 1),
      upper = c(Inf, 2, 7), acceptance = rule
    )
    expect_posterior(fit, "a", 4, sqrt(3))
    expect_posterior(fit, "b", -2, 2)
    expect_quantiles(draws_of(fit, "c"), \(p) 10 * qbeta(p, 0.7, 2) - 3)
  }
  some <- as.matrix(fit)[1:200, ]
  expect_equal(fit$notes[1:200, 1, "log_density"], apply(some, 1, f))
})

test_that("a proposal beyond a bound is rejected, not drawn again", {
  fit <- chain(\(x) -x, 0, lower = 0, proposal = proposal_normal(1))
  expect_posterior(fit, "x", 1)
})

test_that("the adaptive proposal is exact on correlated and heavy targets", {
  covariance <- matrix(c(1, 2.94, 2.94, 9), 2)
  fit <- chain(\(x, p) -sum(x * p %*% x) / 2, c(5, 5), p = solve(covariance))
  expect_posterior(fit, "x[2]", 0, 3)
  expect_mean(draws_of(fit, "x[1]") * draws_of(fit, "x[2]"), 2.94)
  expect_gt(min(summary(fit)$ess_bulk), 20000)
  fit <- chain(\(x) dcauchy(x, log = TRUE), 0, draws = 25000)
  expect_quantiles(draws_of(fit, "x"), qcauchy)
})

test_that("defaults converge across scales of 1e8, and from far away", {
  scale <- c(1e-4, 1, 1e4)
  targets <- list(
    \(x) -sum((x / scale)^2) / 2, \(x) sum(dt(x / scale - 3, 5, log = TRUE)),
    \(x) -sum((x - 1e6)^2), \(x) -sum(abs(x - 1e6))
  )
  for (f in targets) expect_silent(fit <- chain(f, c(1, 1, 1), draws = 2500))
  expect_posterior(fit, "x[1]", 1e6, sqrt(2))
  for (lower in c(-1e6, -1e300, -Inf)) {
    upper <- min(-lower, 1e300)
    fit <- chain(\(x) -(x * 1e9)^2 / 2, 1, lower = lower, upper = upper)
    expect_posterior(fit, "x", 0, 1e-9)
  }
})

test_that("custom proposals reach discrete states, with Hastings's ratio", {
  up <- proposal_custom(
    \(from) from + if (runif(1) < 0.7) 1 else -1,
    \(to, from) log(if (to > from) 0.7 else 0.3)
  )
  fit <- chain(\(k) dpois(k, 3, log = TRUE), 0, lower = 0, proposal = up)
  expect_posterior(fit, "k", 3, sqrt(3))
  any_state <- proposal_custom(\(from) sample(3, 1))
  fit <- chain(\(i) c(2, 3, 5)[i], 1, log = FALSE, proposal = any_state)
  expect_mean(draws_of(fit, "i") == 3, 0.5)

  wrong <- proposal_custom(\(from) 1:2)
  expect_refusal(chain(normal, 0, proposal = wrong), "must return 1 number")
  broken <- proposal_custom(\(from) stop("broken"))
  expect_refusal(chain(normal, 0, proposal = broken), "proposal.*broken")
})

test_that("a density that uses R's generator has a state for each chain", {
  seen <- numeric()
  noisy <- function(x) {
    seen[length(seen) + 1] <<- runif(1)
    -x^2 / 2
  }
  fit <- chain(noisy, 0, draws = 2500)
  expect_posterior(fit, "x", 0, 1)
  expect_gt(length(unique(seen)), length(seen) - 3)
  jitter <- proposal_custom(\(from) from + rnorm(1, sd = 2))
  two <- chain(normal, 0, proposal = jitter, chains = 2, draws = 4000)
  three <- chain(normal, 0, proposal = jitter, chains = 3, draws = 5000)
  expect_identical(draws_of(two, "x"), draws_of(three, "x")[1:4000, 1:2])
})

test_that("an independent proposal that cuts off the target is an error", {
  gamma <- function(x) dgamma(x, 3, log = TRUE)
  narrow <- proposal_uniform(min = 0, max = 3)
  expect_refusal(chain(gamma, 1, proposal = narrow), "cuts off")
  expect_refusal(chain(gamma, 5, proposal = narrow), "cuts off")
  fit <- chain(gamma, 1, proposal = narrow, upper = 3)
  expect_posterior(fit, "x", 3 * pgamma(3, 4) / pgamma(3, 3))
  expect_refusal(proposal_uniform(0, 1), "by name")
})

test_that("several heavy tails, or undeclared walls, converge by default", {
  heavy <- function(x) sum(dcauchy(x, 1:3, c(0.1, 1, 10), log = TRUE))
  walled <- function(x) sum(dexp(x, 1:5, log = TRUE))
  least <- function(f, init) {
    median(vapply(1:5, FUN.VALUE = 0, function(seed) {
      fit <- suppressWarnings(metropolis(f, init, seed = seed))
      min(summary(fit)$ess_bulk)
    }))
  }
  expect_gt(least(heavy, numeric(3)), 1000)
  expect_gt(least(walled, rep(1, 5)), 450)
})

test_that("moves of one parameter keep a walled target exact", {
  # Joint moves mostly hit a wall here, so the others do the work.
  f <- function(x) sum(dexp(x - c(0, x[-6]) / 5, log = TRUE))
  fit <- metropolis(f, rep(1, 6), draws = 1e5, seed = 1, quiet = TRUE) |>
    transform(steps = sum(x) - sum(x[1:5]) / 5)
  expect_posterior(fit, "steps", 6, sqrt(6))
})

test_that("sizes past the limits are refused", {
  f <- function(x) -sum(x^2)
  box <- proposal_uniform(min = -9, max = 9)
  expect_refusal(metropolis(f, numeric(1001)), "up to 1,000")
  expect_refusal(metropolis(f, numeric(101), proposal = box), "up to 100")
  expect_refusal(nuts(f, numeric(1e5 + 1)), "over 100,000")
  expect_refusal(proposal_normal(covariance = diag(1001)), "over 1,000")
  expect_refusal(check_chain_memory(1e12, 1000), "fewer `chains`")
  expect_refusal(metropolis(\(x, .x) -x^2, 0, .x = 1), "can't be named")
})

test_that("a proposal's density is read in the order that its names say", {
  run <- function(names) {
    log_density <- eval(str2lang(sprintf(
      "function(%1$s, %2$s) dlnorm(%2$s, log(%1$s), log = TRUE)",
      names[1], names[2]
    )))
    metropolis(
      \(x) dgamma(x, 3, log = TRUE), 1, lower = 0, seed = 1,
      proposal = proposal_custom(\(x) x * exp(rnorm(1)), log_density)
    )
  }
  for (names in list(c("curr", "prop"), c("x_old", "y"), c("theta", "to"))) {
    expect_posterior(run(names), "x", 3)
  }
  expect_false(takes_from_first(\(x, proposal_mean) 0))
})

test_that("right custom draws give their targets", {
  run <- function(draw, f = \(x) dgamma(x, 3, log = TRUE), init = 1, ...) {
    metropolis(f, init, proposal = proposal_custom(draw), seed = 1, ...)
  }
  expect_posterior(run(\(x) runif(1, 0, 25), draws = 5000), "x", 3)
  expect_posterior(
    run(\(x) runif(1), \(x) x^2 * (1 - x)^4, 0.5, log = FALSE), "x", 3 / 8
  )
  flat <- \(x) dbeta(x, 1, 1, log = TRUE) - x
  expect_posterior(run(\(x) runif(1), flat, 0.5), "x", 1 - 1 / (exp(1) - 1))

  two <- \(p) -(p["a"]^2 + (p["b"] - 1)^2) / 2
  start <- c(a = 0, b = 0)
  swapped <- \(x) c(b = x["b"] + rnorm(1, 0, 2), a = x["a"] + rnorm(1, 0, 2))
  expect_posterior(run(swapped, two, start), "b", 1, 1)
  misnamed <- matrix(c(4, 0, 0, 1), 2, dimnames = rep(list(c("b", "A")), 2))
  expect_refusal(
    metropolis(two, start, proposal = proposal_normal(covariance = misnamed)),
    "but not `a`"
  )
})
