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
  check_is_fit(object)
  nsim <- check_count(nsim)
  if (is.null(seed)) {
    if (is.null(globalenv()$.Random.seed)) stats::runif(1)
    state <- globalenv()$.Random.seed
  } else {
    withr::local_seed(check_count(seed, min = -.Machine$integer.max))
    state <- structure(seed, kind = as.list(RNGkind()))
  }
  method <- model_family(object$model)$simulate %||% simulate_groups
  `attr<-`(method(object, nsim), "seed", state)
}

simulate_groups <- function(fit, nsim) {
  data <- observed_groups(fit, "simulate them")
  check_memory(sum(data$n) + 20, nsim + 3, "nsim")
  group <- if (is.null(data$rows)) {
    rep(seq_along(data$n), data$n)
  } else {
    group_rows(data)$group
  }
  sets <- replicate_groups(fit, group, nsim)
  list2DF(stats::setNames(sets, paste0("sim_", seq_len(nsim))))
}

observed_groups <- function(fit, purpose) {
  if (sum(fit$model$data$n) == 0) {
    abort("This fit has no model for observed data, so it can't {purpose}.")
  }
  fit$model$data
}

# A list of data sets, each with an observation from each entry of `group`.
replicate_groups <- function(fit, group, count) {
  total <- draw_count(fit)
  picked <- sample.int(total, count, replace = count > total)
  used <- sort(unique(group))
  group <- match(group, used)
  rows <- observe_groups(pick_draws(fit, picked), fit$model$data$labels[used])
  rows$mean <- rows$mean[group]
  rows$sd <- rows$sd[group]
  # Small sets are made many at a time, to spare R's calls.
  batch <- as.integer(seq_len(count) %/% ceiling(2^16 / length(group)))
  split(seq_len(count), batch) |>
    lapply(replicate_sets, rows) |>
    unlist(recursive = FALSE, use.names = FALSE)
}

# A data set for each of these draws, from the distributions of its `rows`.
replicate_sets <- function(sets, rows) {
  rows$draws <- rows$draws[sets, , , drop = FALSE]
  rows$df <- rows$df[sets]
  values <- .Call(C_observations, new_stream(), rows)
  if (length(sets) == 1) {
    return(list(values))
  }
  dim(values) <- c(length(sets), length(rows$mean))
  lapply(seq_along(sets), function(i) values[i, ])
}
