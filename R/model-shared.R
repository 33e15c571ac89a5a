# What the normal models share: default priors, propriety and starts.

# How many spreads wide the default prior of a mean is.
default_prior_width <- 10

abort_no_spread <- function(groups, key = "sigma2") {
  if (sum(groups$n) == 0) {
    abort("With no data, {.arg prior} must give every prior.")
  }
  abort(c(
    "{.arg {groups$outcome}} has no spread{if (length(groups$n) > 1)
     ' within groups' else ''}, so the data can't scale a default prior.",
    i = "Give a proper {.arg prior} for the variance, such as
         {.code list({key} = prior_inv_chisq(df, variance))}."
  ))
}

# Worth one observation at the variance within groups.
default_variance_prior <- function(groups) {
  variance <- pooled_variance(groups)
  if (variance == 0) abort_no_spread(groups)
  prior_inv_chisq(1, variance)
}

# Wide beside the spread within groups, as the data or the variance's prior have
# it, and beside the `distance` that it must cover.
default_mean_prior <- function(centre, groups, prior, distance = 0) {
  guess <- prior_variance_guess(prior, variance_slot("sigma2", "sigma"))
  variance <- max(pooled_variance(groups), guess)
  if (variance == 0 || sum(groups$n) == 0) abort_no_spread(groups)
  prior_normal(centre, default_prior_width * sqrt(variance + distance^2))
}

# Only an inverse gamma keeps the variance from zero when the means can fit the
# data exactly. A half-t does not, unless no observation is to spare.
check_variance_proper <- function(groups, variance, means, estimates) {
  anchored <- means[, 2] == Inf | means[, 3] > 0
  residual <- sum(groups$squares) > 0 || any(anchored & means[, 1] != estimates)
  spare <- sum(groups$n) - sum(!anchored)
  safe <- switch(variance[1] + 1, variance[3] > 0, spare < 1, TRUE)
  if (!residual && !safe) {
    abort(c(
      "{.arg {groups$outcome}} has no spread, so this {.arg prior} for the
       variance makes the posterior improper.",
      i = "Use {.fn prior_inv_chisq}, {.fn prior_inv_gamma} or
           {.fn prior_fixed}."
    ))
  }
}

# The likelihood's part of a kernel's inputs.
sample_inputs <- function(groups, prior_only) {
  lapply(groups[c("n", "mean", "squares")], `*`, !prior_only)
}

# A function that draws dispersed starts for the variance.
#
# A prior that conflicts with the data can give the posterior two modes, and a
# chain stays in the one where it starts. So starts come from a flattened grid
# of the variance's marginal posterior. `estimates` are the least-squares values
# of the one or two `means`, with covariance `design` times the variance.
variance_starts <- function(inputs, means, estimates, design) {
  code <- inputs$sigma2
  n <- sum(inputs$n)
  if (n == 0 || code[1] == 2) {
    guess <- if (code[1] == 0) code[3] / code[2] else code[3]
    return(function() guess * exp(stats::rnorm(1)))
  }
  informed <- means[, 2] + means[, 3] > 0
  gaps <- (estimates - means[, 1])[informed]
  squares <- sum(inputs$squares)
  ends <- c(code[3] / (n + code[2]), squares / n, code[3], squares, gaps^2)
  ends <- log(range(ends[ends > 0]))
  log_v <- seq(ends[1] - 2, ends[2] + 2, length.out = 400)
  v <- exp(log_v)
  log_prior <- if (code[1] == 0) {
    -code[2] * log_v - code[3] / v
  } else {
    log_v / 2 - (code[2] + 0.5) * log1p(v / (2 * code[2] * code[3]))
  }
  log_marginal <- log_prior - (n - nrow(means)) / 2 * log_v - squares / v / 2 +
    gap_log_density(v, gaps, means[informed, , drop = FALSE],
                    design[informed, informed, drop = FALSE])
  weights <- exp((log_marginal - max(log_marginal)) / 4)
  function() v[sample.int(length(v), 1, prob = weights)]
}

# At each variance `v`, the log density of the gaps between estimates and prior
# means: the first gap, then the second given the first.
gap_log_density <- function(v, gaps, means, design) {
  total <- slope <- residual <- 0
  for (i in seq_along(gaps)) {
    own <- if (means[i, 3] > 0) v / means[i, 3] else 1 / means[i, 2]
    variance <- own + v * design[i, i] - slope * v * design[1, i]
    residual <- gaps[i] - slope * residual
    total <- total - (log(variance) + residual^2 / variance) / 2
    slope <- v * design[1, length(gaps)] / variance
  }
  total
}

# A step draws the means first, so their starts act through the variance: where
# the user gives means alone, it starts at the spread about them.
normal_start <- function(controls, estimates, draw_variance) {
  function(chain) {
    start <- chain_start(controls, chain, c(estimates, sigma2 = NA), "sigma2")
    if (is.na(start[["sigma2"]])) {
      distance <- sum((start[names(estimates)] - estimates)^2)
      start[["sigma2"]] <- draw_variance() + distance
    }
    if (any(abs(start) > 1e200)) abort("{.arg init} is too far from the data.")
    start
  }
}

describe_sample <- function(groups, i) {
  if (groups$n[i] > 0) paste0(" (n = ", format_count(groups$n[i]), ")")
}
