# The remaining options of the samplers of users' functions, on a share `p` with
# a Beta(2, 3) prior and `k` successes in 12.
density <- function(p, k) dbinom(k, 12, p) * dbeta(p, 2, 3)
log_density <- function(p, k) (k + 1) * log(p) + (14 - k) * log1p(-p)

case <- function(fit) {
  list(
    simulate = function() {
      p <- rbeta(1, 2, 3)
      list(truth = c(p = p), data = rbinom(1, 12, p))
    },
    fit = fit,
    log_lik = \(draws, k) dbinom(k, 12, draws[, "p"], log = TRUE)
  )
}
sampled <- function(sampler, f, ...) {
  options <- list(f = f, init = 0.5, lower = 0, upper = 1, ...)
  case(\(k, ...) do.call(sampler, c(options, list(k = k, ...))))
}
rescale <- proposal_custom(
  \(from) from * exp(rnorm(1, 0, 0.7)),
  \(to, from) dlnorm(to, log(from), 0.7, TRUE)
)

list(
  "metropolis, plain density" = sampled(metropolis, density, log = FALSE),
  "metropolis, independent proposal" = sampled(
    metropolis, log_density, proposal = proposal_uniform(min = 0, max = 1)
  ),
  "metropolis, asymmetric proposal" =
    sampled(metropolis, log_density, proposal = rescale),
  "nuts, plain density" = sampled(nuts, density, log = FALSE),
  "nuts, the user's gradient" = case(function(k, thin, ...) {
    nuts(
      log_density, k = k, init = 0.5, lower = 0, upper = 1, engine = "r",
      gradient = \(p, k) (k + 1) / p - (14 - k) / (1 - p), warmup = 150,
      thin = 5, ...
    )
  }),
  "gibbs, a Metropolis step" = case(function(k, ...) {
    step <- step_metropolis(log_density, lower = 0, upper = 1)
    gibbs(conditionals = list(p = step), k = k, init = c(p = 0.5), ...)
  })
)
