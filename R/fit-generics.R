# What a fit asks of its model. The methods here are for a model that says
# nothing of its data, as a user's density does not.

# More lines for print().
report_lines <- function(fit) UseMethod("report_lines", fit$model)

#' @export
report_lines.ergodic_model <- function(fit) NULL

# A finding and its advice, for each sign in the tallies of a region missed.
run_doubts <- function(fit) UseMethod("run_doubts", fit$model)

#' @export
run_doubts.ergodic_model <- function(fit) list()

count_rows <- function(fit) UseMethod("count_rows", fit$model)

#' @export
count_rows.ergodic_model <- function(fit) NA

# New observations, with a row for each draw.
predict_new <- function(fit, newdata, type) UseMethod("predict_new", fit$model)

#' @export
predict_new.ergodic_model <- function(fit, newdata, type) {
  abort("This fit has no model for its data, so it can't predict them.")
}

# What `y_new` is in an expression: NULL for nothing, or a list. That has the
# `labels` of groups that are drawn apart, and is `open` if it takes others.
new_outcome <- function(fit) UseMethod("new_outcome", fit$model)

#' @export
new_outcome.ergodic_model <- function(fit) NULL

# A data frame of `nsim` replicates of the data.
replicate_data <- function(fit, nsim) UseMethod("replicate_data", fit$model)

#' @export
replicate_data.ergodic_model <- function(fit, nsim) {
  abort_no_data("simulate them")
}

# A matrix with a row for each draw and a column for each row of the data.
log_likelihood <- function(fit) UseMethod("log_likelihood", fit$model)

#' @export
log_likelihood.ergodic_model <- function(fit) abort_no_data("leave them out")

# The observed rows `y`, and their `expected` values.
fitted_rows <- function(fit) UseMethod("fitted_rows", fit$model)

#' @export
fitted_rows.ergodic_model <- function(fit) {
  abort_no_data("give their fitted values")
}

# The log Bayes factor for `variable == at`, and its Monte Carlo error.
log_factor <- function(fit, variable, at) UseMethod("log_factor", fit$model)

#' @export
log_factor.ergodic_model <- function(fit, variable, at) {
  abort(
    "{.arg fit} must come from {.fn gibbs_normal}, {.fn gibbs_compare} or
     {.fn gibbs_hierarchical}."
  )
}

# More types of plot, as a named list of functions of (fit, ...). One named
# "default" is that.
own_plots <- function(fit) UseMethod("own_plots", fit$model)

#' @export
own_plots.ergodic_model <- function(fit) {
  list(predictive = function(fit, ...) abort_no_data("replicate them"))
}

# The log density at each row of a matrix, as a function, or NULL if unknown.
exact_target <- function(model) UseMethod("exact_target")

#' @export
exact_target.ergodic_model <- function(model) NULL

# The user's functions and data, by the names of the arguments that gave them.
given_code <- function(model) UseMethod("given_code")

#' @export
given_code.ergodic_model <- function(model) c(model$user$args, model$user)

abort_no_data <- function(purpose) {
  abort("This fit has no model for observed data, so it can't {purpose}.")
}
