# Functions whose own source ends in C, defined again from simpler ones. These
# are interpreted by the translator, and never called. In them, stand_in(x) is a
# known value with the attributes of x.

definitions <- function() {
  list(
    anyNA = function(x) any(is.na(x)),
    "%in%" = function(x, table) {
      stopifnot(!anyNA(table))
      as.vector(rowSums(outer(c(x), c(table), "=="), na.rm = TRUE) > 0)
    },
    findInterval = function(x, vec) {
      stopifnot(length(vec) > 0, !anyNA(vec), !is.unsorted(vec))
      as.vector(rowSums(outer(c(x), vec, ">=")))
    },
    range = function(dots, na_rm = FALSE) {
      x <- unlist(dots)
      c(min(x, na.rm = na_rm), max(x, na.rm = na_rm))
    },
    rowMeans = function(x, na_rm = FALSE) {
      rowSums(x, na_rm) / rowSums(!(na_rm & is.na(x)))
    },
    colMeans = function(x, na_rm = FALSE) {
      colSums(x, na_rm) / colSums(!(na_rm & is.na(x)))
    },
    cov2cor = function(v) {
      stopifnot(is.matrix(v), nrow(v) == ncol(v))
      scale <- sqrt(1 / diag(v))
      `diag<-`(scale * v * rep(scale, each = nrow(v)), 1)
    },
    chol2inv = function(x) tcrossprod(backsolve(x, diag(nrow(x)))),
    cor = define_cor, cov = define_cov, var = define_var, diff = define_diff,
    dist = define_dist, filter = define_filter, kronecker = define_kronecker,
    median = define_median, na.omit = define_na_omit, norm = define_norm,
    seq = define_seq, is.unsorted = define_is_unsorted,
    isSymmetric = define_is_symmetric, logSumExp = define_log_sum_exp,
    dmultinom = define_dmultinom, dmvnorm = define_dmvnorm, dmvt = define_dmvt
  )
}

define_cov <- function(x, y = x) {
  if (is.factor(x) || is.factor(y)) refuse("a value of class factor")
  if (!is.matrix(x) && !is.matrix(y)) {
    stopifnot(length(x) == length(y))
    return(sum((x - mean(x)) * (y - mean(y))) / max(length(x) - 1, 0))
  }
  centred <- function(x) t(t(x) - colMeans(as.matrix(x)))
  crossprod(centred(x), centred(y)) / max(NROW(x) - 1, 0)
}

define_var <- function(x, y = x, na_rm = FALSE) {
  if (na_rm) refuse("a variance without its missing values")
  define_cov(x, y)
}

define_cor <- function(x, y = x) {
  if (is.matrix(x) || is.matrix(y)) refuse("a matrix of correlations")
  max(-1, min(1, define_cov(x, y) / sqrt(define_cov(x) * define_cov(y))))
}

define_median <- function(x) {
  middle <- (length(x) + 1) / 2
  if (anyNA(x)) NA_real_ else mean(sort(x)[c(floor(middle), ceiling(middle))])
}

define_diff <- function(x, lag = 1, differences = 1) {
  shape <- attributes(diff(stand_in(x), lag, differences))
  x <- matrix(x, if (is.matrix(x)) nrow(x) else length(x))
  for (i in seq_len(differences)) {
    kept <- seq_len(max(nrow(x) - lag, 0))
    x <- x[kept + lag, , drop = FALSE] - x[kept, , drop = FALSE]
  }
  `attributes<-`(x, shape)
}

define_dist <- function(x) {
  stopifnot(is.finite(x))
  shape <- attributes(stats::dist(stand_in(x)))
  x <- as.matrix(x)
  pairs <- which(lower.tri(diag(nrow(x))), arr.ind = TRUE)
  gaps <- x[pairs[, 1], , drop = FALSE] - x[pairs[, 2], , drop = FALSE]
  `attributes<-`(sqrt(rowSums(gaps^2)), shape)
}

define_filter <- function(x, filter, method = "convolution", sides = 2,
                          init = 0 * filter) {
  if (is.matrix(x)) refuse("a filter of a matrix")
  stopifnot(!anyNA(filter), length(init) == length(filter))
  shape <- attributes(stats::as.ts(stand_in(x)))
  lags <- seq_along(filter)
  if (match.arg(method, c("convolution", "recursive")) == "recursive") {
    y <- unname(c(rev(init), x))
    for (t in length(lags) + seq_along(x)) {
      y[t] <- y[t] + sum(filter * y[t - lags])
    }
    return(`attributes<-`(y[-lags], shape))
  }
  at <- outer(seq_along(x) + (sides - 1) * (length(lags) %/% 2), lags - 1, "-")
  at[at < 1] <- NA
  `attributes<-`(matrix(c(x)[c(at)], length(x)) %*% filter, shape)
}

