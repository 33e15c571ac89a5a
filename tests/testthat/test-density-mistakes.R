test_that("an improper density is an error, not a converged fit", {
  unused <- function(p) dnorm(p[1], log = TRUE)
  expect_refusal(metropolis(unused, c(0, 0), seed = 1), "`p\\[2\\]` ran off")
  no_prior <- function(s) dnorm(3, 0, s, log = TRUE)
  expect_refusal(metropolis(no_prior, 1, lower = 0, seed = 1), "improper")
})

test_that("mass that rounds onto a bound is warned of", {
  u_shaped <- function(shape) {
    f <- function(p) dbeta(p, shape, shape, log = TRUE)
    metropolis(f, 0.5, lower = 0, upper = 1, seed = 1)
  }
  expect_warning(u_shaped(0.05), class = "ergodic_at_bound")
  expect_silent(u_shaped(0.5))
})

test_that("a discrete parameter needs a custom proposal", {
  f <- function(p) dnorm(p[1], log = TRUE) + dpois(p[2], 3, log = TRUE)
  expect_refusal(metropolis(f, c(0, 2)), "`p\\[2\\]` has density only at whole")
  expect_refusal(nuts(f, c(0, 2), quiet = TRUE), "proposal_custom")
})

test_that("a plain density is caught behind walls and under custom proposals", {
  walled <- function(p) if (p < 0 || p > 1) -Inf else dbeta(p, 2, 6)
  expect_warning(metropolis(walled, 0.5, seed = 1), "log = FALSE")
  anywhere <- proposal_custom(\(from) runif(1))
  expect_warning(metropolis(walled, 0.3, proposal = anywhere), "log = FALSE")
  state <- proposal_custom(\(from) sample(3, 1))
  expect_warning(
    metropolis(\(i) (1:3)[i] / 6, 1, proposal = state), "log = FALSE"
  )
})

test_that("a narrow independent proposal is caught on a correlated target", {
  ridge <- function(x) -(sum(x^2) - 1.98 * prod(x)) / (2 * (1 - 0.99^2))
  box <- proposal_uniform(min = -1, max = 1)
  expect_refusal(metropolis(ridge, c(0, 0), proposal = box, seed = 1), "cuts")
})

test_that("a custom proposal's density is read by name, and checked", {
  gamma <- function(draw, log_density) {
    metropolis(
      \(x) dgamma(x, 3, log = TRUE), 1.5, seed = 1,
      proposal = proposal_custom(draw, log_density)
    )
  }
  fit <- gamma(
    \(x) rlnorm(1, log(x)), \(from, to) dlnorm(to, log(from), log = TRUE)
  )
  expect_posterior(fit, "x", 3)
  fit <- gamma(\(x) rexp(1, 0.3), \(to, from) dexp(to, 0.3, log = TRUE))
  expect_posterior(fit, "x", 3)
  expect_refusal(gamma(\(x) rexp(1), \(to, from) dexp(to)), "plain density")
  expect_refusal(
    gamma(\(x) runif(1, 0, 3), \(to, from) dunif(to, 0, 3, log = TRUE)), "cuts"
  )
})

test_that("misread parameters get their own advice", {
  apart <- function(mu, s = 1) -mu^2 / s
  expect_refusal(metropolis(apart, c(mu = 1, s = 1)), "as one vector")
  expect_refusal(metropolis(\(p) -p$a^2, list(a = 1)), "named vector")
  expect_refusal(metropolis(\(p) -p["a"]^2, 1), "name or position")
})
