#' Summarise a fit
#'
#' Estimates and diagnostics for each variable. R-hat and the bulk and tail
#' effective sample sizes are the rank-normalised ones of Vehtari and others
#' (2021), and equal those of the posterior package.
#'
#' For \eqn{S} draws with autocorrelations \eqn{\rho_t}, in half-chains of
#' length \eqn{n} with mean variance \eqn{W} and whose means have variance
#' \eqn{B},
#' \deqn{\mathrm{ESS} = \frac{S}{1 + 2 \sum_{t \ge 1} \rho_t}, \qquad
#'   \hat R = \sqrt{\frac{n - 1}{n} + \frac{B}{W}}.}{
#'   ESS = S / (1 + 2 sum(rho_t)),  R-hat = sqrt((n - 1) / n + B / W).}
#' `mcse_mean` is \eqn{\mathrm{sd} / \sqrt{\mathrm{ESS}}}{sd / sqrt(ESS)} for
#' the draws themselves. `ess_bulk` takes the normal scores of their ranks, and
#' `ess_tail` the worse of the indicators of the 5% and 95% quantiles. `rhat` is
#' the worse for the scores of the draws and of their distances from the median.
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
  object <- check_is_fit(object)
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
