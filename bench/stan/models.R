# The models of the NUTS suite, as R users write them. `program` names the Stan
# program for the same posterior, and `data` serves both.
model <- function(program, f, init, data, positive = NULL) {
  lower <- replace(rep(-Inf, length(init)), positive, 0)
  list(program = program, f = f, init = init, data = data, lower = lower)
}
design <- function(rows, columns) {
  cbind(1, matrix(rnorm(rows * (columns - 1)), rows))
}
volatile_series <- function(n) {
  y <- rnorm(n)
  v <- 1
  for (t in 2:n) {
    v <- 0.2 + 0.3 * y[t - 1]^2 + 0.5 * v
    y[t] <- y[t] * sqrt(v)
  }
  y
}
linear <- function(x, y) {
  f <- function(p, x, y, k) {
    sum(dnorm(y, x %*% p[1:k], p[k + 1], log = TRUE)) +
      sum(dnorm(p, 0, 10, log = TRUE))
  }
  data <- list(n = nrow(x), k = ncol(x), x = x, y = drop(y))
  model("linear", f, c(rep(0, ncol(x)), 1), data, ncol(x) + 1)
}

list(
  "Gamma sample" = model(
    "gamma",
    function(p, y) sum(dgamma(y, p[1], p[2], log = TRUE)) - sum(p) / 10,
    c(1, 1), list(n = 200, y = rgamma(200, 3, 2)), 1:2
  ),
  "Logistic regression, 1,000 rows" = local({
    x <- design(1000, 10)
    y <- rbinom(1000, 1, plogis(x %*% rnorm(10, 0, 0.5)))
    f <- function(b, x, y) {
      sum(dbinom(y, 1, plogis(x %*% b), log = TRUE)) - sum(b^2) / 50
    }
    model("logistic", f, rep(0, 10), list(n = 1000, k = 10, x = x, y = y))
  }),
  "Linear regression, 500 rows" = local({
    x <- design(500, 50)
    linear(x, x %*% rnorm(50) + rnorm(500))
  }),
  "Ill-conditioned polynomial regression" = local({
    x <- outer(runif(200, 0, 2), 0:3, "^")
    linear(x, sin(2 * x[, 2]) + rnorm(200, 0, 0.2))
  }),
  "Eight schools, non-centred" = model(
    "schools",
    function(p, y, se) {
      z <- p[-(1:2)]
      sum(dnorm(y, p[1] + p[2] * z, se, log = TRUE)) - sum(z^2) / 2 +
        dnorm(p[1], 0, 5, log = TRUE) + dcauchy(p[2], 0, 5, log = TRUE)
    },
    c(0, 1, rep(0, 8)),
    list(
      n = 8, y = c(28, 8, -3, 7, -1, 1, 18, 12),
      se = c(15, 10, 16, 11, 9, 11, 10, 18)
    ), 2
  ),
  "Poisson with group effects, 1,000 rows" = local({
    group <- rep(1:100, 10)
    x <- rnorm(1000)
    y <- rpois(1000, exp(0.5 + 0.3 * x + rnorm(100, 0, 0.4)[group]))
    f <- function(p, x, y, group) {
      z <- p[-(1:3)]
      rate <- exp(p[1] + p[2] * x + p[3] * z[group])
      sum(dpois(y, rate, log = TRUE)) - sum(z^2) / 2 - sum(p[1:3]^2) / 8
    }
    data <- list(n = 1000, k = 100, x = x, y = y, group = group)
    model("poisson", f, c(0, 0, 1, rep(0, 100)), data, 3)
  }),
  "GARCH(1, 1), 1,000 steps" = model(
    "garch",
    function(p, n, y) {
      v <- numeric(n)
      v[1] <- var(y)
      for (t in 2:n) {
        v[t] <- p[2] + p[3] * (y[t - 1] - p[1])^2 + p[4] * v[t - 1]
      }
      sum(dnorm(y, p[1], sqrt(v), log = TRUE)) - sum(p^2) / 2
    },
    c(0, 0.1, 0.1, 0.5),
    list(n = 1000, y = volatile_series(1000)), 2:4
  ),
  "Normal with 997 group means" = local({
    group <- rep(1:997, 5)
    y <- rnorm(997, 3, 1.5)[group] + rnorm(length(group))
    f <- function(p, y, group) {
      theta <- p[-(1:3)]
      sum(dnorm(y, theta[group], p[3], log = TRUE)) +
        sum(dnorm(theta, p[1], p[2], log = TRUE)) - sum(p[1:3]^2) / 200
    }
    data <- list(n = length(y), k = 997, y = y, group = group)
    model("groups", f, c(0, 1, 1, rep(0, 997)), data, 2:3)
  })
)
