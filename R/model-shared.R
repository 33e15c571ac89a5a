# What the normal models share: default priors, propriety and starts.

# How many spreads wide the default prior of a mean is.
default_prior_width <- 10

abort_no_spread <- function(groups, key = "sigma2") {
  if (sum(groups$n) == 0) {
    abort("With no data, {.arg prior} must give every prior.")
  }
  abort(c(
    "{.arg {groups$outcome}} has no spread{where_spread(groups)}, so the data
     can't scale a default prior.",
    i = if (all(groups$n == 1)) {
      "If each value is an estimate with a standard error, as from a study, give
       {.code sample_stats(mean = , se = )} as the data."
    },
    i = "Give a proper {.arg prior} for the variance, such as
         {.code list({deparse(as.name(key), backtick = TRUE)} =
         prior_inv_chisq(df, variance))}."
  ))
}

where_spread <- function(groups) {
  if (length(groups$n) > 1) " within groups" else groups$where %||% ""
}

# The summaries of some of the groups.
some_groups <- function(groups, chosen) {
  if (length(chosen) < length(groups$n)) {
    label <- groups$labels[chosen]
    groups$where <- paste(" in group", encodeString(label, quote = "\""))
    groups$outcome <- groups$sources[[label]] %||% groups$outcome
  }
  reorder_groups(groups, chosen)
}

# Worth one observation at the variance within groups.
default_variance_prior <- function(groups, key = "sigma2",
                                   variance = pooled_variance(groups)) {
  if (variance == 0) abort_no_spread(groups, key)
  prior_inv_chisq(1, variance)
}

# Wide beside the spread within groups, as the data or the priors' `guesses` of
# variances have it, and beside the `distance` that it must cover.
default_mean_prior <- function(centre, groups, guesses, distance = 0) {
  variance <- max(pooled_variance(groups), guesses)
  if (variance == 0 || sum(groups$n) == 0) abort_no_spread(groups)
  prior_normal(centre, default_prior_width * sqrt(variance + distance^2))
}

# Juarez and Steel's (2010) choice: from very heavy tails to nearly normal ones.
default_df_prior <- function() prior_gamma(2, 0.1)

# Whether each of the encoded priors, the rows of `means`, holds its mean at the
# prior's own as the variance goes to zero.
is_anchored <- function(means) means[, 2] == Inf | means[, 3] > 0

# Only an inverse gamma keeps the variance from zero when the means can fit the
# data exactly. A half-t does not, unless no observation is to spare.
check_variance_proper <- function(groups, variance, means, estimates) {
  anchored <- is_anchored(means)
  residual <- sum(groups$squares) > 0 || any(anchored & means[, 1] != estimates)
  spare <- sum(groups$n) - sum(!anchored)
  safe <- switch(variance[1] + 1, variance[3] > 0, spare < 1, TRUE)
  if (!residual && !safe) {
    abort_improper(groups, paste0("no spread", groups$where))
  }
}

abort_improper <- function(groups, cause, unknown = "the variance",
                           also = NULL) {
  abort(c(
    "{.arg {groups$outcome}} has {cause}, so this {.arg prior} for {unknown}
     makes the posterior improper.",
    i = "Use {.fn prior_inv_chisq}, {.fn prior_inv_gamma} or
         {.fn prior_fixed}.",
    i = also
  ))
}

# Where `spare` observations fit exactly and `others` do not, the likelihood
# grows without bound as the scale shrinks, for any degrees of freedom below
# spare / others. Returns those below which the scale is mostly held down by the
# ties; or zero, where the scale's prior, `code`, lets them halve it at most.
least_df <- function(spare, others, code) {
  worth <- switch(encoded_family(code), inv_gamma = 2 * code[2], fixed = Inf, 0)
  if (spare > 3 * worth && others > 0) 1.5 * spare / others else 0
}

# Kernels count the iterations that they spend below least_df().
has_collapsed <- function(fit) {
  "collapsed" %in% fit$model$tallies &&
    mean(fit_tallies(fit)[, "collapsed"]) > 0.1 * sampling_iterations(fit)
}

# The likelihood's part of a kernel's inputs.
sample_inputs <- function(groups, prior_only) {
  lapply(groups[c("n", "mean", "squares")], `*`, !prior_only)
}

# Returns the function that gives a chain's start: the `estimates` of the means,
# then what `draw_positive()` gives, under anything that the user gave.
#
# The means are drawn given the variances, so their starts act through those:
# where the user gives means alone, the `widened` variances start at the spread
# about them.
normal_start <- function(controls, estimates, draw_positive, widened) {
  function(chain) {
    drawn <- draw_positive()
    start <- chain_start(controls, chain, c(estimates, drawn), names(drawn))
    distance <- sum((start[seq_along(estimates)] - estimates)^2)
    free <- widened[start[widened] == drawn[widened]]
    start[free] <- start[free] + distance
    if (any(abs(start) > 1e200)) abort("{.arg init} is too far from the data.")
    start
  }
}

# A start near the centre of an encoded prior, or the value that it fixes.
start_near <- function(code) {
  typical_value(code) * exp((encoded_family(code) != "fixed") * stats::rnorm(1))
}

describe_sample <- function(groups, i) {
  if (!is.null(groups$se)) {
    paste0(" (standard error ", format_number(groups$se[i]), ")")
  } else if (groups$n[i] > 0) {
    paste0(" (n = ", format_count(groups$n[i]), ")")
  }
}
