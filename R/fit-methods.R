#' Standard methods for a fit
#'
#' `coef()` gives the posterior means, and `vcov()` the posterior covariance
#' matrix. `nobs()` counts the observations, or is `NA` for your own density.
#' `variable.names()` names the variables.
#' `tidy()` and `glance()`, from the generics or broom package, give data frames
#' with those packages' column names.
#'
#' @param object,x A fit.
#' @inheritParams summary.ergodic_fit
#' @param ... Must be empty. As other packages pass their own, `tidy()` and
#'   `glance()` only warn of them, and `nobs()` ignores them.
#' @param exponentiate Whether to give the exponentials of the estimate and the
#'   interval, as broom does. `std.error` stays on the variable's own scale.
#' @param robust Whether to give the median and [mad()] for the mean and sd.
#' @param conf.method `"quantile"` for a central interval, or `"HPDinterval"`
#'   for the shortest.
#' @param conf.int,conf.level Whether to give an interval, and the probability
#'   within it.
#' @return `tidy()` has a row for each variable, with `term`, `estimate` (the
#'   mean), `std.error` (the posterior sd), `conf.low`, `conf.high`, `rhat` and
#'   `ess` (the smaller of bulk and tail). `glance()` has one row, with `nobs`,
#'   `chains`, `draws` (per chain), `warmup`, `thin`, `acceptance_rate`,
#'   `max_rhat`, `min_ess`, `divergences` (of [nuts()]), `converged` and
#'   `engine`. `converged` is `NA` if the run ended before its check.
#' @seealso [fitted()][fitted.ergodic_fit] and `residuals()`.
#' @examples
#' fit <- gibbs_normal(midge)
#' coef(fit)
#' vcov(fit, c("theta", "sigma"))
#' generics::tidy(fit)
#' generics::glance(fit)
#' @name fit_methods
#' @exportS3Method stats::coef ergodic_fit
coef.ergodic_fit <- function(object, variables = NULL, ...) {
  check_no_dots(...)
  object <- check_is_fit(object)
  variable_means(object, select_variables(variables, fit_variables(object)))
}

variable_means <- function(fit, positions = seq_len(dim(fit$draws)[3])) {
  whole <- identical(positions, seq_len(dim(fit$draws)[3]))
  draws <- if (whole) fit$draws else draw_column(fit, positions)
  means <- .colMeans(draws, draw_count(fit), length(positions))
  stats::setNames(means, fit_variables(fit)[positions])
}

#' @rdname fit_methods
#' @exportS3Method stats::vcov ergodic_fit
vcov.ergodic_fit <- function(object, variables = NULL, ...) {
  check_no_dots(...)
  draws <- as.array(object, variables)
  count <- draw_count(object)
  size <- dim(draws)[3]
  check_memory(size, size, "variables")
  # A BLAS product is faster than cov(). Taken about the first draw, it loses
  # nothing to an offset, and is exactly zero for a constant.
  gaps <- draws - rep.int(draws[1, 1, ], rep.int(count, size))
  attributes(gaps) <- list(
    dim = c(count, size), dimnames = list(NULL, dimnames(draws)[[3]])
  )
  squares <- crossprod(gaps) - count * tcrossprod(colMeans(gaps))
  squares / if (count > 1) count - 1 else NA
}

#' @rdname fit_methods
#' @exportS3Method stats::nobs ergodic_fit
nobs.ergodic_fit <- function(object, ...) { # nolint: object_name.
  count <- count_rows(check_is_fit(object))
  if (isTRUE(count > .Machine$integer.max)) count else as.integer(count)
}

# nolint start: object_name_linter. The generics fix these names.
#' @rdname fit_methods
#' @exportS3Method stats::variable.names ergodic_fit
variable.names.ergodic_fit <- function(object, ...) {
  check_no_dots(...)
  object <- check_is_fit(object)
  fit_variables(object)
}

#' @rdname fit_methods
#' @exportS3Method generics::tidy ergodic_fit
tidy.ergodic_fit <- function(x, variables = NULL, conf.int = TRUE,
                             conf.level = 0.95, ..., exponentiate = FALSE,
                             robust = FALSE, conf.method = "quantile") {
  warn_unused(...)
  interval <- check_flag(conf.int)
  level <- check_fraction(conf.level)
  method <- check_choice(conf.method, c("quantile", "HPDinterval"))
  # nolint end
  table <- summary(x, variables, level)
  tidied <- data.frame(
    term = table$variable, estimate = table$mean, std.error = table$sd,
    conf.low = table[[4]], conf.high = table[[6]], rhat = table$rhat,
    ess = smaller_ess(table)
  )
  if (check_flag(robust)) {
    tidied$estimate <- table$median
    tidied$std.error <- unname(apply(as.matrix(x, variables), 2, stats::mad))
  }
  if (method == "HPDinterval") {
    tidied[4:5] <- unname(stats::confint(x, table$variable, level, "hdi"))
  }
  if (check_flag(exponentiate)) tidied[c(2, 4, 5)] <- exp(tidied[c(2, 4, 5)])
  if (interval) tidied else tidied[-(4:5)]
}

#' @rdname fit_methods
#' @exportS3Method generics::glance ergodic_fit
glance.ergodic_fit <- function(x, ...) { # nolint: object_name.
  warn_unused(...)
  x <- check_is_fit(x)
  table <- summary(x)
  tallies <- fit_tallies(x)
  extreme <- function(f, x) if (all(is.na(x))) NA_real_ else f(x, na.rm = TRUE)
  data.frame(
    nobs = stats::nobs(x), chains = ncol(x$draws), draws = nrow(x$draws),
    warmup = x$controls$warmup, thin = x$controls$thin,
    acceptance_rate = mean(acceptance_rate(x)),
    max_rhat = extreme(max, table$rhat),
    min_ess = extreme(min, smaller_ess(table)),
    divergences = sum(tallies[, colnames(tallies) == "divergent"]),
    converged = is_converged(x), engine = x$engine
  )
}
