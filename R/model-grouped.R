# One normal outcome in groups: what the models of samples and of a hierarchy
# do with their data.

# The distribution of an observation from each labelled group: an array of
# `draws`, each group's `mean` and `sd` as positions among its variables and,
# for t errors, a `df` per draw.
observe_groups <- function(fit, labels) UseMethod("observe_groups", fit$model)

#' @export
observe_groups.grouped_model <- function(fit, labels) {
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

# The same, with `mean` and `sd` as matrices that have a row per draw.
group_parameters <- function(fit, labels) {
  observed <- observe_groups(fit, labels)
  list(
    mean = draw_matrix(observed, observed$mean),
    sd = draw_matrix(observed, observed$sd), df = observed$df
  )
}

# The package's own variates cost a fraction of R's, and follow set.seed()
# through their stream.
new_stream <- function() .Call(C_streams, sample.int(2^51, 1), 1)[[1]]

standard_normals <- function(n) .Call(C_variates, new_stream(), n, 2L, 0)

observed_groups <- function(fit, purpose) {
  if (count_rows(fit) == 0) abort_no_data(purpose)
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

# Where each group is one number, such as an estimate, that number is its row.
observed_rows <- function(data) {
  if (is.null(data$rows) && all(data$n == 1)) {
    return(list(y = data$mean, group = seq_along(data$mean)))
  }
  group_rows(data)
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
count_rows.grouped_model <- function(fit) sum(fit$model$data$n)

#' @export
new_outcome.grouped_model <- function(fit) fit$model$data["labels"]

#' @export
predict_new.grouped_model <- function(fit, newdata, type) {
  check_choice(type, "draws")
  data <- fit$model$data
  labels <- new_labels(data, newdata)
  if (isTRUE(new_outcome(fit)$open)) {
    check_new_groups(newdata, labels, data$labels)
  }
  check_memory(draw_count(fit), 4 * length(labels), "newdata")
  new <- .Call(C_observations, new_stream(), observe_groups(fit, labels))
  dim(new) <- c(draw_count(fit), length(labels))
  dimnames(new) <- list(NULL, labels)
  new
}

#' @export
replicate_data.grouped_model <- function(fit, nsim) {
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

#' @export
log_likelihood.grouped_model <- function(fit) {
  data <- observed_groups(fit, "leave them out")
  rows <- observed_rows(data)
  parameters <- group_parameters(fit, data$labels)
  df <- parameters$df
  constant <- if (is.null(df)) stats::dnorm(0) else stats::dt(0, df)
  log_lik <- matrix(0, draw_count(fit), length(rows$y))
  for (members in split(seq_along(rows$y), rows$group)) {
    mean <- parameters$mean[, rows$group[members[1]]]
    sd <- parameters$sd[, rows$group[members[1]]]
    peak <- log(constant / sd)
    for (i in members) {
      square <- ((rows$y[i] - mean) / sd)^2
      drop <- if (is.null(df)) square else (df + 1) * log1p(square / df)
      log_lik[, i] <- peak - drop / 2
    }
  }
  log_lik
}

#' @export
fitted_rows.grouped_model <- function(fit) {
  rows <- observed_rows(observed_groups(fit, "give their fitted values"))
  means <- kept_positions(fit, fit$model$observation$mean)
  list(y = rows$y, expected = unname(variable_means(fit, means))[rows$group])
}

#' @export
own_plots.grouped_model <- function(fit) list(predictive = plot_predictive)
# nolint end
