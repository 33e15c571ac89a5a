# Dispersed starts for a mean vector and a covariance matrix.

mvnormal_start <- function(controls, model, data) {
  inputs <- model$inputs
  n <- if (model$prior_only) 0 else nrow(data$y)
  known <- is.infinite(inputs$prior_df)
  scale <- inputs$prior_scale
  if (n > 0 && !known) scale <- scale + n * data$covariance
  typical <- if (known) scale else scale / (inputs$prior_df + n)
  draw_theta <- if (n == 0 || is.infinite(inputs$prior_n)) {
    function() inputs$prior_mean
  } else if (known || is.null(inputs$prior_factor)) {
    function() data$mean + 2 * correlated_noise(typical / n)
  } else {
    theta_starts(inputs, data$mean, scale, n)
  }
  blocks <- model$blocks[c("theta", "Sigma")]
  function(chain) {
    theta <- draw_theta()
    gap <- if (n > 0) theta - data$mean else 0 * theta
    sigma <- exp(stats::rnorm(1) / 2) * typical +
      tcrossprod(gap) * (1 + diag(1e-6, length(gap)))
    start <- array_start(controls, chain, blocks, list(theta, sigma))
    state <- start_state(c(start$theta), start$Sigma, theta, sigma)
    structure(state, init = start)
  }
}

covariance_factor <- function(covariance) {
  force(covariance)
  tryCatch(t(chol(covariance)), error = function(error) abort_singular())
}

abort_singular <- function(advice = NULL) {
  abort(c(
    "{.code Sigma} is singular or infinite to the precision of the arithmetic.",
    i = advice %||% "Check that {.arg prior} is in the units of the data, and
      that its {.arg df} is not close to one less than the number of columns."
  ))
}

correlated_noise <- function(covariance) {
  c(covariance_factor(covariance) %*% stats::rnorm(nrow(covariance)))
}

# A prior that conflicts with the data can give the posterior two modes, and a
# chain stays in the one where it starts. With Sigma integrated out, the
# likelihood of theta is N(mean, scale / (n lambda)) for a chi-square lambda. So
# starts come from a flattened grid of lambda's marginal posterior, on axes
# where that normal and the prior are both uncorrelated.
theta_starts <- function(inputs, mean, scale, n) {
  root <- covariance_factor(scale)
  axes <- svd(forwardsolve(root, inputs$prior_factor))
  gaps <- c(crossprod(axes$u, forwardsolve(root, inputs$prior_mean - mean)))
  df <- inputs$prior_df + n - length(mean)
  least <- max(0.01 * min(df, 1) / (n * (1 + sum(gaps^2))), 1e-200)
  lambda <- exp(seq(log(least), log(df + 10), length.out = 400))
  lambda <- c(lambda, df)
  variances <- outer(axes$d^2, 1 / (n * lambda), "+")
  log_marginal <- df * log(lambda) - lambda -
    colSums(log(variances) + gaps^2 / variances)
  if (!is.finite(max(log_marginal))) abort_singular()
  weights <- exp((log_marginal - max(log_marginal)) / 8)
  function() {
    own <- 1 / (n * lambda[sample.int(length(lambda), 1, prob = weights)])
    pull <- own / (own + axes$d^2)
    noise <- 2 * sqrt(own * (1 - pull)) * stats::rnorm(length(mean))
    mean + c(root %*% axes$u %*% (pull * gaps + noise))
  }
}
