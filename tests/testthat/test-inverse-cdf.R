tails <- c(10^-(1:12), seq(0, 5e-8, length.out = 50))
probabilities <- sort(c(tails, 1:4000 / 4001, 1 - tails))

expect_inverts <- function(f, cdf, ...) {
  quantile <- testthat::expect_silent(inverse_cdf(f, ...))
  x <- quantile(probabilities)
  testthat::expect_lt(max(abs(cdf(x) - probabilities)), 1e-8)
  testthat::expect_false(is.unsorted(x))
}

# `family` is R's name for a distribution, and the dots are its parameters.
expect_inverts_family <- function(family, ..., lower = -Inf, upper = Inf) {
  density <- get(paste0("d", family))
  expect_inverts(
    function(x) density(x, ..., log = TRUE),
    function(x) get(paste0("p", family))(x, ...),
    lower = lower, upper = upper
  )
}

test_that("bounded targets are inverted, with or without their bounds", {
  expect_inverts_family("beta", 2, 6, lower = 0, upper = 1)
  expect_inverts_family("beta", 1e6, 2e6, lower = 0, upper = 1)
  expect_inverts_family("beta", 2, 6)
  expect_inverts_family("unif", 3, 4.1)
  expect_inverts_family("exp", 3)
  expect_inverts(function(x) 0, function(x) (x - 2) / 5, lower = 2, upper = 7)
  expect_inverts(function(x) x, function(x) exp(x + 3), upper = -3)
  expect_inverts(
    function(x) -x^2 / 2, lower = 40,
    function(x) -expm1(pnorm(-x, log.p = TRUE) - pnorm(-40, log.p = TRUE))
  )
})

test_that("location, scale and an added constant do not matter", {
  expect_inverts_family("norm", -1e8, 1)
  expect_inverts_family("norm", 3, 1e-6)
  expect_inverts_family("norm", 0, 1e-30)
  expect_inverts_family("norm", 1e20, 1e15)
  expect_inverts_family("norm", 5, 2, lower = -1e308, upper = 1e308)
  expect_inverts(function(x) -x^2 / 2 - 1e6, pnorm)
  withr::local_seed(1)
  for (i in 1:10) {
    scale <- 10^runif(1, -12, 12)
    expect_inverts_family("logis", scale * 10^runif(1, -2, 6), scale)
  }
})

test_that("heavy tails and integrable poles are inverted", {
  expect_inverts_family("cauchy", 123456.7, 2)
  expect_inverts_family("t", 0.5)
  expect_inverts_family("lnorm", 0, 10, lower = 0)
  expect_inverts_family("gamma", 0.1, lower = 0)
  expect_inverts_family("beta", 0.5, 0.5)
  expect_inverts_family("beta", 2, 0.5, lower = 0, upper = 1)
  expect_inverts(
    function(x) -log(x * (1 - x)) / 2, function(x) pbeta(x, 0.5, 0.5),
    lower = 0, upper = 1
  )
  root <- function(x) sign(x - 0.3) * sqrt(abs(x - 0.3)) + sqrt(0.3)
  expect_inverts(
    function(x) abs(x - 0.3)^-0.5, function(x) root(x) / root(1),
    lower = 0, upper = 1, log = FALSE
  )
})

test_that("separate modes, spikes and steps each get their mass", {
  expect_mixture <- function(means, sds, weights = c(0.3, 0.7)) {
    expect_inverts(
      function(x) log(sum(weights * dnorm(x, means, sds))),
      function(x) colSums(weights * sapply(x, pnorm, means, sds))
    )
  }
  expect_mixture(c(-50, 50), c(1, 2))
  for (far in c(1231.5, 1233, 1234.5)) expect_mixture(c(0, far), c(1, 0.1))
  expect_mixture(c(0, pi), c(1, 0.003))
  expect_mixture(c(7001, 7004), c(0.1, 0.01), c(0.999, 0.001))
  expect_inverts(
    ceiling, function(x) (floor(x) + 1) * (x - floor(x) / 2) / 210,
    lower = 0, upper = 20, log = FALSE
  )
})

test_that("data reach f by name", {
  quantile <- inverse_cdf(
    function(theta, y) sum(dnorm(y, theta, 2, log = TRUE)), y = 1:5
  )
  expect_equal(quantile(0.975), qnorm(0.975, 3, 2 / sqrt(5)), tolerance = 1e-8)
  expect_refusal(inverse_cdf(function(x) -x^2, lowr = 0), "lower")
  expect_refusal(inverse_cdf(function(x) -x^2, 0, 1), "by name")
  expect_refusal(inverse_cdf(dnorm, log = FALSE), "could be meant")
})

