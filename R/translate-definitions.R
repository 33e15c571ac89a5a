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
    cov = define_cov,
    var = function(x, y = x, na_rm = FALSE) {
      if (na_rm) refuse("a variance without its missing values")
      define_cov(x, y)
    },
    cor = function(x, y = x) {
      if (is.matrix(x) || is.matrix(y)) refuse("a matrix of correlations")
      max(-1, min(1, stats::cov(x, y) / (stats::sd(x) * stats::sd(y))))
    },
    cov2cor = function(v) {
      scale <- sqrt(1 / diag(v))
      `diag<-`(scale * v * rep(scale, each = nrow(v)), 1)
    },
    is.unsorted = function(x, strictly = FALSE) {
      later <- x[-1]
      earlier <- x[-length(x)]
      unsorted <- any(if (strictly) later <= earlier else later < earlier)
      if (length(x) > 1 && anyNA(x)) NA else unsorted
    },
    findInterval = function(x, vec) {
      stopifnot(!is.unsorted(vec))
      as.vector(rowSums(outer(c(x), vec, ">=")))
    },
    norm = function(x, type = "O") {
      if (is.matrix(x) == (type == "2")) refuse("this norm of this shape")
      switch(toupper(type),
        "2" = , "E" = , "F" = sqrt(sum(x^2)),
        "1" = , "O" = max(colSums(abs(x))),
        "I" = max(rowSums(abs(x))), "M" = max(abs(x)), refuse("this norm")
      )
    },
    seq = function(from, to, by, length_out) {
      if (missing(length_out) || length_out < 2 || !xor(missing(by), missing(to))) refuse("a length that varies")
      if (missing(by)) by <- (to - from) / (length_out - 1)
      stopifnot(is.finite(c(from, by)), length(c(from, by)) == 2)
      from + (seq_len(length_out) - 1) * by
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
    kronecker = function(x, y) {
      if (!is.matrix(x) && !is.matrix(y)) refuse("a product of two vectors")
      x <- as.matrix(x)
      y <- as.matrix(y)
      slow <- function(a, b) rep(seq_len(a), each = b)
      fast <- function(a, b) rep(seq_len(b), a)
      unname(
        x[slow(nrow(x), nrow(y)), slow(ncol(x), ncol(y)), drop = FALSE] *
          y[fast(nrow(x), nrow(y)), fast(ncol(x), ncol(y)), drop = FALSE]
      )
    },
    chol2inv = function(x) tcrossprod(backsolve(x, diag(nrow(x)))),
    dmultinom = define_dmultinom, dmvnorm = define_dmvnorm,
    dmvt = define_dmvt, filter = define_filter
  )
}

define_cov <- function(x, y = x) {
  if (!is.matrix(x) && !is.matrix(y)) {
    stopifnot(length(x) == length(y))
    return(sum((x - mean(x)) * (y - mean(y))) / (length(x) - 1))
  }
  centred <- function(x) t(t(x) - colMeans(as.matrix(x)))
  crossprod(centred(x), centred(y)) / (NROW(x) - 1)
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
  p <- if (is.matrix(x)) ncol(x) else length(x)
  value <- elliptical_density(x, mean, sigma, checksymmetry, function(distance) {
    -(p * log(2 * pi) + distance) / 2
  })
  if (log) value else exp(value)
}

define_dmvt <- function(x, delta = numeric(p), sigma = diag(p), df = 1,
                        log = TRUE, checksymmetry = TRUE) {
  p <- if (is.matrix(x)) ncol(x) else length(x)
  stopifnot(df >= 0)
  value <- elliptical_density(x, delta, sigma, checksymmetry, function(distance) {
    if (df == 0 || df == Inf) {
      return(-(p * log(2 * pi) + distance) / 2)
    }
    lgamma((p + df) / 2) - lgamma(df / 2) - p / 2 * log(pi * df) -
      (df + p) / 2 * log1p(distance / df)
  })
  if (log) value else exp(value)
}

# `kernel` takes squared distances. As in mvtnorm, a matrix that can't be
# factored gives a point mass.
elliptical_density <- function(x, centre, sigma, check, kernel) {
  columns <- if (is.matrix(x)) t(x) else matrix(x)
  stopifnot(length(centre) == nrow(columns), dim(sigma) == nrow(columns))
  if (check && is_asymmetric(sigma)) stop()
  columns <- unname(columns - c(centre))
  value <- tryCatch(
    {
      root <- chol(sigma)
      distance <- colSums(backsolve(root, columns, transpose = TRUE)^2)
      kernel(distance) - sum(log(diag(root)))
    },
    error = function(error) ifelse(colSums(columns != 0) == 0, Inf, -Inf)
  )
  if (is.matrix(x)) names(value) <- rownames(x)
  value
}

# By the mean difference of all.equal(), over the cells that differ.
is_asymmetric <- function(x) {
  gap <- abs(x - t(x))
  count <- sum(gap > 0)
  size <- sum(abs(x) * (gap > 0))
  limit <- 2^-26 * ifelse(size > 2^-26 * count, size, count)
  any(sum(gap) > limit, na.rm = TRUE)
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
