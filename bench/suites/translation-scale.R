# Translated densities at scale.
#
# A logistic regression of 1,000 x 10, written in eight ways, per iteration of
# a fixed random walk on one core, against MCMCpack::MCMClogit; the worst way is
# shown. Then, by compile_density(): the cost of a gradient in evaluations, the
# time to translate a recurrence of 100,000 steps, and the time per row at a
# million rows against that at 100,000. Last, two cores against one, and
# `engine = "auto"` against `"r"` on a density that is refused.
measure <- source("bench/measure.R")$value
set.seed(1)

simulate_logistic <- function(n) {
  design <- cbind(1, matrix(rnorm(n * 9), n))
  list(design = design, y = rbinom(n, 1, plogis(design %*% rnorm(10, 0, 0.4))))
}

logistic <- list(
  kernel = function(b, design, y) {
    eta <- design %*% b
    sum(y * eta - log(1 + exp(eta)))
  },
  dbinom = function(b, design, y) {
    sum(dbinom(y, 1, plogis(design %*% b), log = TRUE))
  },
  two_logs = function(b, design, y) {
    p <- 1 / (1 + exp(-design %*% b))
    sum(y * log(p) + (1 - y) * log(1 - p))
  },
  ifelse = function(b, design, y) {
    p <- exp(design %*% b) / (1 + exp(design %*% b))
    sum(ifelse(y == 1, log(p), log(1 - p)))
  },
  subsets = function(b, design, y) {
    eta <- drop(design %*% b)
    sum(plogis(eta[y == 1], log.p = TRUE), plogis(-eta[y == 0], log.p = TRUE))
  },
  stable = function(b, design, y) {
    eta <- drop(design %*% b)
    log_p <- ifelse(eta < 0, eta - log1p(exp(eta)), -log1p(exp(-eta)))
    log_q <- ifelse(eta < 0, -log1p(exp(eta)), -eta - log1p(exp(-eta)))
    sum(log_p[y == 1]) + sum(log_q[y == 0])
  },
  powers = function(b, design, y) {
    p <- plogis(design %*% b)
    sum(log(p^y * (1 - p)^(1 - y)))
  },
  loop = function(b, design, y) {
    total <- 0
    for (i in seq_along(y)) {
      p <- plogis(sum(design[i, ] * b))
      total <- total + dbinom(y[i], 1, p, log = TRUE)
    }
    total
  }
)

data <- simulate_logistic(1000)
walk <- function(f, draws, ...) {
  suppressWarnings(metropolis(
    f, design = data$design, y = data$y, init = numeric(10), draws = draws,
    proposal = proposal_normal(0.04), warmup = 0, seed = 1, quiet = TRUE, ...
  ))
}
slope <- function(run, few, many) {
  seconds <- function(n) measure$seconds(function() run(n), times = 3)
  run(few)
  (seconds(many) - seconds(few)) / (many - few)
}
ours <- vapply(logistic, function(f) {
  slope(function(n) walk(f, n, chains = 1, cores = 1), 100, 30000)
}, 0)
theirs <- slope(function(n) {
  MCMCpack::MCMClogit(data$y ~ data$design - 1, burnin = 0, mcmc = n)
}, 100, 10000)

# Seconds for one evaluation, of many in one call from R.
evaluation <- function(f, args, x, slopes = FALSE, times = 500) {
  program <- ergodic:::translate_density(f, args, x)
  points <- matrix(x, length(x), times)
  run <- function() .Call(ergodic:::C_evaluate_program, program, points, slopes)
  measure$seconds(run, times = 15) / times
}
cases <- source("tests/testthat/fixtures/densities.R")$value
costs <- vapply(cases, function(case) {
  evaluation(case$log_density, case$args, case$init, TRUE) /
    evaluation(case$log_density, case$args, case$init)
}, 0)

per_row <- vapply(c(1e5, 1e6), function(n) {
  seconds <- evaluation(
    logistic$dbinom, simulate_logistic(n), numeric(10), times = 2e7 / n
  )
  seconds / n
}, 0)

series <- rnorm(1e5)
garch <- function(p) {
  v <- rep(1, length(series))
  for (t in 2:length(series)) {
    v[t] <- p[1] + p[2] * series[t - 1]^2 + p[3] * v[t - 1]
  }
  sum(dnorm(series, 0, sqrt(v), log = TRUE))
}
recurrence <- measure$seconds(function() compile_density(garch, rep(0.3, 3)))

on_cores <- vapply(1:2, function(cores) {
  measure$seconds(function() walk(logistic$dbinom, 5e4, cores = cores), 3, 3)
}, 0)

refused <- function(x) sum(dnorm(x, log = TRUE)) + 0 * qt(plogis(x[1]), Inf)
by_engine <- vapply(c("r", "auto"), function(engine) {
  measure$seconds(function() {
    metropolis(refused, c(0, 0), engine = engine, seed = 1, quiet = TRUE)
  })
}, 0)

do.call(rbind, list(
  measure$result(
    "logistic 1,000 x 10 per iteration, worst way", "MCMCpack::MCMClogit",
    theirs / max(ours), 4, names(which.max(ours))
  ),
  measure$result(
    "gradient, worst of 30", "three evaluations", 3 / max(costs), 1,
    names(which.max(costs))
  ),
  measure$result("translate 100,000 steps", "one second", 1 / recurrence, 1),
  measure$result(
    "time per row at a million rows", "that at 100,000", per_row[1] / per_row[2]
  ),
  measure$result("two cores", "one core", on_cores[1] / on_cores[2], 1.7),
  measure$result(
    "engine = \"auto\", refused", "1.25 x engine = \"r\" + 50 ms",
    (1.25 * by_engine[["r"]] + 0.05) / by_engine[["auto"]], 1
  )
))
