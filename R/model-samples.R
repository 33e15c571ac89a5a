# One sample, pairs or two groups, with any variances and errors.

# Which of those models it is:
#
# family      "normal", "paired" or "compare".
# means       The slots of the means, in the kernel's order.
# labels      The groups' labels if each has a variance, and otherwise NULL.
# variances, roots   The names of the variances and standard deviations.
# members     For each variance, the groups that have it.
# student     Whether the errors are t.
samples_form <- function(family, groups, likelihood, unequal = FALSE) {
  unequal <- family == "compare" && (unequal || !is.null(groups$se))
  labels <- if (unequal) list(groups$labels) else list()
  list(
    family = family, labels = labels,
    means = switch(family,
      normal = list(theta = mean_slot("theta")),
      paired = list(difference = mean_slot("difference")),
      compare = list(
        mu = mean_slot("mu", conjugate = !unequal),
        delta = mean_slot("delta", "difference", conjugate = !unequal)
      )
    ),
    variances = block_names("sigma2", labels),
    roots = block_names("sigma", labels),
    members = if (unequal) list(1, 2) else list(seq_along(groups$n)),
    student = check_choice(likelihood, c("normal", "t")) == "t"
  )
}

fit_samples <- function(form, groups, prior, prior_only, controls, call) {
  rows <- if (form$student) rows_by_group(groups)
  typical <- if (form$student) robust_groups(groups, rows, form) else groups
  prior <- samples_priors(prior, form, typical, prior_only)
  inputs <- c(sample_inputs(groups, prior_only), encode_samples(prior, form))
  if (!prior_only) check_samples_proper(groups, inputs, form)
  if (form$student) {
    inputs <- c(inputs, student_inputs(groups, rows, inputs, form))
  }
  model <- samples_model(form, groups, prior, inputs, prior_only)
  draw_variances <- variance_starts(samples_marginal(
    utils::modifyList(inputs, sample_inputs(typical, prior_only))
  ))
  draw_positive <- function() {
    variances <- stats::setNames(draw_variances(), form$variances)
    c(variances, nu = if (form$student) start_near(inputs$nu))
  }
  estimates <- stats::setNames(mean_estimates(typical$mean), names(form$means))
  start <- normal_start(controls, estimates, draw_positive, form$variances)
  if (!is.null(groups$se)) prior[form$roots] <- NULL
  fit_model(model, controls, start, call, prior)
}

# The slot of each variance: its own, unless the user gave one prior for all.
variance_slots <- function(prior, form) {
  shared <- variance_slot("sigma2", "sigma")
  lapply(own_variance_slots(form), function(own) {
    alike <- is.na(slot_key(prior, own)) && !is.na(slot_key(prior, shared))
    if (alike) shared else own
  })
}

own_variance_slots <- function(form) {
  unname(Map(variance_slot, form$variances, form$roots))
}

samples_priors <- function(prior, form, groups, prior_only) {
  nu <- if (form$student) list(df_slot("nu"))
  free <- if (is.null(groups$se)) {
    unique(c(list(variance_slot("sigma2", "sigma")), own_variance_slots(form)))
  }
  prior <- check_priors(prior, c(form$means, free, nu), prior_only)
  slots <- variance_slots(prior, form)
  for (v in seq_along(slots)) {
    prior <- if (is.null(groups$se)) {
      with_default(prior, slots[[v]], default_variance_prior(
        some_groups(groups, form$members[[v]]), form$variances[v]
      ))
    } else {
      with_default(prior, slots[[v]], prior_fixed(groups$se[v]), form$roots[v])
    }
  }
  centres <- c(mean(groups$mean), 0)
  for (i in seq_along(form$means)) {
    prior <- with_default(prior, form$means[[i]], default_mean_prior(
      centres[i], groups, vapply(slots, prior_variance_guess, 0, prior = prior),
      diff(range(groups$mean))
    ))
  }
  if (form$student) prior <- with_default(prior, nu[[1]], default_df_prior())
  in_slot_order(prior, c(form$means, slots, nu))
}

encode_samples <- function(prior, form) {
  keys <- vapply(form$means, slot_key, "", prior = prior)
  means <- if (length(keys) == 1) {
    list(theta = encode_mean_prior(prior, keys))
  } else {
    list(
      mu = encode_mean_prior(prior, "mu"),
      delta = encode_mean_prior(prior, keys[2], 1 + (keys[[2]] == "difference"))
    )
  }
  slots <- variance_slots(prior, form)
  c(
    means,
    one_or_two("sigma2", lapply(slots, encode_variance_prior, prior = prior)),
    if (form$student) list(nu = encode_variance_prior(prior, df_slot("nu")))
  )
}

# Names one or two of a kernel's inputs.
one_or_two <- function(name, values) {
  stats::setNames(values, c(name, paste0("second_", name))[seq_along(values)])
}

# The encoded priors among the inputs: a row for each mean, and a list for the
# variances.
mean_codes <- function(inputs) rbind(inputs$theta, inputs$mu, inputs$delta)

