# What a hierarchy adds to grouped data: new groups, and plots of all groups.

draw_new_groups <- function(fit, count) {
  draws <- function(variable) c(needed_draws(fit, variable))
  size <- draw_count(fit) * count
  sd <- if (!is.null(fit$model$inputs$nu0)) {
    sqrt(draws("nu0") * draws("sigma2_0") / stats::rchisq(size, draws("nu0")))
  } else if (is.null(fit$model$data$se)) {
    rep(draws("sigma"), count)
  } else {
    numeric(size)
  }
  list(mean = draws("mu") + draws("tau") * standard_normals(size), sd = sd)
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
check_run.hierarchical_model <- function(fit) check_tied_groups(fit)

#' @export
new_outcome.hierarchical_model <- function(fit) c(NextMethod(), open = TRUE)

# A label that the data lack is a new group, and the same one wherever it
# recurs.
#' @export
observe_groups.hierarchical_model <- function(fit, labels) {
  if (anyNA(labels) || !all(nzchar(labels))) {
    abort("{.arg newdata} has missing or blank labels.")
  }
  known <- fit$model$data$labels
  se <- fit$model$data$se
  if (all(labels %in% known) && is.null(se)) {
    return(NextMethod())
  }
  seen <- which(known %in% labels)
  unseen <- setdiff(labels, known)
  new <- if (length(unseen) > 0) draw_new_groups(fit, length(unseen))
  variables <- fit$model$observation
  sd <- if (is.null(se)) {
    needed_draws(fit, variables$sd[seen])
  } else {
    rep(se[seen], each = draw_count(fit))
  }
  draws <- c(needed_draws(fit, variables$mean[seen]), new$mean, sd, new$sd)
  count <- length(seen) + length(unseen)
  dim(draws) <- c(draw_count(fit), 1, 2 * count)
  place <- match(labels, c(known[seen], unseen))
  list(draws = draws, mean = place, sd = count + place)
}

#' @export
log_factor.hierarchical_model <- function(fit, variable, at) {
  point <- point_hypothesis(fit, variable, at)
  if (!is.null(fit$model$inputs$nu0)) {
    return(bridged_evidence(fit, point))
  }
  exact_evidence(fit, point, hierarchical_marginal)
}

#' @export
own_plots.hierarchical_model <- function(fit) {
  c(NextMethod(), list(
    default = plot_hierarchy, groups = plot_groups, shrinkage = plot_shrinkage
  ))
}
# nolint end
