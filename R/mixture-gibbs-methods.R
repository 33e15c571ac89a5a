mixture_family <- function() {
  list(
    explain = abort_singular, check = check_modes, predict = predict_mixture,
    simulate = function(fit, nsim) {
      y <- fit$model$y
      replicate_rows(mixture_draws(fit), nrow(y), colnames(y), nsim, mixed_rows)
    },
    log_lik = mixture_log_lik, nobs = function(fit) nrow(fit$model$y),
    fitted = function(fit) {
      draws <- mixture_draws(fit)
      components <- matrix(colMeans(draws), fit$model$inputs$k)
      theta <- components[, mean_part(fit$model$inputs$p), drop = FALSE]
      fitted_mixture(fit$model, draws, theta)
    },
    plots = list(
      default = plot_mixture_fit, density = plot_mixture_fit,
      predictive = function(fit, ...) {
        plot_replicated_rows(fit$model$y, mixture_draws(fit), mixed_rows, ...)
      }
    )
  )
}

mixture_draws <- function(fit) needed_draws(fit, fit$model$variables)

mixture_log_lik <- function(fit) {
  .Call(C_mixture_log_density, mixture_rows(fit$model$y, mixture_draws(fit)))
}

predict_mixture <- function(fit, newdata, type) {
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

plot_mixture_fit <- function(fit, ..., columns = NULL) {
  check_no_dots(...)
  parameters <- mixture_draws(fit)
  components <- matrix(colMeans(parameters), fit$model$inputs$k)
  some <- parameters[spaced(nrow(parameters), 200), , drop = FALSE]
  plot_components(fit$model$y, components, columns, some)
}