variance_codes <- function(inputs) {
  inputs[intersect(c("sigma2", "second_sigma2"), names(inputs))]
}

# From the groups' means to theta, or to mu and delta; and back.
mean_estimates <- function(means) group_means(means) / length(means)

group_means <- function(x) if (length(x) == 1) x else x[1] + c(1, -1) * x[2]

check_samples_proper <- function(groups, inputs, form) {
  means <- mean_codes(inputs)
  if (length(form$members) == 1) {
    check_variance_proper(
      groups, inputs$sigma2, means, mean_estimates(groups$mean)
    )
    return(invisible())
  }
  implied <- cbind(group_means(means[, 1]), min(means[, 2]), 0)
  for (g in 1:2) {
    check_variance_proper(
      some_groups(groups, g), variance_codes(inputs)[[g]],
      implied[g, , drop = FALSE], groups$mean[g]
    )
  }
}

samples_model <- function(form, groups, prior, inputs, prior_only) {
  two <- form$family == "compare"
  theta <- if (two) block_names("theta", list(groups$labels))
  effect <- if (form$family != "normal" && is.null(groups$se)) "effect_size"
  nu <- if (form$student) "nu"
  blocks <- c(
    scalar_blocks(names(form$means)),
    list(sigma2 = form$labels, sigma = form$labels),
    if (two) list(theta = list(groups$labels), difference = list()),
    scalar_blocks(effect, nu, character())
  )
  constant <- samples_constants(form, prior, theta)
  location <- if (form$family == "normal") "theta" else "difference"
  first <- c(if (form$family != "normal") c(location, effect), "theta", "mu")
  new_model(
    family = c(form$family, "samples", "grouped"),
    kernel = samples_kernel(form),
    inputs = c(inputs, effect_size = length(effect)), blocks = blocks,
    title = samples_title(form), description = describe_samples(form, groups),
    headline = if (location %in% constant && !two) "sigma" else location,
    shown = if (form$family == "normal") {
      names(blocks)
    } else {
      intersect(c(first, "delta", "sigma", "sigma2", nu), names(blocks))
    },
    constant = constant, data = groups, prior_only = prior_only,
    notes = if (form$student) student_notes(groups) else character(),
    tallies = if (form$student) "collapsed" else character(),
    observation = list(
      mean = theta %||% location, sd = rep_len(form$roots, length(groups$n)),
      df = nu
    )
  )
}

samples_kernel <- function(form) {
  if (form$student) {
    "student"
  } else if (form$family == "paired" || length(form$members) == 2) {
    "samples"
  } else {
    form$family
  }
}

samples_constants <- function(form, prior, theta) {
  means <- vapply(form$means, is_known, TRUE, prior = prior)
  slots <- variance_slots(prior, form)
  variances <- vapply(slots, is_known, TRUE, prior = prior)
  last <- length(means)
  null <- prior[[slot_key(prior, form$means[[last]])]]$value %in% 0
  as.character(c(
    unlist(lapply(unname(form$means[means]), names)),
    form$variances[variances], form$roots[variances],
    if (all(means)) theta,
    if (form$family != "normal" && means[last] && (all(variances) || null)) {
      "effect_size"
    },
    if (form$student && is_known(prior, df_slot("nu"))) "nu"
  ))
}

samples_title <- function(form) {
  shape <- if (form$student) "Student-t" else "normal"
  variances <- c("one", "unequal")[length(form$members)]
  spread <- paste0(
    if (form$student) "scale" else "variance", if (variances == "unequal") "s"
  )
  model <- switch(form$family,
    normal = paste("One", shape, "sample"),
    paired = paste("Pairs with", shape, "differences"),
    compare = paste("Two", shape, "groups with", variances, spread)
  )
  paste0(model, ", by Gibbs sampling")
}

describe_samples <- function(form, groups) {
  if (form$family == "compare") {
    labels <- format_label(groups$labels)
    return(c(
      paste0(labels[1], describe_sample(groups, 1), " has mean mu + delta."),
      paste0(labels[2], describe_sample(groups, 2), " has mean mu - delta."),
      paste0("The difference is ", labels[1], " minus ", labels[2], "."),
      if (form$student) "Errors have scale sigma and nu degrees of freedom."
    ))
  }
  words <- if (form$student) {
    " is Student-t with mean %s, scale sigma and nu degrees of freedom."
  } else {
    " is normal with mean %s and variance sigma2."
  }
  paste0(
    format_label(groups$outcome), describe_sample(groups, 1),
    sprintf(words, names(form$means))
  )
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
check_run.samples_model <- function(fit) check_ties(fit)

#' @export
log_factor.samples_model <- function(fit, variable, at) {
  point <- point_hypothesis(fit, variable, at)
  if (fit$model$kernel == "student") {
    return(bridged_evidence(fit, point))
  }
  exact_evidence(fit, point, samples_marginal)
}
# nolint end
