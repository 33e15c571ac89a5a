test_that("an improper density is an error, not a converged fit", {
  unused <- function(p) dnorm(p[1], log = TRUE)
  expect_refusal(metropolis(unused, c(0, 0), seed = 1), "never reads `p\\[2")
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
  fit <- gamma(
    \(x) rlnorm(1, log(x)), \(current, new) dlnorm(new, log(current), 1, TRUE)
  )
  expect_posterior(fit, "x", 3)
  fit <- gamma(\(x) rexp(1, 0.3), \(to, from) dexp(to, 0.3, log = TRUE))
  expect_posterior(fit, "x", 3)
  doubted <- function(code) {
    expect_warning(fit <- short_run(code), class = "ergodic_proposal")
    expect_false(glance(fit)$converged)
  }
  doubted(gamma(\(x) rexp(1, 0.3), \(to, from) dexp(to, 0.3)))
  doubted(gamma(\(x) runif(1, 0, 3), \(to, from) dunif(to, 0, 3, log = TRUE)))
  doubted(gamma(\(x) rlnorm(1, log(x)), \(a, b) dlnorm(b, log(a), log = TRUE)))
  doubted(gamma(\(x) rlnorm(1, log(x), 0.3), NULL))
  doubted(gamma(\(x) rexp(1, 0.3), NULL))
  doubted(gamma(\(x) runif(1, 0, 3), NULL))
  doubted(gamma(function(x) {
    repeat if ((to <- rnorm(1, x, 3)) > 0) break
    to
  }, NULL))
  bounce <- proposal_custom(\(k) if (k == 0) 1 else k + sample(c(-1, 1), 1))
  doubted(metropolis(\(k) dpois(k, 2, log = TRUE), 1, proposal = bounce))
  line <- proposal_custom(\(x) x + rnorm(1))
  doubted(metropolis(\(x) -sum(x^2), c(0, 1), proposal = line))
  doubted(metropolis(\(x) -sum(x^2), c(0, 1), proposal = line, keep = "x[1]"))
  clamped <- proposal_custom(\(x) max(0, x + rnorm(1)))
  doubted(metropolis(\(x) dexp(x, log = TRUE), 1, proposal = clamped))
  shares <- proposal_custom(\(w) prop.table(w * exp(rnorm(3, 0, 0.7))))
  doubted(metropolis(\(w) sum(1:3 * log(w)), 1:3 / 6, proposal = shares))
})

test_that("misread parameters get their own advice", {
  apart <- function(mu, s = 1) -mu^2 / s
  expect_refusal(metropolis(apart, c(mu = 1, s = 1)), "by name")
  expect_refusal(metropolis(\(p) -p$a^2, list(a = 1)), "named vector")
  expect_refusal(metropolis(\(p) -p["a"]^2, 1), "name or position")
})

test_that("the one guess is silenced by saying `log = TRUE`", {
  f <- \(p) p^7 * (1 - p)^3
  guessed <- \(code) expect_warning(code, class = "ergodic_never_negative")
  guessed(metropolis(f, 0.5, lower = 0, upper = 1, seed = 1))
  guessed(nuts(f, 0.5, lower = 0, upper = 1, engine = "r", quiet = TRUE))
  guessed(nuts(\(p) exp(3 * log(p)), 0.5, lower = 0, upper = 1))
  guessed(inverse_cdf(f, lower = 0, upper = 1))
  guessed(gibbs(list(a = step_metropolis(f, 0, 1)), init = 0.5, seed = 1))
  expect_silent(metropolis(f, 0.5, lower = 0, upper = 1, log = TRUE, seed = 1))
  expect_silent(inverse_cdf(f, lower = 0, upper = 1, log = TRUE))
})

