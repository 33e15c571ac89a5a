#' Data given as summary statistics
#'
#' Counts, means and standard deviations are all that a normal model needs, so
#' they give the same posterior as the rows behind them.
#'
#' @param n,mean,sd A value for each group. The names of `mean` label the
#'   groups, and `n` and `sd` match them by name if they have names. One `n` or
#'   `sd` serves all groups. `sd` is as [sd()] computes it, and may be `NA` for
#'   a group of one.
#' @return An `ergodic_sample_stats`, to give to a sampler as its data.
#' @examples
#' schools <- sample_stats(
#'   n = c(31, 28), mean = c(school1 = 50.81, school2 = 46.15),
#'   sd = c(11.25, 9.05)
#' )
#' gibbs_compare(schools)
#' @export
sample_stats <- function(n, mean, sd) {
  mean <- c(check_numbers(mean))
  if (!is.null(names(mean))) check_names(mean, "mean")
  n <- per_group(check_numbers(n, positive = TRUE), mean, "n")
  if (any(n != round(n) | n > 2^53)) {
    abort("{.arg n} must be whole numbers, up to 2^53.")
  }
  check_supplied(sd)
  if (!is.numeric(sd) && !is.logical(sd)) abort_argument("sd", "numbers", sd)
  sd <- check_numbers(replace(per_group(sd, mean, "sd"), n == 1, 0), arg = "sd")
  if (any(sd < 0)) abort_argument("sd", "zero or more", min(sd))
  structure(list(n = n, mean = mean, sd = sd), class = "ergodic_sample_stats")
}

per_group <- function(x, mean, arg) {
  if (length(x) == 1) {
    return(rep(unname(c(x)), length(mean)))
  }
  if (length(x) != length(mean)) {
    abort(
      "{.arg {arg}} has {length(x)} value{?s}, but {.arg mean} has
       {length(mean)}."
    )
  }
  if (!is.null(names(x)) && !is.null(names(mean))) {
    x <- match_values(c(x), mean, arg)
  }
  unname(c(x))
}

stats_groups <- function(stats, label) {
  count <- length(stats$mean)
  labels <- names(stats$mean) %||%
    if (count == 1) label else as.character(seq_len(count))
  squares <- (stats$n - 1) * stats$sd^2
  if (any(squares == 0 & stats$sd > 0)) abort_range("sd")
  new_groups(labels, stats$n, unname(stats$mean), squares)
}

#' @export
print.ergodic_sample_stats <- function(x, ...) {
  print(data.frame(unclass(x), row.names = names(x$mean)), ...)
  invisible(x)
}
