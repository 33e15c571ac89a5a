# Functions whose own source ends in C, defined again from simpler ones. These
# are interpreted by the translator, and never called.

definitions <- function() {
  list(
    anyNA = function(x) any(is.na(x)),
    range = function(dots, na_rm = FALSE) {
      x <- unlist(dots)
      c(min(x, na.rm = na_rm), max(x, na.rm = na_rm))
    },
    mean = function(x, na_rm = FALSE) {
      sum(x, na.rm = na_rm) / (if (na_rm) sum(!is.na(x)) else length(x))
    },
    var = function(x) {
      if (is.matrix(x)) {
        return(crossprod(t(t(x) - colMeans(x))) / (nrow(x) - 1))
      }
      sum((x - mean(x))^2) / (length(x) - 1)
    },
    median = function(x) {
      middle <- (length(x) + 1) / 2
      if (anyNA(x)) NA_real_ else mean(sort(x)[c(floor(middle), ceiling(middle))])
    },
    rowMeans = function(x, na_rm = FALSE) {
      rowSums(x, na_rm) / (if (na_rm) rowSums(!is.na(x)) else ncol(x))
    },
    colMeans = function(x, na_rm = FALSE) {
      colSums(x, na_rm) / (if (na_rm) colSums(!is.na(x)) else nrow(x))
    },
    chol2inv = function(x) tcrossprod(backsolve(x, diag(nrow(x)))),
    dmultinom = define_dmultinom, dmvnorm = define_dmvnorm,
    filter = define_filter
  )
}

define_dmultinom <- function(x, size = NULL, prob, log = FALSE) {
  stopifnot(length(x) == length(prob), is.finite(prob), prob >= 0, sum(prob) > 0)
  x <- as.integer(x + 0.5)
  stopifnot(x >= 0, is.null(size) || size == sum(x))
  terms <- ifelse(x > 0, x * log(prob / sum(prob)), 0)
  value <- lgamma(sum(x) + 1) - sum(lgamma(x + 1)) + sum(terms)
  if (log) value else exp(value)
}

define_dmvnorm <- function(x, mean = numeric(p), sigma = diag(p), log = FALSE,
                           checksymmetry = TRUE) {
  columns <- if (is.matrix(x)) t(x) else matrix(x)
  p <- nrow(columns)
  stopifnot(length(mean) == p, ncol(sigma) == p)
  if (checksymmetry) {
    # The mean difference of all.equal(), over the cells that differ.
    differs <- sigma != t(sigma)
    size <- sum(abs(sigma) * differs)
    size <- ifelse(size > 2^-26 * sum(differs), size, sum(differs))
    if (any(sum(abs(sigma - t(sigma))) > 2^-26 * size, na.rm = TRUE)) stop()
  }
  columns <- unname(columns - c(mean))
  value <- tryCatch(
    {
      root <- chol(sigma)
      distances <- colSums(backsolve(root, columns, transpose = TRUE)^2)
      -sum(log(diag(root))) - p * log(2 * pi) / 2 - distances / 2
    },
    error = function(error) ifelse(colSums(columns != 0) == 0, Inf, -Inf)
  )
  if (is.matrix(x)) names(value) <- rownames(x)
  if (log) value else exp(value)
}

define_filter <- function(x, filter, method = "convolution", init = 0 * filter) {
  if (!startsWith("recursive", method) || is.object(x) || is.matrix(x)) {
    refuse("a filter that is not recursive, on a plain vector")
  }
  stopifnot(!anyNA(filter), length(init) == length(filter))
  lags <- seq_along(filter)
  y <- unname(c(rev(init), x))
  for (t in length(filter) + seq_along(x)) {
    y[t] <- y[t] + sum(filter * y[t - lags])
  }
  y <- y[-lags]
  attr(y, "tsp") <- c(1, length(y), 1)
  class(y) <- "ts"
  y
}