test_that("what can't be inverted is refused with its cause", {
  expect_refusal(inverse_cdf(function(x) 0), "improper")
  expect_refusal(inverse_cdf(function(x) -log1p(x^2) / 2), "does not fall off")
  expect_refusal(
    inverse_cdf(function(x) -2 * log(1 - x), lower = -1, upper = 1),
    "piles up at 1"
  )
  expect_refusal(inverse_cdf(\(x) dbeta(x, 0.2, 0.2, log = TRUE)), "piles up")
  expect_refusal(
    suppressWarnings(inverse_cdf(\(k) dpois(k, 3, log = TRUE))), "whole numbers"
  )
  expect_refusal(inverse_cdf(function(x) -(x - 1e10)^2), "piles up at 1e\\+10")
  expect_refusal(inverse_cdf(function(x) -x^2 / 2 - 1e10), "too rough")
  expect_refusal(inverse_cdf(function(x) -Inf), "zero or NaN")
  expect_refusal(inverse_cdf(function(x) exp(x^2), log = FALSE), "whole range")
  expect_refusal(inverse_cdf(function(x) -x^2, log = FALSE), "is negative")
  expect_refusal(
    inverse_cdf(function(x) 1e-320 * dnorm(x), log = FALSE), "too near zero"
  )
  expect_refusal(inverse_cdf(function(x) c(x, x)), "one number")
  expect_refusal(
    inverse_cdf(function(x) if (x > 5) stop("no") else -x^2), "failed at x = 5"
  )
})

test_that("a plain density or NaN is reported", {
  expect_refusal(inverse_cdf(dnorm), "plain density")
  expect_warning(
    inverse_cdf(function(x) dbeta(x, 2, 6), lower = 0, upper = 1),
    class = "ergodic_never_negative"
  )
  expect_warning(
    quantile <- inverse_cdf(function(x) log(x) - x), class = "ergodic_nan"
  )
  expect_equal(quantile(0.3), qgamma(0.3, 2), tolerance = 1e-8)
})

test_that("bad arguments are named", {
  f <- function(x) -x^2
  expect_refusal(inverse_cdf(), "`f`")
  for (bad in list(NULL, NA, NaN, numeric(), "a", factor(1), list(1), 1:2)) {
    expect_refusal(inverse_cdf(bad), "`f`")
    expect_refusal(inverse_cdf(f, lower = bad), "`lower`")
    expect_refusal(inverse_cdf(f, upper = bad), "`upper`")
    expect_refusal(inverse_cdf(f, log = bad), "`log`")
  }
  expect_refusal(inverse_cdf(f, lower = Inf), "below `upper`")
})

test_that("the result behaves as R's quantile functions do, and can be saved", {
  quantile <- inverse_cdf(function(x) -x, lower = 0)
  expect_identical(quantile(c(a = 0, b = 1, c = NA)), c(a = 0, b = Inf, c = NA))
  expect_identical(quantile(numeric()), numeric())
  expect_identical(dim(quantile(matrix(0.5, 2, 3))), 2:3)
  for (bad in list(-0.1, 2, Inf, "a", NULL, factor(1))) {
    expect_refusal(quantile(bad), "`p`")
  }
  expect_identical(unserialize(serialize(quantile, NULL))(0.2), quantile(0.2))
  expect_output(print(quantile), "0.693")
})

test_that("a spike is found at a number in the code, a variable or the data", {
  cdf <- function(at) \(x) (pnorm(x) + pnorm(x, at, 1e-4)) / 2
  expect_inverts(\(x) log(dnorm(x) + dnorm(x, -37.3, 1e-4)), cdf(-37.3))
  spike <- list(at = exp(1))
  untranslated <- \(x) log(dnorm(get("x")) + dnorm(x, spike$at, 1e-4))
  expect_inverts(untranslated, cdf(exp(1)))
  expect_inverts(\(x) log(dnorm(x) + dnorm(x, spike$at, 1e-4)), cdf(exp(1)))
  expect_inverts(
    \(x, m) sum(dnorm(x, m, c(1, 1e-4))), cdf(0.37), m = c(0, 0.37), log = FALSE
  )
  expect_refusal(inverse_cdf(\(x) -x^2)(0.5, lower.tail = FALSE), "lower.tail")
})

test_that("a spike is found where f computes its place, with no side effect", {
  cdf <- function(at) \(x) (pnorm(x) + pnorm(x, at, 1e-4)) / 2
  y <- c(3, 9, 10.1)
  expect_inverts(\(x) log(dnorm(x) + dnorm(x, mean(y), 1e-4)), cdf(mean(y)))
  expect_inverts(cdf = cdf(sqrt(200) + 1), function(x, square = 200) {
    root <- sqrt(square)
    log(dnorm(x) + dnorm(x, root + 1, 1e-4))
  })
  spike <- function(x) dnorm(x, -7 * pi, 1e-4)
  expect_inverts(\(x) log(dnorm(x) + spike(x)), cdf(-7 * pi))
  expect_inverts(\(x) if (is.na(x)) print(sum(print(1))) else -x^2 / 2, pnorm)
})

test_that("beside a steep pole, quantiles are right to the last digit", {
  for (shapes in list(c(5, 0.5), c(1e4, 0.5), c(0.3, 0.3), c(50, 0.4))) {
    cdf <- function(x) pbeta(x, shapes[1], shapes[2])
    f <- function(x) dbeta(x, shapes[1], shapes[2], log = TRUE)
    x <- inverse_cdf(f, lower = 0, upper = 1)(probabilities)
    expect_lt(max(cdf(x * (1 - 2^-53)) - probabilities), 1e-8)
    expect_lt(max(probabilities - cdf(x * (1 + 2^-52))), 1e-8)
  }
})