test_that("a term that lacks its logarithm is caught", {
  y <- c(1, 2, 4)
  prior <- function(m) dcauchy(m)
  forgetful <- list(
    dnorm = \(m) sum(dnorm(y, m)) + dnorm(m, 0, 10, log = TRUE),
    dcauchy = \(m) sum(dnorm(y, m, 1, TRUE)) + prior(m),
    dt = function(m) {
      total <- -log1p(m^4)
      for (value in y) total <- total + dt(value - m, 3)
      if (m > 1e9) -Inf else total
    }
  )
  for (name in names(forgetful)) {
    expect_warning(metropolis(forgetful[[name]], 0, seed = 1), name)
    expect_warning(inverse_cdf(forgetful[[name]]), "forget `log = TRUE`")
  }
  either <- function(m, log) if (log) dnorm(m, log = TRUE) else dnorm(m)
  right <- list(
    \(m) log(dnorm(m) + dnorm(m, 1)) + dnorm(m, log = TRUE),
    \(m) either(m, TRUE) + dnorm(m, log = TRUE),
    function(m) {
      d <- dnorm(m)
      d <- log(d)
      d + dt(m, 3, log = TRUE)
    }
  )
  for (f in right) expect_silent(metropolis(f, 0, seed = 1))
})

test_that("a loss is told from a log density with a large constant", {
  loss <- function(m) -sum(dnorm(sin(1:100), m, log = TRUE))
  fit <- function(f) metropolis(f, 0, lower = -0.2, upper = 0.2, seed = 1)
  expect_warning(fit(loss), "change its sign")
  expect_silent(fit(\(m) 300 - loss(m)))
})

test_that("a Metropolis step is held to the limits of floating point", {
  walk <- function(...) gibbs(list(a = step_metropolis(...)), 0.5, seed = 1)
  expect_refusal(walk(\(a) 0), "`a` ran off")
  expect_warning(
    walk(\(a) dbeta(a, 0.05, 0.05, log = TRUE), 0, 1),
    class = "ergodic_at_bound"
  )
})

test_that("a forgotten logarithm is seen in the usual ways to write a term", {
  y <- c(1.2, 2.9, 2.1, 1.7)
  guarded <- function(p) {
    if (p < -9) {
      return(-Inf)
    }
    dnorm(p)
  }
  walk <- \(f) short_run(metropolis(f, 0, draws = 10, seed = 1))
  for (f in c(
    \(p) -sum((y - p)^2) / 2 + dnorm(p),
    \(p) with(list(z = y), sum(dnorm(z, p, log = TRUE)) + dnorm(p)),
    \(p) sum(sapply(y, \(v) dnorm(v, p))) + dnorm(p, log = TRUE),
    \(p) sum(dnorm(y, p, log = TRUE)) + guarded(p)
  )) {
    expect_warning(walk(f), "log = TRUE", class = "ergodic_mixed_terms")
  }
  expect_warning(
    walk(\(p) sum(dnorm(y, p, log = TRUE)) + pnorm(4, p, lower.tail = FALSE)),
    "log.p = TRUE", class = "ergodic_mixed_terms"
  )
  either <- function(p, log) {
    if (log) {
      return(dnorm(p, log = TRUE))
    }
    dnorm(p)
  }
  for (f in c(
    \(p) sum(dnorm(y, p, log = TRUE)) - pnorm(3, p) + pnorm(-3, p),
    \(p) sum(dnorm(y, p, log = TRUE)) + sum(pnorm(y, p) - 1),
    function(p, log = TRUE) {
      if (log) terms <- dnorm(y, p, log = TRUE) else terms <- dnorm(y, p)
      sum(terms) - p^2
    },
    \(p) sum(dnorm(y, p, log = TRUE)) + pnorm(4, p, log.p = TRUE),
    \(p) sum(log(sapply(y, \(v) dnorm(v, p) + dnorm(v)))) - p^2,
    \(p) -sum((y - p)^2) / 2 + either(p, TRUE)
  )) {
    expect_no_warning(walk(f))
  }
})

test_that("R's warnings about the data reach the user of a translation", {
  walk <- function(f) {
    short_run(metropolis(f, 1, engine = "compiled", draws = 10, seed = 1))
  }
  expect_warning(walk(\(p) -sum((1:5 - p * 1:4)^2)), "not a multiple")
  typed <- c("1.2", "3,4")
  expect_warning(
    walk(\(p) -sum((as.numeric(typed) - p)^2, na.rm = TRUE)), "coercion"
  )
  expect_no_warning(walk(\(p) -p^2 + sum(ifelse(-1:1 > 0, sqrt(-1:1), 0))))
})

