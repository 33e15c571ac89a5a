#' Credible intervals
#'
#' A central interval leaves equal probability in each tail. A highest-density
#' interval is the shortest that holds `level` of the draws; for a posterior
#' with several modes it spans the gaps between them.
#'
#' @param object A fit.
#' @param parm Names of variables, their positions, or `NULL` for all.
#' @param level The probability within the interval.
#' @param type `"central"` or `"hdi"`.
#' @param ... Must be empty.
#' @return A matrix with a row for each variable. Its two columns are named for
#'   their percentiles, or `lower` and `upper` for `"hdi"`.
#' @examples
#' fit <- gibbs_normal(midge)
#' confint(fit)
#' confint(fit, "sigma2", level = 0.9, type = "hdi")
#' @exportS3Method stats::confint ergodic_fit
confint.ergodic_fit <- function(object, parm = NULL, level = 0.95,
                                type = c("central", "hdi"), ...) {
  check_no_dots(...)
  object <- check_is_fit(object)
  level <- check_fraction(level)
  type <- check_choice(type, c("central", "hdi"))
  parm <- check_quoted(parm, "parm")
  variables <- fit_variables(object)
  if (is.numeric(parm) && all(parm %in% seq_along(variables))) {
    parm <- variables[parm]
  }
  kept <- select_variables(parm, variables, "parm")
  ends <- vapply(kept, FUN.VALUE = c(lower = 0, upper = 0), function(position) {
    credible_interval(draw_column(object, position), level, type)
  })
  colnames(ends) <- variables[kept]
  if (type == "central") {
    rownames(ends) <- paste(format_number(50 * (1 + c(-1, 1) * level), 12), "%")
  }
  t(ends)
}

credible_interval <- function(x, level, type = "central") {
  if (anyNA(x)) {
    c(NA_real_, NA_real_)
  } else if (type == "central") {
    stats::quantile(x, (1 + c(-1, 1) * level) / 2, names = FALSE)
  } else {
    shortest_interval(x, level)
  }
}

# Only the two tails, where it may start and end, need to be in order.
shortest_interval <- function(x, level) {
  inside <- ceiling(level * length(x))
  starts <- length(x) - inside + 1
  x <- sort(x, partial = unique(c(starts, inside)))
  lower <- sort(x[seq_len(starts)])
  upper <- sort(x[inside:length(x)])
  best <- which.min(ifelse(upper == lower, 0, upper - lower))
  c(lower[best], upper[best])
}
