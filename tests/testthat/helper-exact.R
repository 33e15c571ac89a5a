# Exact posteriors of the regression y = x b + e, with independent normal priors
# on b and the log prior `log_prior` on the variance. Given the variance the
# model is normal, so one dimension of quadrature suffices. Returns a function
# that gives the mean and sd of the combination `weights` of b, and has the mean
# of the variance as an attribute.
exact_regression <- function(y, x, means, sds, log_prior, range = c(-12, 12)) {
  x <- as.matrix(x)
  variances <- var(y) * exp(seq(range[1], range[2], length.out = 4000))
  given <- lapply(variances, function(variance) {
    precision <- crossprod(x) / variance + diag(1 / sds^2, ncol(x))
    centre <- drop(solve(precision, crossprod(x, y) / variance + means / sds^2))
    misfit <- sum((y - x %*% centre)^2) / variance +
      sum((centre - means)^2 / sds^2)
    list(
      centre = centre, covariance = solve(precision),
      log_weight = log_prior(variance) + (1 - length(y) / 2) * log(variance) -
        (misfit + c(determinant(precision)$modulus)) / 2
    )
  })
  log_weights <- vapply(given, `[[`, 0, "log_weight")
  mass <- proportions(exp(log_weights - max(log_weights)))
  structure(sigma2 = sum(mass * variances), function(weights) {
    centres <- vapply(given, \(g) sum(weights * g$centre), 0)
    spreads <- vapply(given, \(g) drop(weights %*% g$covariance %*% weights), 0)
    mean <- sum(mass * centres)
    list(mean = mean, sd = sqrt(sum(mass * (spreads + (centres - mean)^2))))
  })
}

inv_chisq_kernel <- function(df, variance) {
  function(x) -(df / 2 + 1) * log(x) - df * variance / (2 * x)
}
