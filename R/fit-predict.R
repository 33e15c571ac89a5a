#' Predict new observations
#'
#' Draws from the posterior predictive distribution: one new observation from
#' each group for each draw of the parameters. [set.seed()] makes it
#' repeatable.
#'
#' With \eqn{\phi} for all the parameters, a new observation has the density
#' \deqn{p(\tilde y \mid y) = \int p(\tilde y \mid \phi)\, p(\phi \mid y)\,
#'   d\phi.}{p(y_new | y) = integral of p(y_new | phi) p(phi | y) over phi.}
#' So row \eqn{s} holds \eqn{\theta_j + \sigma_j e} for group \eqn{j}, with the
#' parameters of draw \eqn{s} and a standard normal or t error \eqn{e}. In
#' [gibbs_hierarchical()] an unseen label is a new group, whose \eqn{\theta_j}
#' is first drawn from \eqn{N(\mu, \tau^2)}.
#'
#' @param object A fit of a model with data.
#' @param newdata The groups to predict: their labels, or a data frame with the
#'   grouping column. `NULL` gives each group once. A grouping that depends
#'   on all the rows, such as `cut(weight, 3)`, is applied to the fitted and the
#'   new ones together, and must leave the fitted ones in their groups.
#' @param type `"draws"`.
#' @param ... Must be empty.
#' @return A matrix with a row for each draw and a column for each group.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' new_scores <- predict(fit)
#' mean(new_scores[, "school1"] > new_scores[, "school2"])
#' @export
predict.ergodic_fit <- function(object, newdata = NULL, type = "draws", ...) {
  check_no_dots(...)
  check_is_fit(object)
  method <- model_family(object$model)$predict %||% predict_groups
  method(object, newdata, type)
}

predict_groups <- function(fit, newdata, type) {
  if (is.null(fit$model$data)) {
    abort("This fit has no model for its data, so it can't predict them.")
  }
  check_choice(type, "draws")
  labels <- new_labels(fit$model$data, newdata)
  if (!is.null(model_family(fit$model)$observe)) {
    check_new_groups(newdata, labels, fit$model$data$labels)
  }
  check_memory(draw_count(fit), 4 * length(labels), "newdata")
  new <- .Call(C_observations, new_stream(), observe_groups(fit, labels))
  dim(new) <- c(draw_count(fit), length(labels))
  dimnames(new) <- list(NULL, labels)
  new
}

# The package's own variates cost a fraction of R's, and follow set.seed()
# through their stream.
new_stream <- function() .Call(C_streams, sample.int(2^51, 1), 1)[[1]]

standard_normals <- function(n) .Call(C_variates, new_stream(), n, 2L, 0)

# The distribution of an observation from each labelled group: an array of
# `draws`, each group's `mean` and `sd` as positions among its variables and,
# for t errors, a `df` per draw.
observe_groups <- function(fit, labels) {
  observe <- model_family(fit$model)$observe %||% observe_known_groups
  observe(fit, labels)
}

# The same, with `mean` and `sd` as matrices that have a row per draw.
group_parameters <- function(fit, labels) {
  observed <- observe_groups(fit, labels)
  list(
    mean = draw_matrix(observed, observed$mean),
    sd = draw_matrix(observed, observed$sd), df = observed$df
  )
}

observe_known_groups <- function(fit, labels) {
  observation <- fit$model$observation
  known <- fit$model$data$labels
  group <- match(labels, known)
  if (anyNA(group)) {
    abort_unknown("`newdata` group", labels[is.na(group)][1], known)
  }
  list(
    draws = fit$draws, mean = kept_positions(fit, observation$mean[group]),
    sd = kept_positions(fit, observation$sd[group]),
    df = if (!is.null(observation$df)) c(needed_draws(fit, observation$df))
  )
}
