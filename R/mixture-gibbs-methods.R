mixture_draws <- function(fit) needed_draws(fit, fit$model$variables)

plot_mixture_fit <- function(fit, ..., columns = NULL) {
  check_no_dots(...)
  parameters <- mixture_draws(fit)
  components <- matrix(colMeans(parameters), fit$model$inputs$k)
  some <- parameters[spaced(nrow(parameters), 200), , drop = FALSE]
  plot_components(fit$model$y, components, columns, some)
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
explain_failure.mixture_model <- function(model, point) abort_singular()

#' @export
check_run.mixture_model <- function(fit) check_modes(fit)

#' @export
count_rows.mixture_model <- function(fit) nrow(fit$model$y)

#' @export
new_outcome.mixture_model <- function(fit) list()

#' @export
predict_new.mixture_model <- function(fit, newdata, type) {
  type <- check_choice(type, c("draws", mixture_types))
  parameters <- mixture_draws(fit)
  if (type != "draws") {
    return(predict_rows(fit$model, parameters, newdata, type))
  }
  if (!is.null(newdata)) {
    abort(
      "With {.arg newdata}, {.arg type} must be {.or {.val {mixture_types}}}."
    )
  }
  # For each draw, the parameters of one component, picked by its weight.
  columns <- colnames(fit$model$y)
  k <- fit$model$inputs$k
  draws <- nrow(parameters)
  below <- parameters[, seq_len(k), drop = FALSE] %*% upper.tri(diag(k))
  picked <- rowSums(below < stats::runif(draws))
  cells <- outer(
    seq_len(draws) + (picked - 1) * draws,
    seq_len(ncol(parameters) / k - 1) * k * draws, "+"
  )
  new <- normal_rows(parameters[c(cells)], 1, length(columns))
  matrix(new, draws, dimnames = list(NULL, columns))
}

#' @export
replicate_data.mixture_model <- function(fit, nsim) {
  y <- fit$model$y
  replicate_rows(mixture_draws(fit), nrow(y), colnames(y), nsim, mixed_rows)
}

#' @export
log_likelihood.mixture_model <- function(fit) {
  .Call(C_mixture_log_density, mixture_rows(fit$model$y, mixture_draws(fit)))
}

#' @export
fitted_rows.mixture_model <- function(fit) {
  draws <- mixture_draws(fit)
  components <- matrix(colMeans(draws), fit$model$inputs$k)
  theta <- components[, mean_part(fit$model$inputs$p), drop = FALSE]
  fitted_mixture(fit$model, draws, theta)
}

#' @export
own_plots.mixture_model <- function(fit) {
  list(
    default = plot_mixture_fit, density = plot_mixture_fit,
    predictive = function(fit, ...) {
      plot_replicated_rows(fit$model$y, mixture_draws(fit), mixed_rows, ...)
    }
  )
}
# nolint end
