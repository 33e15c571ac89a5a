#' Print a fit
#'
#' Shows the model and its priors in words, the estimates, and whether the
#' chains converged. Estimates are rounded at the first digit of the mean's
#' Monte Carlo error, so more draws show more digits.
#'
#' @param x A fit.
#' @param ... Unused.
#' @param rows The most variables to show.
#' @param digits Significant digits to show instead.
#' @return `x`, invisibly.
#' @examples
#' gibbs_compare(score ~ school, data = math_scores)
#' @export
print.ergodic_fit <- function(x, ..., rows = 15, digits = NULL) {
  given <- x
  x <- check_is_fit(x)
  rows <- check_count(rows)
  if (!is.null(digits)) digits <- check_count(digits, max = 22)
  model <- x$model
  shown <- shown_variables(x)
  statistics <- summarise_array(
    x$draws, utils::head(shown, rows), cores = x$controls$cores
  )
  hidden <- length(fit_variables(x)) - nrow(statistics)
  writeLines(c(
    model$title,
    wrap_lines(model$description, indent = 2),
    if (model$prior_only) "  These draws are from the prior alone.",
    prior_lines(x$prior), "",
    estimate_lines(statistics, digits),
    if (hidden > 0) {
      paste("... and", format_count(hidden), "more in summary().")
    }, "",
    wrap_lines(c(
      run_lines(x), report_lines(x), convergence_lines(x, statistics)
    ))
  ))
  invisible(given)
}

# Variables derived after the run, then the model's own choice.
shown_variables <- function(fit) {
  variables <- fit_variables(fit)
  derived <- setdiff(base_names(variables), base_names(fit$model$variables))
  preferred_positions(variables, c(derived, fit$model$shown))
}

wrap_lines <- function(text, indent = 0) {
  strwrap(text, getOption("width"), indent = indent, exdent = indent + 2)
}

prior_lines <- function(prior) {
  if (length(prior) == 0) {
    return(NULL)
  }
  default <- ifelse(vapply(prior, is_default_prior, TRUE), " (default)", "")
  words <- vapply(prior, format, "")
  c("Priors", paste0("  ", format(names(prior)), "  ", words, default))
}

estimate_lines <- function(statistics, digits = NULL) {
  rounded <- function(x, error) {
    if (is.null(digits)) format_estimate(x, error) else format_number(x, digits)
  }
  error <- statistics[, "mcse_mean"]
  # A heavy tail can leave the mean far less certain than the other end.
  interval_end <- function(end) {
    width <- 2 * abs(statistics[, end] - statistics[, "median"])
    own_error <- width / sqrt(statistics[, "ess_bulk"])
    rounded(statistics[, end], pmin(error, own_error))
  }
  columns <- list(
    mean = rounded(statistics[, "mean"], error),
    sd = rounded(statistics[, "sd"], error),
    `2.5%` = interval_end("lower"), `97.5%` = interval_end("upper"),
    ESS = format_count(round(smaller_ess(statistics))),
    `R-hat` = sprintf("%.3f", statistics[, "rhat"])
  )
  cells <- Map(names(columns), columns, f = function(name, values) {
    format(c(name, values), justify = "right")
  })
  labels <- format(c("", format_label(rownames(statistics))))
  do.call(paste, c(list(labels), unname(cells), sep = "  "))
}

run_lines <- function(fit) {
  controls <- fit$controls
  rates <- colMeans(as.matrix(acceptance_rate(fit)))
  percents <- trimws(paste(
    paste0(format_number(100 * rates, 3), "%"),
    if (length(rates) > 1) paste("for", format_label(names(rates)))
  ))
  c(
    paste0(
      ncol(fit$draws), if (ncol(fit$draws) == 1) " chain" else " chains",
      " of ", format_count(nrow(fit$draws)), " draws",
      if (controls$thin > 1) paste(", thinned by", controls$thin),
      ", after a warm-up of ", format_count(controls$warmup), ". ",
      "Acceptance rate ", toString(percents), "."
    ),
    if (fit$interrupted) "The run was interrupted."
  )
}

convergence_lines <- function(fit, statistics) {
  known <- intersect(rownames(statistics), fit$model$constant)
  c(
    if (length(known) > 0) {
      paste0("Known, so without diagnostics: ", toString(known), ".")
    },
    if (is.na(is_converged(fit))) {
      "Not checked: the run ended before its check of convergence."
    } else if (!is_converged(fit)) {
      c("Not converged.", fit$doubts, describe_problems(fit$problems))
    } else {
      sprintf(
        "Converged: every R-hat is below %s and every ESS is above %s.",
        largest_rhat, least_ess
      )
    }
  )
}
