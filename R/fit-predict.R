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
  predict_new(check_is_fit(object), newdata, type)
}
