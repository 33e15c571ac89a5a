# Unequal scales and strong correlations, which expose a transposed factor.
skewed_covariance <- matrix(c(1, 0.9, -0.6, 0.9, 1, -0.5, -0.6, -0.5, 1), 3) *
  tcrossprod(c(2, 30, 0.1))

normal_table <- function(n, mean = c(a = 5, b = -100, c = 1),
                         covariance = skewed_covariance) {
  noise <- matrix(rnorm(n * length(mean)), n) %*% chol(covariance)
  structure(t(t(noise) + mean), dimnames = list(NULL, names(mean)))
}

scatter_of <- function(y, about = colMeans(y)) tcrossprod(t(y) - about)

# Checks the mean of each variable in an iteration by chain by variable array.
expect_means <- function(draws, exact) {
  estimates <- summarise_array(draws)
  testthat::expect_equal(nrow(estimates), length(exact))
  errors <- abs(estimates[, "mean"] - c(exact)) / estimates[, "mcse_mean"]
  testthat::expect_lt(max(errors), 4.5)
}

expect_block_means <- function(fit, block, exact) {
  expect_means(as.array(fit, block), exact)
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

# With Sigma integrated out, on a grid of theta.
semi_conjugate_grid <- function(y, prior, axes) {
  grid <- as.matrix(expand.grid(axes))
  scale <- prior$Sigma$scale + scatter_of(y)
  log_p <- normal_log_density(grid, prior$theta$mean, prior$theta$covariance) -
    (prior$Sigma$df + nrow(y)) / 2 *
      log1p(nrow(y) * mahalanobis(grid, colMeans(y), scale))
  list(theta = grid, p = proportions(exp(log_p - max(log_p))), scale = scale)
}

# The posterior means of quantities that are free of the labels, over every
# assignment of rows to k components: the sums of w^2, w theta and w Sigma.
enumerate_mixture <- function(y, k, alpha, component) {
  assignments <- as.matrix(expand.grid(rep(list(seq_len(k)), nrow(y))))
  results <- apply(assignments, 1, function(z) {
    parts <- lapply(seq_len(k), \(j) component(y[z == j, , drop = FALSE]))
    shapes <- alpha + tabulate(z, k)
    total <- sum(shapes)
    c(
      sum(lgamma(shapes), sapply(parts, `[[`, "evidence")),
      sum(shapes * (shapes + 1)) / total / (total + 1),
      sapply(parts, \(x) c(x$theta, x$Sigma)) %*% shapes / total
    )
  })
  c(results[-1, ] %*% proportions(exp(results[1, ] - max(results[1, ]))))
}

expect_enumerated <- function(fit, k, exact) {
  draws <- as.array(fit)
  weight <- draws[, , seq_len(k)]
  for (i in seq_along(exact)) {
    part <- draws[, , (i - 1) * k + seq_len(k)]
    sums <- rowSums(weight * part, dims = 2)
    expect_means(array(sums, c(dim(sums), 1)), exact[i])
  }
}
