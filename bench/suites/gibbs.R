# The one- and two-sample Gibbs samplers beside their peers, under the same
# priors where a peer allows them. Each time is the whole call on one core: for
# ergodic it includes the convergence check, and for JAGS the model's set-up.
# Effective draws are the smallest bulk ESS among the means and the variance.
measure <- source("bench/measure.R")$value

score <- math_scores$score
sign <- ifelse(math_scores$school == "school1", 1, -1)
first <- score[sign == 1]
variance_prior <- list(sigma2 = prior_inv_chisq(1, 100))

# The peers fit both models as regressions on `x`.
peers <- function(y, x) {
  means <- c(50, 0)[seq_len(ncol(x))]
  jags_model <- paste(
    "model { for (i in 1:n) { y[i] ~ dnorm(",
    c("b[1]", "b[1] + b[2] * x[i]")[ncol(x)], ", precision) }",
    "for (j in 1:k) { b[j] ~ dnorm(means[j], 1 / 625) }",
    "precision ~ dgamma(0.5, 50) }"
  )
  jags_data <- list(y = y, n = length(y), k = ncol(x), means = means)
  if (ncol(x) == 2) jags_data$x <- x[, 2]
  list(
    JAGS = function(n) {
      model <- rjags::jags.model(
        textConnection(jags_model), jags_data, n.adapt = 0, quiet = TRUE
      )
      draws <- rjags::jags.samples(
        model, c("b", "precision"), n, progress.bar = "none"
      )
      cbind(t(matrix(draws$b, ncol(x))), c(draws$precision))
    },
    MCMCpack = function(n) {
      MCMCpack::MCMCregress(
        y ~ x - 1, list(y = y, x = x), burnin = 0, mcmc = n, b0 = means,
        B0 = 1 / 625, c0 = 1, d0 = 100
      )
    },
    bayesm = function(n) {
      utils::capture.output(draws <- bayesm::runiregGibbs(
        list(y = y, X = x),
        list(betabar = means, A = diag(1 / 625, ncol(x)), nu = 1, ssq = 100),
        list(R = n, nprint = 0)
      ))
      cbind(draws$betadraw, draws$sigmasqdraw)
    },
    BayesFactor = function(n) {
      samples <- if (ncol(x) == 2) unname(split(y, -x[, 2])) else list(y)
      options <- list(posterior = TRUE, iterations = n, progress = FALSE)
      draws <- do.call(BayesFactor::ttestBF, c(samples, options))
      unclass(draws)[, seq_len(ncol(x) + 1)]
    }
  )
}

compare <- function(name, ours, peers) {
  rate <- function(run) {
    draws <- NULL
    seconds <- measure$seconds(function() draws <<- run(1e6), times = 9)
    if (inherits(draws, "ergodic_fit")) draws <- as.array(draws)
    measure$smallest_ess(draws) / seconds
  }
  short <- function(run) measure$seconds(function() run(1e4), times = 30)
  our_rate <- rate(ours)
  our_time <- short(ours)
  rates <- vapply(peers, rate, 0)
  times <- vapply(peers, short, 0)
  rbind(
    measure$result(
      paste(name, "effective draws a second, a million draws"),
      names(which.max(rates)), our_rate / max(rates), 15,
      sprintf("%.0f million a second", our_rate / 1e6)
    ),
    measure$result(
      paste(name, "default fit"), names(which.min(times)),
      min(times) / our_time, 1, sprintf("%.1f ms", 1000 * our_time)
    )
  )
}

one_sample <- function(n) {
  prior <- c(list(theta = prior_normal(50, 25)), variance_prior)
  gibbs_normal(first, prior = prior, draws = n / 4, cores = 1)
}
two_groups <- function(n) {
  prior <- list(mu = prior_normal(50, 25), delta = prior_normal(0, 25))
  gibbs_compare(
    score ~ school, data = ergodic::math_scores,
    prior = c(prior, variance_prior), draws = n / 4, cores = 1
  )
}

rbind(
  compare("`gibbs_normal()`,", one_sample, peers(first, matrix(1, 31))),
  compare("`gibbs_compare()`,", two_groups, peers(score, cbind(1, sign)))
)
