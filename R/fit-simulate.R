#' Simulate replicated data
#'
#' Draws whole data sets from the posterior predictive distribution. Each comes
#' from one draw of the parameters, picked at random, and has the groups of the
#' observed data.
#'
#' @param object A fit of a model with data.
#' @param nsim The number of data sets.
#' @param seed A whole number, which leaves R's own generator untouched, or
#'   `NULL` to use that generator.
#' @param ... Must be empty.
#' @return A data frame with the columns `sim_1`, `sim_2` and so on, and a row
#'   for each complete row of the data, in order. Data given as summaries are
#'   replicated group by group. As in [stats::simulate()], the attribute
#'   `"seed"` repeats the result.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' replicates <- simulate(fit, nsim = 1000)
#' mean(sapply(replicates, max) > max(math_scores$score))
#' @exportS3Method stats::simulate ergodic_fit
simulate.ergodic_fit <- function(object, # nolint: object_name.
                                 nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  object <- check_is_fit(object)
  nsim <- check_count(nsim)
  if (is.null(seed)) {
    if (is.null(globalenv()$.Random.seed)) stats::runif(1)
    state <- globalenv()$.Random.seed
  } else {
    withr::local_seed(check_count(seed, min = -.Machine$integer.max))
    state <- structure(seed, kind = as.list(RNGkind()))
  }
  `attr<-`(replicate_data(object, nsim), "seed", state)
}
