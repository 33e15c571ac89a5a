#' Summarise a fit
#'
#' Estimates and diagnostics for each variable. R-hat and the bulk and tail
#' effective sample sizes are the rank-normalised ones of Vehtari and others
#' (2021), and equal those of the posterior package.
#'
#' Diagnostics are `NA` for a variable that is constant or not finite, and for
#' chains of under six draws.
#'
#' @param object A fit.
#' @param variables Names of variables, or `NULL` for all. `"theta"` stands for
#'   every `theta[...]`.
#' @param level The probability within the central interval.
#' @param ... Must be empty.
#' @return A data frame with the columns `variable`, `mean`, `sd`, `q2.5`,
#'   `median`, `q97.5`, `mcse_mean` (the Monte Carlo error of the mean),
#'   `ess_bulk`, `ess_tail` and `rhat`. The quantiles' names follow `level`.
#' @references A. Vehtari, A. Gelman, D. Simpson, B. Carpenter and P.-C. Bürkner
#'   (2021). Rank-normalization, folding, and localization: an improved R-hat
#'   for assessing convergence of MCMC. *Bayesian Analysis* 16, 667--718.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' summary(fit, c("difference", "theta"), level = 0.9)
#' @export
summary.ergodic_fit <- function(object, variables = NULL, level = 0.95, ...) {
  check_no_dots(...)
  check_is_fit(object)
  level <- check_fraction(level)
  statistics <- summarise_array(
    object$draws, select_variables(variables, fit_variables(object)), level,
    cores = object$controls$cores
  )
  percents <- format_number(50 * c(1 - level, 1 + level), digits = 12)
  colnames(statistics)[c(3, 5)] <- paste0("q", percents)
  data.frame(
    variable = rownames(statistics), statistics,
    row.names = NULL, check.names = FALSE
  )
}
