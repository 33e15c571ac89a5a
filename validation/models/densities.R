# The samplers of users' functions, on a model with every kind of bound, and
# that model with bugs planted in it.
simulate <- function() {
  truth <- c(
    mu = rnorm(1, 1, 2), sigma = rgamma(1, 4, 3), p = rbeta(1, 2, 3),
    slope = -rgamma(1, 3, 2)
  )
  centre <- truth[["mu"]] + truth[["slope"]] * 1:6 / 3
  list(truth = truth, data = list(
    y = rnorm(6, centre, truth[["sigma"]]), k = rbinom(1, 12, truth[["p"]])
  ))
}
log_likelihood <- function(x, data) {
  centre <- x[["mu"]] + x[["slope"]] * 1:6 / 3
  sum(dnorm(data$y, centre, x[["sigma"]], log = TRUE)) +
    dbinom(data$k, 12, x[["p"]], log = TRUE)
}
log_prior <- function(x) {
  dnorm(x[["mu"]], 1, 2, log = TRUE) + dgamma(x[["sigma"]], 4, 3, log = TRUE) +
    dbeta(x[["p"]], 2, 3, log = TRUE) + dgamma(-x[["slope"]], 3, 2, log = TRUE)
}
log_posterior <- function(x, data) log_likelihood(x, data) + log_prior(x)
start <- c(mu = 0, sigma = 1, p = 0.5, slope = -1)

case <- function(sampler, ..., f = log_posterior, slower = 1) {
  options <- list(...)
  list(
    simulate = simulate,
    fit = function(data, thin, ...) {
      do.call(sampler, c(options, list(
        f, data = data, init = start, lower = c(sigma = 0, p = 0),
        upper = c(p = 1, slope = 0), thin = ceiling(thin * slower), ...
      )))
    },
    log_lik = \(draws, data) apply(draws, 1, log_likelihood, data)
  )
}
walk <- c(0.8, 0.4, 0.15, 0.6)

list(
  "metropolis, compiled" = case(metropolis, engine = "compiled"),
  "metropolis, through R" = case(metropolis, engine = "r", slower = 0.6),
  "metropolis, Barker's rule" = case(metropolis, acceptance = "barker"),
  "metropolis, normal proposal" =
    case(metropolis, proposal = proposal_normal(walk), slower = 20),
  "metropolis, uniform proposal" = case(
    metropolis, proposal = proposal_uniform(half_width = 1.5 * walk),
    slower = 20
  ),
  "nuts, compiled" = case(nuts, engine = "compiled", slower = 0.2),
  "nuts, through R" = case(nuts, engine = "r", warmup = 150, slower = 0.12),
  "planted: rates are read as scales" = case(metropolis, f = \(x, data) {
    log_posterior(x, data) - (2 - 1 / 2) * x[["slope"]] +
      (3 - 1 / 3) * x[["sigma"]]
  }),
  "planted: the data are ignored" = case(nuts, f = \(x, data) log_prior(x))
)
