# What the three ways of fitting a mixture share. Read column by column, their
# components (see R/model-components.R) are in the order of a fit's variables.
# Moments are laid out likewise, with a count and a scatter matrix.

most_components <- 100

check_mixture_size <- function(k, p) {
  if (k * p^2 > 250000) {
    abort("With {p} columns, {.arg k} must be at most {250000 %/% p^2}.")
  }
}

mixture_unknowns <- function(k, p) k * (1 + p + p * (p + 1) / 2) - 1

mixture_blocks <- function(k, columns) {
  labels <- as.character(seq_len(k))
  list(
    weight = list(labels), theta = list(labels, columns),
    Sigma = list(labels, columns, columns)
  )
}

# `y` holds the `complete` rows. `sample` is some of them, evenly spaced in
# order of their distance from the mean, which no change of units and no
# permutation of rows or columns alters.
mixture_data <- function(given, k, quiet) {
  y <- outcome_matrix(given)
  check_mixture_size(k, ncol(y))
  warn_row_numbers(y)
  complete <- stats::complete.cases(y)
  if (!any(complete)) describe_columns(y)
  y <- drop_rows(y, complete, "missing values", quiet)
  if (nrow(y) <= ncol(y)) {
    abort(
      "{.arg y} has {nrow(y)} complete row{?s}, too few for the covariance of
       {.val {shorten(colnames(y), 10)}}."
    )
  }
  columns <- describe_columns(y)
  covariance <- stats::cov(y)
  dependent <- colnames(y)[dependent_columns(covariance)]
  if (length(dependent) > 0) {
    abort_dependent(dependent, any(columns$variance == 0))
  }
  ranked <- order(distances(y, columns$mean, covariance))
  size <- max(2000, 20 * k * (ncol(y) + 1))
  sample <- y[ranked[spaced(nrow(y), size)], , drop = FALSE]
  if (distinct_rows(sample) < k) sample <- y[ranked, , drop = FALSE]
  if (distinct_rows(sample) < k) {
    abort("{.arg k} is {k}, but {.arg y} has only {distinct_rows(y)} distinct
           rows.")
  }
  list(
    y = y, complete = complete, sample = sample, mean = columns$mean,
    covariance = covariance, spread = sqrt(columns$variance)
  )
}

distinct_rows <- function(y) length(equal_rows(y)$sizes)

# Uncorrelated and of unit variance, with a column for each row of `y`.
whiten <- function(y, mean, covariance) {
  forwardsolve(covariance_factor(covariance), t(y) - mean)
}

# Squared Mahalanobis distances, for columns in any units.
distances <- function(y, mean, covariance) {
  colSums(whiten(y, mean, covariance)^2)
}
