# The spread of rows with missing cells, which scales priors and starts.

# Their `covariance`, the diagonal `scale` of the default prior, and any columns
# that are `collinear`. See src/models/residuals.h.
estimate_spread <- function(data) {
  y <- data$y
  p <- ncol(y)
  plain <- list(covariance = diag(data$variance, p), scale = data$variance)
  if (any(data$variance == 0)) {
    return(plain)
  }
  step_cost <- p * (p^2 + length(data$patterns$rows))
  inputs <- c(data$patterns, plain["covariance"], list(
    p = p, tolerance = min(0.1 / nrow(y), 1e-3),
    steps = min(30 + 2e9 %/% step_cost, 2000)
  ))
  # Above 1, so that a relation needs a few more rows than it has columns.
  least <- min(p, 4 / 3)
  weight <- max(least, 1.15 * chance_fits(y))
  while (weight < 2 * nrow(y)) {
    found <- .Call(C_mvnormal_spread, c(inputs, weight = weight))
    covariance <- found[, -(1:2), drop = FALSE]
    suspects <- dependent_columns(covariance)
    if (length(suspects) == 0) {
      scale <- found[, 2] * weight / least
      return(list(covariance = covariance, scale = scale))
    }
    # A relation is real if it holds in more rows than it has columns.
    collinear <- complete_spread(y[, suspects, drop = FALSE])$collinear
    if (length(collinear) > 1) {
      return(c(plain, list(collinear = collinear)))
    }
    weight <- 2 * weight
  }
  plain
}

# The weight below which EM can close in on relations that hold by chance. Of k
# relations among all columns, a row with t missing cells tests k - t, and any
# k (p - k + 1) tests can be met exactly.
chance_fits <- function(y) {
  p <- ncol(y)
  k <- seq_len(p)
  tests <- cumsum(cumsum(tabulate(rowSums(is.na(y)) + 1, p)))
  max(tests[tests <= k * (p - k + 1)], 0) / p
}