test_that("the graph proves each kind of mistake, on either engine", {
  y <- c(4.2, 5.9, 5.1, 4.7, 6.3)
  prior <- function(m) dnorm(m, 0, 10, log = TRUE)
  mistakes <- list(
    discarded = function(m) {
      sum(dnorm(y, m, log = TRUE))
      + prior(m)
    },
    discarded = function(m) {
      total <- prior(m)
      for (value in y) total + dnorm(value, m, log = TRUE)
      total
    },
    discarded = function(m) {
      likelihood <- sum(dnorm(y, m, log = TRUE)) # nolint: object_usage.
      prior(m)
    },
    discarded = function(m) {
      if (m < 0) -Inf
      prior(m)
    },
    discarded = function(m) {
      for (value in y) total <- dnorm(value, m, log = TRUE)
      total
    },
    discarded = function(m) {
      total <- sum(dnorm(y, m, log = TRUE))
      total <- prior(m)
      total
    },
    recycled = \(m) sum(dnorm(y, m * 1:3, log = TRUE)),
    mixed_terms = function(m) {
      terms <- numeric(5)
      for (i in 1:5) terms[i] <- dnorm(y[i], m)
      sum(terms) + prior(m)
    },
    mixed_terms = \(m) prod(dnorm(y, m)) + prior(m),
    mixed_terms = \(m) sum(0.3 * dnorm(y, m) + 0.7 * dnorm(y)) + prior(m),
    mixed_terms = \(m) sum(c(dnorm(y, m), prior(m))),
    mixed_terms = \(m) sum(1 - pnorm(y, m)) + prior(m),
    mixed_terms = \(m) sum(pnorm(y + 1, m) - pnorm(y, m)) + prior(m),
    mixed_terms = \(m) exp(sum(dnorm(y, m, log = TRUE))) + prior(m),
    mixed_terms = \(m) sum(dbinom(y > 5, 1, plogis(m))) - m^2,
    mixed_terms = \(m) sum(ifelse(y > m, dnorm(y, m), dt(y, 3))) - m^2,
    mixed_terms = \(m) sum(1:5 * dcauchy(y, m)) / 2 - m^2,
    mixed_terms = \(m) do.call(dnorm, list(m, 2)) - m^2
  )
  for (i in seq_along(mistakes)) {
    for (engine in c("compiled", "r")) {
      expect_warning(
        short_run(metropolis(mistakes[[i]], 1, engine = engine, draws = 10)),
        class = paste0("ergodic_", names(mistakes)[i])
      )
    }
  }
  untranslated <- function(m) {
    sum(dnorm(y, m)) + prior(m) - log(integrate(dnorm, -9, Inf, m / 99)$value)
  }
  expect_warning(
    short_run(metropolis(untranslated, 1, draws = 10, warmup = 10)),
    class = "ergodic_mixed_terms"
  )
  expect_warning(
    nuts(\(m) -sum((1:6 - m)^2), list(m = 0, s = 1)), class = "ergodic_recycled"
  )
  unread <- \(m, data) sum(dnorm(y, m, log = TRUE))
  expect_warning(nuts(unread, 0, data = y + 1), class = "ergodic_unread")
  expect_error(nuts(\(a, b) -a^2, list(a = 0, b = 0)), class = "ergodic_unread")
})

test_that("NaN that `na.rm` swallows is a doubt, which extend() keeps", {
  z <- c(0.5, 1, NA, 2, 4)
  f <- function(s) {
    sum(dnorm(z, 0, s, log = TRUE), na.rm = TRUE) + dnorm(s, 0, 5, log = TRUE)
  }
  expect_warning(fit <- metropolis(f, 1, seed = 1), class = "ergodic_mistake")
  expect_warning(fit <- extend(fit), class = "ergodic_mistake")
  expect_false(glance(fit)$converged)
  expect_silent(metropolis(f, 1, lower = 0, seed = 1))
})

test_that("an element that a conditional holds still is known", {
  expect_silent(fit <- gibbs(list(a = \() c(0, rnorm(2))), seed = 1))
  expect_identical(fit$model$constant, "a[1]")
  expect_warning(gibbs(list(a = \() c(0, 0))), class = "ergodic_convergence")
})

test_that("no right program is warned of", {
  programs <- source(test_path("fixtures", "right-programs.R"), new.env())$value
  expect_gte(length(programs), 100)
  for (name in names(programs)) {
    call <- c(programs[[name]], draws = 300, chains = 2, seed = 1)
    told <- capture_warnings(short_run(do.call(metropolis, call)))
    expect_identical(told, character(), label = name)
  }
})
