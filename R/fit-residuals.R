#' Fitted values and residuals
#'
#' `fitted()` gives the posterior mean of each row's expected value, and
#' `residuals()` the observed values less those. In a mixture, a row's expected
#' value is the components' means, weighted by its probability of each.
#' `sigma()` gives the posterior mean of each standard deviation of the errors.
#'
#' A fit of your own density has no model for its data, and so has none of
#' these. No fit has a `deviance()`, `df.residual()`, `weights()` or
#' `model.frame()`: asking is an error.
#'
#' @param object A fit of a built-in model, or an [ergodic_mixture].
#' @param ... Must be empty.
#' @return A value for each row that was fitted, in order: a vector, or a matrix
#'   if there are several outcomes. Pairs give their differences, and estimates
#'   from [sample_stats()] are a row each.
#' @examples
#' fit <- gibbs_hierarchical(weight ~ feed, data = chickwts)
#' plot(fitted(fit), residuals(fit))
#' sigma(fit)
#' @exportS3Method stats::fitted ergodic_fit
fitted.ergodic_fit <- function(object, ...) {
  check_no_dots(...)
  drop_column(fitted_rows(check_is_fit(object))$expected)
}

#' @rdname fitted.ergodic_fit
#' @exportS3Method stats::residuals ergodic_fit
residuals.ergodic_fit <- function(object, ...) {
  check_no_dots(...)
  rows <- fitted_rows(check_is_fit(object))
  drop_column(rows$y - rows$expected)
}

#' @rdname fitted.ergodic_fit
#' @exportS3Method stats::sigma ergodic_fit
sigma.ergodic_fit <- function(object, ...) { # nolint: object_name.
  check_no_dots(...)
  object <- check_is_fit(object)
  spreads <- unique(object$model$observation$sd)
  if (is.null(spreads)) lacking("sigma")()
  variable_means(object, kept_positions(object, spreads))
}

drop_column <- function(x) if (NCOL(x) == 1) c(x) else x

# R's default methods would give NULL, or some other part of the fit.
lacking <- function(name) {
  force(name)
  function(...) {
    abort(c(
      "This fit has no {.fn {name}}.",
      i = "See {.code ?fit_methods} and {.code ?ergodic_mixture} for what it
           has."
    ))
  }
}