define_kronecker <- function(x, y) {
  if (!is.matrix(x) && !is.matrix(y)) refuse("a product of two vectors")
  if (is.list(x) || is.list(y) || max(length(dim(x)), length(dim(y))) > 2) {
    refuse("a product of arrays or lists")
  }
  x <- unname(as.matrix(x))
  y <- unname(as.matrix(y))
  slow <- function(k) rep(seq_len(dim(x)[k]), each = dim(y)[k])
  fast <- function(k) rep(seq_len(dim(y)[k]), dim(x)[k])
  x[slow(1), slow(2), drop = FALSE] * y[fast(1), fast(2), drop = FALSE]
}

define_na_omit <- function(object) {
  if (is.object(object) || is.matrix(object)) refuse("rows that are omitted")
  object[!is.na(object)]
}

define_norm <- function(x, type = "O") {
  if (is.matrix(x) == (type == "2")) refuse("this norm of this shape")
  switch(chartr("2E1", "FFO", toupper(type)),
    "F" = sqrt(sum(x^2)),
    "O" = max(colSums(abs(x))),
    "I" = max(rowSums(abs(x))),
    "M" = max(abs(x)),
    stop()
  )
}

define_seq <- function(from, to, by, length_out) {
  if (missing(length_out) || missing(by) == missing(to) || length_out < 2) {
    refuse("a length that depends on the parameters")
  }
  if (missing(by)) by <- (to - from) / (length_out - 1)
  stopifnot(is.finite(c(from, by)), length(c(from, by)) == 2)
  unname(from + (seq_len(length_out) - 1) * by)
}

define_is_unsorted <- function(x, strictly = FALSE) {
  later <- x[-1]
  earlier <- x[-length(x)]
  unsorted <- any(if (strictly) later <= earlier else later < earlier)
  if (length(x) > 1 && anyNA(x)) NA else unsorted
}

define_is_symmetric <- function(object) {
  isSymmetric(stand_in(object)) && !is_asymmetric(object, 100 * 2^-52)
}

# By the mean difference of all.equal(), over the cells that differ.
is_asymmetric <- function(x, tolerance) {
  gap <- abs(x - t(x))
  count <- sum(gap > 0)
  size <- sum(abs(x) * (gap > 0))
  limit <- tolerance * ifelse(size > tolerance * count, size, count)
  any(sum(gap) > limit, na.rm = TRUE)
}

define_log_sum_exp <- function(lx) {
  top <- max(lx)
  ifelse(is.finite(top), top + log(sum(exp(lx - top))), top)
}

define_dmultinom <- function(x, size = NULL, prob, log = FALSE) {
  stopifnot(length(x) == length(prob), is.finite(prob), prob >= 0)
  x <- as.integer(x + 0.5)
  stopifnot(sum(prob) > 0, x >= 0, is.null(size) || size == sum(x))
  terms <- ifelse(x > 0, x * log(prob / sum(prob)), 0)
  value <- lgamma(sum(x) + 1) - sum(lgamma(x + 1)) + sum(terms)
  if (log) value else exp(value)
}

define_dmvnorm <- function(x, mean = numeric(p), sigma = diag(p), log = FALSE,
                           checksymmetry = TRUE) {
  p <- if (is.matrix(x)) ncol(x) else length(x)
  kernel <- function(distance) -(p * log(2 * pi) + distance) / 2
  value <- elliptical_density(x, mean, sigma, checksymmetry, kernel)
  if (log) value else exp(value)
}

define_dmvt <- function(x, delta = numeric(p), sigma = diag(p), df = 1,
                        log = TRUE, checksymmetry = TRUE) {
  p <- if (is.matrix(x)) ncol(x) else length(x)
  stopifnot(df >= 0)
  kernel <- function(distance) {
    if (df == 0 || df == Inf) {
      return(-(p * log(2 * pi) + distance) / 2)
    }
    lgamma((p + df) / 2) - lgamma(df / 2) - p / 2 * log(pi * df) -
      (df + p) / 2 * log1p(distance / df)
  }
  value <- elliptical_density(x, delta, sigma, checksymmetry, kernel)
  if (log) value else exp(value)
}

# `kernel` takes squared distances. As in mvtnorm, a matrix that can't be
# factored gives a point mass.
elliptical_density <- function(x, centre, sigma, check, kernel) {
  columns <- if (is.matrix(x)) t(x) else matrix(x)
  stopifnot(length(centre) == nrow(columns), dim(sigma) == nrow(columns))
  if (check && is_asymmetric(sigma, 2^-26)) stop()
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
