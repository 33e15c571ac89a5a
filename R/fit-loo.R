#' Leave-one-out cross-validation
#'
#' `loo::loo()` and `loo::waic()` work on a fit of a built-in model whose data
#' have rows. Compare the results with `loo::loo_compare()`. The log likelihood
#' of every row at every draw must fit in memory.
#'
#' @param x A fit.
#' @param ... Passed to the loo package.
#' @param r_eff Each row's relative effective sample size. `NULL` estimates it
#'   from the chains.
#' @return That package's own object.
#' @examplesIf requireNamespace("loo", quietly = TRUE)
#' loo::loo(gibbs_compare(score ~ school, data = math_scores, draws = 500))
# nolint start: object_name_linter. The generics fix these names.
#' @exportS3Method loo::loo ergodic_fit
loo.ergodic_fit <- function(x, ..., r_eff = NULL) {
  unknown <- setdiff(...names(), c("save_psis", "cores", "is_method"))
  do.call(warn_unused, list(...)[unknown])
  log_lik <- pointwise_log_lik(x)
  r_eff <- r_eff %||% relative_efficiency(log_lik, x)
  r_eff <- c(check_numbers(r_eff, positive = TRUE))
  if (!length(r_eff) %in% c(1, ncol(log_lik))) {
    abort_argument("r_eff", "one number, or one for each row", r_eff)
  }
  loo::loo(log_lik, ..., r_eff = rep_len(r_eff, ncol(log_lik)))
}

#' @rdname loo.ergodic_fit
#' @exportS3Method loo::waic ergodic_fit
waic.ergodic_fit <- function(x, ...) loo::waic(pointwise_log_lik(x), ...)
# nolint end

pointwise_log_lik <- function(fit) {
  fit <- check_is_fit(fit, "x")
  if (fit$model$prior_only) {
    abort("{.arg x} was drawn from the prior, so no row can be left out of it.")
  }
  if (draw_count(fit) < 2) {
    abort(c(
      "{.arg x} has one draw, which is too few to leave a row out.",
      i = "Get more with {.fn extend}."
    ))
  }
  rows <- stats::nobs(fit)
  if (!is.na(rows)) check_memory(draw_count(fit), 4 * rows, "draws")
  log_likelihood(fit)
}

# As loo::relative_eff(), from the package's own faster diagnostics.
relative_efficiency <- function(log_lik, fit) {
  ess <- vapply(seq_len(ncol(log_lik)), FUN.VALUE = 0, function(i) {
    x <- log_lik[, i]
    effective_size(exp(x - max(x)), ncol(fit$draws))
  })
  replace(ess / nrow(log_lik), is.na(ess), 1)
}
