# Unequal scales and strong correlations, which expose a transposed factor.
skewed_covariance <- matrix(c(1, 0.9, -0.6, 0.9, 1, -0.5, -0.6, -0.5, 1), 3) *
  tcrossprod(c(2, 30, 0.1))

normal_table <- function(n, mean = c(a = 5, b = -100, c = 1),
                         covariance = skewed_covariance) {
  noise <- matrix(rnorm(n * length(mean)), n) %*% chol(covariance)
  structure(t(t(noise) + mean), dimnames = list(NULL, names(mean)))
}

scatter_of <- function(y, about = colMeans(y)) tcrossprod(t(y) - about)

# Checks the means of a block's draws, in the block's order.
expect_block_means <- function(fit, block, exact) {
  draws <- as.array(fit, block)
  testthat::expect_equal(dim(draws)[3], length(exact))
  for (j in seq_along(exact)) expect_mean(draws[, , j], exact[j])
}

# The normal-inverse-Wishart posterior of rows `y`, and their log evidence.
conjugate_posterior <- function(y, mean, n0, df, scale) {
  n <- nrow(y)
  p <- ncol(y)
  centre <- (n0 * mean + colSums(y)) / (n0 + n)
  after <- scale + scatter_of(y, centre) + n0 * tcrossprod(centre - mean)
  normaliser <- function(df, scale) {
    sum(lgamma((df + 1 - seq_len(p)) / 2)) - df / 2 * log(det(scale))
  }
  list(
    theta = centre, Sigma = after / (df + n - p - 1),
    evidence = normaliser(df + n, after) - normaliser(df, scale) +
      p / 2 * (log(n0 / (n0 + n)) - n * log(pi))
  )
}

normal_log_density <- function(y, mean, covariance) {
  distance <- stats::mahalanobis(y, mean, covariance)
  -(distance + log(det(2 * pi * covariance))) / 2
}

# Each component's weight times its density at the rows of `y`.
mixture_terms <- function(y, weight, theta, sigma) {
  sapply(seq_along(weight), function(j) {
    covariance <- matrix(sigma[j, , ], ncol(y))
    weight[j] * exp(normal_log_density(y, theta[j, ], covariance))
  })
}
