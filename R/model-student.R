# What t errors add to the models of one sample and two.

# Each group's values, in increasing order.
rows_by_group <- function(groups) {
  if (sum(groups$n) == 0) {
    return(rep(list(numeric()), length(groups$n)))
  }
  if (is.null(groups$rows)) abort_summaries("`likelihood = \"t\"`")
  rows <- group_rows(groups)
  lapply(seq_along(groups$n), function(g) sort(rows$y[rows$group == g]))
}

# The summaries that the groups would have without their outliers: medians, and
# a spread from the upper quartile of the distances to them. The median distance
# would be far too small in some samples of three or four.
robust_groups <- function(groups, rows, form) {
  if (sum(groups$n) == 0) {
    return(groups)
  }
  groups$mean <- vapply(rows, stats::median, 0)
  for (members in form$members) {
    distances <- abs(unlist(Map(`-`, rows[members], groups$mean[members])))
    quartile <- stats::quantile(distances, 0.75, names = FALSE, type = 1)
    if (quartile == 0 && any(distances > 0)) {
      quartile <- min(distances[distances > 0])
    }
    variance <- (quartile / stats::qnorm(0.875))^2
    groups$squares[members] <- (groups$n[members] - 1) * variance
  }
  groups
}

student_inputs <- function(groups, rows, inputs, form) {
  if (sum(inputs$n) == 0) rows <- lapply(rows, `[`, 0)
  runs <- lapply(rows, rle)
  means <- mean_codes(inputs)
  free <- !all(is_anchored(means))
  ties <- unlist(Map(runs, group_means(means[, 1]), f = function(run, mean) {
    max(0, run$lengths[free | run$values == mean])
  }))
  codes <- variance_codes(inputs)
  least <- Map(form$members, codes, f = function(members, code) {
    spare <- sum(ties[members] - free)
    others <- sum(inputs$n[members] - ties[members])
    if (spare > 0) check_ties_proper(groups, spare, others, code, inputs$nu)
    least_df(spare, others, code)
  })
  c(
    one_or_two("values", lapply(runs, `[[`, "values")),
    one_or_two("counts", lapply(runs, function(run) as.double(run$lengths))),
    least_nu = max(unlist(least))
  )
}

# Near zero the likelihood is of order sigma^(nu * others - spare).
check_ties_proper <- function(groups, spare, others, variance, nu) {
  excess <- switch(encoded_family(variance),
    inv_gamma = if (variance[3] == 0) spare else 0,
    half_t = spare - 1,
    fixed = 0
  )
  lowest <- if (encoded_family(nu) == "fixed") nu[3] else 0
  if (excess > 0 && excess >= lowest * others) {
    abort_improper(
      groups, "tied values", "the scale of t errors",
      if (others > 0) {
        paste0("Or fix `nu` above ", format_number(excess / others, 3), ".")
      }
    )
  }
}

check_ties <- function(fit) {
  if (has_collapsed(fit)) {
    abort(class = "ergodic_collapse", c(
      "{.arg {fit$model$data$outcome}} has too many tied values for
       {.code likelihood = \"t\"}.",
      x = "The t distribution shrinks onto the commonest value and calls the
           rest outliers, so its intervals would be far too narrow.",
      i = "Use {.code likelihood = \"normal\"}, or keep the tails light with
           {.code prior = list(nu = prior_fixed({max(4, ceiling(2 *
           fit$model$inputs$least_nu))}))}."
    ))
  }
}

# Given the errors' weights: each group's weighted mean, the precisions of
# those, and the variance that scales a conjugate prior.
student_notes <- function(groups) {
  places <- list(seq_along(groups$n))
  c(block_names("estimate", places), block_names("weight", places), "variance")
}
