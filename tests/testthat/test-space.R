samplers <- list(
  "metropolis, translated" = \(...) metropolis(..., engine = "compiled"),
  "metropolis, through R" = \(...) metropolis(..., engine = "r", draws = 1000),
  "nuts, translated" = \(...) nuts(..., engine = "compiled"),
  "a Metropolis step" = function(f, init, ...) {
    gibbs(list(x = step_metropolis(f)), init = init, draws = 2000, ...)
  }
)

# `check(fit)` is given a fit of `f(x)` by each sampler.
for_each_sampler <- function(f, x, check) {
  for (sampler in samplers) {
    fit <- sampler(f, init = list(x = x), seed = 1) |>
      suppressWarnings(classes = "ergodic_convergence")
    check(fit)
  }
}

log_det <- function(x) 2 * sum(log(diag(chol(x))))

test_that("a simplex has the moments of a Dirichlet distribution", {
  a <- c(0.7, 2, 5, 1)
  start <- parameter(rep(0.25, 4), "simplex")
  for_each_sampler(\(x) sum((a - 1) * log(x)), start, function(fit) {
    m <- a / sum(a)
    for (i in 1:4) {
      sd <- sqrt(m[i] * (1 - m[i]) / (sum(a) + 1))
      expect_posterior(fit, paste0("x[", i, "]"), m[i], sd)
    }
    expect_equal(rowSums(as.matrix(fit)), rep(1, nrow(as.matrix(fit))))
  })
})

test_that("an ordered vector has the moments of order statistics", {
  uniform <- parameter(c(2.1, 2.5, 2.9), "ordered", lower = 2, upper = 3)
  for_each_sampler(\(x) -1 + 0 * x[1], uniform, function(fit) {
    for (i in 1:3) {
      sd <- sqrt(i * (4 - i) / 80)
      expect_posterior(fit, paste0("x[", i, "]"), 2 + i / 4, sd)
    }
  })
  normal <- parameter(c(0, 1), "ordered")
  for_each_sampler(\(x) -sum(x^2) / 2, normal, function(fit) {
    expect_posterior(fit, "x[2]", 1 / sqrt(pi), sqrt(1 - 1 / pi))
  })
  # The smaller of two normals, given that the larger is positive.
  half <- parameter(c(a = 1, b = 2), "ordered", lower = c(b = 0))
  for_each_sampler(\(x) -sum(x^2) / 2, half, function(fit) {
    expect_mean(draws_of(fit, "x[a]") > 0, 1 / 3)
  })
  negative <- parameter(c(-2, -1), "ordered", upper = 0)
  for_each_sampler(\(x) sum(x), negative, function(fit) {
    expect_posterior(fit, "x[1]", -1.5, sqrt(1.25))
  })
})

test_that("a covariance has the moments of a Wishart distribution", {
  v <- skewed_covariance * outer(c(1, 10, 0.1), c(1, 10, 0.1))
  precision <- solve(v)
  f <- function(x) (7 - 3 - 1) / 2 * log_det(x) - sum(precision * x) / 2
  for_each_sampler(f, parameter(diag(3), "covariance"), function(fit) {
    for (i in 1:3) {
      for (j in 1:i) {
        sd <- sqrt(7 * (v[i, j]^2 + v[i, i] * v[j, j]))
        expect_posterior(fit, sprintf("x[%d,%d]", i, j), 7 * v[i, j], sd)
      }
    }
    expect_identical(draws_of(fit, "x[1,3]"), draws_of(fit, "x[3,1]"))
  })
})

test_that("a correlation has the moments of an LKJ distribution", {
  start <- parameter(diag(4), "correlation")
  for_each_sampler(\(x) (2 - 1) * log_det(x), start, function(fit) {
    for (name in c("x[2,1]", "x[3,2]", "x[4,1]", "x[4,3]")) {
      expect_posterior(fit, name, 0, sqrt(1 / (2 * 2 + 3)))
    }
    expect_identical(fit$model$constant, sprintf("x[%d,%d]", 1:4, 1:4))
  })
})

mixed_init <- list(
  w = parameter(c(0.2, 0.3, 0.5), "simplex"), a = 1,
  s = parameter(skewed_covariance * 2, "covariance"),
  o = parameter(c(1, 2, 4), "ordered", 0, 9), b = parameter(2, lower = 1),
  r = parameter(cov2cor(skewed_covariance), "correlation")
)

test_that("a start comes back from its free coordinates", {
  space <- start_space(mixed_init, by_name = TRUE)
  free <- sum(!is_implied(space))
  expect_identical(free, 2L + 1L + 6L + 3L + 1L + 3L)
  expect_equal(shift_point(space, space$start, double(free)), space$start)
  withr::local_seed(1)
  moved <- replicate(50, shift_point(space, space$start, rnorm(free)))
  expect_true(all(in_space(space, moved)))
  expect_false(any(in_space(space, moved + 1e-6)))
})

# With a wrong gradient the draws stay right, but energy is not conserved.
test_that("NUTS has the exact gradient in every kind of free coordinate", {
  f <- function(w, a, s, o, b, r) {
    sum(1:3 * log(w)) - (a - r[2, 1])^2 + 3 * log_det(s) - sum(diag(s)) +
      s[1, 3] / 3 - sum((o - 2 * 1:3)^2) - b + 2 * log_det(r) + 2 * r[3, 2]
  }
  fit <- short_run(nuts(
    f, init = mixed_init, adapt_delta = 0.995, draws = 200, chains = 1, seed = 1
  ))
  expect_gt(acceptance_rate(fit), 0.98)
  expect_gt(min(fit$notes[, , "stepsize"]), 0.04)
})

