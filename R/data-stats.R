#' Data given as summary statistics
#'
#' Counts, means and standard deviations are all that a normal model needs, so
#' they give the same posterior as the rows behind them. Give `n`, `mean` and
#' `sd`; or, for estimates whose standard errors are known, as in a
#' meta-analysis, give `mean` and `se`.
#'
#' @param n,mean,sd A value for each group. The names of `mean` label the
#'   groups, and `n` and `sd` match them by name if they have names. One `n` or
#'   `sd` serves all groups, unless it is named for one. `sd` is as [sd()]
#'   computes it, and may be `NA` for a group of one. `n` may be up to
#'   \eqn{2^{53}}.
#' @param se The standard error of each `mean`, matched as `sd` is.
#' @param ... Must be empty.
#' @return An `ergodic_sample_stats`, to give to a sampler as its data.
#' @examples
#' schools <- sample_stats(
#'   n = c(31, 28), mean = c(school1 = 50.81, school2 = 46.15),
#'   sd = c(11.25, 9.05)
#' )
#' gibbs_compare(schools)
#'
#' # The effect of coaching in eight schools (Rubin, 1981)
#' coaching <- sample_stats(
#'   mean = c(A = 28, B = 8, C = -3, D = 7, E = -1, F = 1, G = 18, H = 12),
#'   se = c(15, 10, 16, 11, 9, 11, 10, 18)
#' )
#' gibbs_hierarchical(coaching)
#' @export
sample_stats <- function(n, mean, sd, se, ...) {
  check_no_dots(...)
  mean <- group_values(check_numbers(mean), "mean")
  if (!missing(se)) {
    if (!missing(n) || !missing(sd)) {
      abort("Give {.arg se}, or {.arg n} and {.arg sd}, but not both.")
    }
    se <- per_group(check_numbers(se, positive = TRUE), mean, "se")
    return(new_sample_stats(mean = mean, se = se))
  }
  n <- per_group(check_numbers(n, positive = TRUE), mean, "n")
  if (any(n != round(n) | n > 2^53)) {
    abort("{.arg n} must be whole numbers, up to 2^53.")
  }
  check_supplied(sd)
  if (!is.numeric(sd) && !is.logical(sd)) abort_argument("sd", "numbers", sd)
  sd <- check_numbers(replace(per_group(sd, mean, "sd"), n == 1, 0), arg = "sd")
  if (any(sd < 0)) abort_argument("sd", "zero or more", min(sd))
  new_sample_stats(n = n, mean = mean, sd = sd)
}

new_sample_stats <- function(...) {
  structure(list(...), class = "ergodic_sample_stats")
}

# A vector, from a table or a single row or column too, with tidy labels.
group_values <- function(x, arg) {
  if (sum(dim(x) > 1) > 1) abort_argument(arg, "a vector", x)
  x <- c(drop(x))
  if (!is.null(names(x))) {
    names(x) <- tidy_labels(names(x), arg, quiet = TRUE)
    check_names(x, arg)
  }
  x
}

per_group <- function(x, mean, arg) {
  x <- group_values(x, arg)
  # A value that is named for one group does not serve the others.
  named <- length(mean) > 1 && any(names(x) %in% names(mean))
  if (length(x) == 1 && !named) {
    return(rep(unname(x), length(mean)))
  }
  if (length(x) != length(mean)) {
    abort(
      "{.arg {arg}} has {length(x)} value{?s}, but {.arg mean} has
       {length(mean)}."
    )
  }
  if (!is.null(names(x))) {
    if (is.null(names(mean))) {
      abort("{.arg {arg}} has names, so {.arg mean} needs them too.")
    }
    x <- match_values(x, mean, arg)
  }
  unname(x)
}

# An estimate is a group of one, and `se` its known standard deviation.
stats_groups <- function(stats, label) {
  count <- length(stats$mean)
  labels <- names(stats$mean) %||%
    if (count == 1) label else as.character(seq_len(count))
  if (!is.null(stats$se)) {
    if (any(abs(log10(stats$se)) > 90)) abort_range("se")
    ones <- rep(1, count)
    groups <- new_groups(labels, ones, unname(stats$mean), 0 * ones)
    return(c(groups, list(se = stats$se)))
  }
  squares <- (stats$n - 1) * stats$sd^2
  if (any(squares == 0 & stats$sd > 0)) abort_range("sd")
  new_groups(labels, stats$n, unname(stats$mean), squares)
}

#' @export
print.ergodic_sample_stats <- function(x, ...) {
  print(data.frame(unclass(x), row.names = names(x$mean)), ...)
  invisible(x)
}