test_that("parameters arrive by name, with the shapes of their starts", {
  x <- cbind(1, cars$speed)
  init <- list(b = c(intercept = 0, speed = 0), sigma = parameter(9, lower = 0))
  f <- function(x, sigma, y, b) {
    stopifnot(identical(names(b), c("intercept", "speed")))
    sum(dnorm(y, x %*% b, sigma, log = TRUE)) - log(sigma)
  }
  exact <- summary(lm(dist ~ speed, cars))$coefficients
  for (engine in c("compiled", "r")) {
    fit <- metropolis(
      f, x = x, y = cars$dist, init = init, engine = engine, seed = 1
    )
    expect_named(coef(fit), c("b[intercept]", "b[speed]", "sigma"))
    expect_posterior(fit, "b[speed]", exact[2, 1], exact[2, 2] * sqrt(48 / 46))
    expect_identical(nrow(extend(fit, 10)$draws), 2510L)
  }
  expect_identical(fit$init[[1]], init)
  expect_identical(update(fit, init = fit$init)$model$space, fit$model$space)
  fast <- compile_density(f, x = x, y = cars$dist, init = init)
  expect_equal(fast(1:3), f(x, 3, cars$dist, c(intercept = 1, speed = 2)))
})

test_that("a gradient and a custom proposal take the flat vector", {
  f <- function(w, m) sum(c(1, 2, 3) * log(w)) - m^2 / 2
  init <- list(w = parameter(rep(1 / 3, 3), "simplex"), m = 0)
  run <- function(gradient) {
    nuts(f, init, gradient = gradient, engine = "r", draws = 500, seed = 1)
  }
  expect_posterior(run(\(p) c(1:3 / p[1:3], -p[["m"]])), "w[3]", 4 / 9)
  expect_refusal(run(\(p) c(3:1 / p[1:3], -p[["m"]])), "not the gradient")
  shuffle <- proposal_custom(function(p) {
    step <- rnorm(3, 0, 0.2)
    p + c(step - mean(step), rnorm(1, 0, 2))
  })
  fit <- short_run(metropolis(f, init = init, proposal = shuffle, seed = 1))
  expect_posterior(fit, "w[3]", 4 / 9)
  expect_refusal(metropolis(f, init, proposal = proposal_normal(1)), "simplex")
})

test_that("a declaration holds where `f` takes one vector", {
  f <- function(p) -p[["mu"]]^2 / 2 - p[["rate"]]
  fit <- nuts(f, c(mu = 0, rate = parameter(1, lower = 0)), seed = 1)
  expect_posterior(fit, "rate", 1, 1)
  fit <- nuts(\(w) sum(log(w)), parameter(c(a = 0.5, b = 0.5), "simplex"))
  expect_named(coef(fit), c("a", "b"))
  fit <- nuts(\(s) log_det(s) - sum(diag(s)), parameter(diag(2), "covariance"))
  expect_named(coef(fit), c("s[1,1]", "s[2,1]", "s[1,2]", "s[2,2]"))
})

test_that("a declaration in any start of gibbs() holds for all", {
  starts <- list(list(a = 2), list(a = parameter(1, lower = 0)))
  step <- list(a = step_metropolis(\(a) -a))
  expect_posterior(gibbs(step, starts, chains = 2, seed = 1), "a", 1, 1)
  starts[[1]]$a <- parameter(2, lower = 1)
  expect_refusal(gibbs(step, starts, chains = 2), "declare different")
})

test_that("a declaration that can't be kept to is checked in the draws", {
  init <- list(a = parameter(1, lower = 0))
  expect_silent(gibbs(list(a = \() rexp(1)), init = init, seed = 1))
  expect_warning(
    gibbs(list(a = \() rnorm(1)), init = init, seed = 1),
    class = "ergodic_undeclared"
  )
  init <- list(theta = parameter(2, lower = 1.8))
  expect_warning(gibbs_normal(midge, init = init), class = "ergodic_undeclared")
})

test_that("many variables are led by scalars and small blocks", {
  f <- function(u, b, s) -sum(u^2) - sum(b^2) - s^2
  fit <- nuts(f, list(u = double(30), b = c(0, 0), s = 0), seed = 1)
  printed <- grep("^[ubs][[ ]", capture.output(print(fit)), value = TRUE)
  expect_identical(sub(" .*", "", printed[1:4]), c("s", "b[1]", "b[2]", "u[1]"))
  expect_identical(levels(plot(fit)$data$variable), c("s", "b[1]", "b[2]"))
  all <- plot(fit, variables = c("u", "b", "s"))
  expect_identical(levels(all$data$variable), c("u", "b", "s"))
})

test_that("bad declarations and forms are refused with their cause", {
  f <- function(w, m) sum(log(w)) - m^2
  half <- parameter(c(0.5, 0.5), "simplex")
  two <- \(a, b) nuts(f, rep(list(list(w = a, m = 0), list(w = b, m = 0)), 2))
  expect_snapshot(error = TRUE, {
    parameter(c(0.5, 0.6), "simplex")
    parameter(c(2, 1), "ordered")
    parameter(matrix(c(1, 2, 2, 1), 2), "covariance")
    parameter(2 * diag(2), "correlation")
    parameter(1:4, "covariance")
    parameter(diag(101), "covariance")
    parameter(1, "simplex")
    parameter(c(0.5, 0.5), "simplex", lower = 0)
    parameter(0, lower = 0)
    parameter(0, lower = 1, upper = -1)
    parameter(0, "positive")
    two(half, c(0.2, 0.9))
    two(c(0.5, 0.5), half)
    nuts(f, c(w = 1, m = 0))
    nuts(\(p) -p$a^2 - p$b^2, list(a = 0, b = 0), quiet = TRUE)
    nuts(\(mu, sigma) -mu^2 - sigma^2, list(mu = 0, sd = 0), quiet = TRUE)
  })
})
