# The hierarchical model's priors: their slots, defaults and propriety.

# `variance` is "equal", "unequal" or "given". The names are the kernel's.
hierarchical_slots <- function(variance) {
  c(
    list(
      mu = mean_slot("mu", conjugate = variance == "equal"),
      tau2 = variance_slot("tau2", "tau")
    ),
    switch(variance,
      equal = list(scale = variance_slot("sigma2", "sigma")),
      unequal = list(
        nu0 = df_slot("nu0"),
        scale = list(sigma2_0 = c("inv_chisq", "inv_gamma", "gamma", "fixed"))
      )
    )
  )
}

hierarchical_priors <- function(prior, slots, groups, prior_only) {
  prior <- check_priors(prior, slots, prior_only)
  if (!is.null(prior[["tau2"]]) && is_improper(prior[["tau2"]])) {
    abort(c(
      "Jeffreys's {.arg prior} for {.code tau2} makes the posterior improper,
       whatever the data.",
      i = "Use {.code tau = prior_half_t(df, scale)} or
           {.code tau2 = prior_inv_chisq(df, variance)}."
    ))
  }
  if (!is.null(slots$nu0)) {
    prior <- prior |>
      with_default(slots$nu0, default_df_prior()) |>
      with_default(slots$scale, default_variance_prior(
        groups, "sigma2_0", harmonic_variance(groups)
      ))
  } else if (!is.null(slots$scale)) {
    prior <- with_default(prior, slots$scale, default_variance_prior(groups))
  }
  delayedAssign("typical", typical_group(groups, own_variances(
    groups, prior_variance_guess(prior, slots$scale), !is.null(slots$nu0)
  )))
  prior |>
    with_default(slots$mu, prior_normal(
      typical$mean, default_prior_width * sqrt(typical$between + max(
        typical$within, prior_variance_guess(prior, slots$tau2)
      ))
    )) |>
    with_default(slots$tau2, key = "tau", prior_half_t(
      3, sqrt(typical$within + typical$between)
    )) |>
    in_slot_order(slots)
}

# Each group's variance within, as the data or the prior's `guess` have it.
own_variances <- function(groups, guess, unequal) {
  variances <- if (!is.null(groups$se)) {
    groups$se^2
  } else if (unequal) {
    (groups$squares + guess) / groups$n
  } else {
    rep(max(pooled_variance(groups), guess), length(groups$n))
  }
  if (sum(groups$n) == 0 || max(variances) == 0) abort_no_spread(groups)
  variances
}

# The groups' centre, and their variances within and between. Each group counts
# by what it says of tau: nothing if its mean is mostly noise, and no more than
# the others however precise it is.
typical_group <- function(groups, variances) {
  noise <- variances / groups$n
  total <- noise + telling_variance(groups$mean, noise)
  weights <- proportions((min(total) / total)^2)
  centre <- sum(weights * groups$mean)
  others <- max(1 - sum(weights^2), .Machine$double.eps)
  list(
    mean = centre, within = sum(weights * variances),
    between = sum(weights * (groups$mean - centre)^2) / others
  )
}

# The noise up to which a mean still says something of tau. That is the largest
# likely tau^2, unless a few precise means happen to agree: then the typical
# noise stands, for as far as the likelihood leaves room.
telling_variance <- function(means, noise) {
  ends <- likely_tau2(means, noise, drops = c(1, 5))
  typical <- stats::quantile(noise[noise <= 25 * ends[2]], 0.5, type = 1)
  max(ends[1], min(typical, ends[2]), na.rm = TRUE)
}

# Where the log likelihood of tau^2, with mu integrated out, has fallen for good
# by each of the `drops`. A mean with no information only adds a constant.
likely_tau2 <- function(means, noise, drops) {
  log_likelihood <- function(log_tau2) {
    precision <- 1 / (noise + exp(log_tau2))
    gaps <- means - sum(proportions(precision) * means)
    (sum(log(precision) - precision * gaps^2) - log(sum(precision))) / 2
  }
  top <- log(1e5 * (max(noise) + diff(range(means))^2))
  bottom <- max(log(min(noise)) - ceiling(log(length(noise))) - 3, top - 900)
  grid <- seq(bottom, top)
  heights <- vapply(grid, log_likelihood, 0)
  vapply(max(heights) - drops, FUN.VALUE = 0, function(level) {
    last <- min(max(which(heights >= level)), length(grid) - 1)
    exp(grid[last] + (heights[last] - level) / -diff(heights[last + 0:1]))
  })
}

# What sigma2_0 estimates. Groups of under four count only if there are no
# others, because their precisions have no mean.
harmonic_variance <- function(groups) {
  varied <- groups$squares > 0
  if (!any(varied)) {
    return(0)
  }
  used <- varied & groups$n >= min(4, max(groups$n[varied]))
  precisions <- sort((groups$n[used] - 1) / groups$squares[used], TRUE)
  # One group of nearly tied values would outweigh all the rest.
  if (length(precisions) > 2) precisions[1] <- min(precisions[1:2] * c(1, 4))
  1 / mean(precisions)
}

# The observations beyond the first in groups whose values all tie.
tied_spare <- function(groups) sum(pmax(groups$n[groups$squares == 0] - 1, 0))

check_hierarchical_proper <- function(groups, inputs) {
  scale <- inputs$scale
  if (is.null(inputs$nu0)) {
    free <- matrix(0, length(groups$n), 3)
    check_variance_proper(groups, scale, free, groups$mean)
  } else if (encoded_family(scale) == "gamma") {
    lowest <- if (encoded_family(inputs$nu0) == "fixed") inputs$nu0[3] else 0
    others <- sum(groups$squares > 0)
    excess <- tied_spare(groups) - 2 * scale[2] - lowest * others
    if (excess > 0 || excess == 0 && (lowest > 0 || others == 0)) {
      abort_improper(groups, "groups whose values all tie", "`sigma2_0`")
    }
  }
  # With every value the same, both variances can go to zero together.
  halves <- c(encoded_family(scale), encoded_family(inputs$tau2)) == "half_t"
  constant <- sum(groups$squares) == 0 && stats::var(groups$mean) == 0
  if (constant && all(halves)) abort_improper(groups, "no spread")
}

check_tied_groups <- function(fit) {
  groups <- fit$model$data
  tied <- groups$labels[groups$squares == 0 & groups$n > 1]
  if (length(tied) > 0 && has_collapsed(fit)) {
    abort(class = "ergodic_collapse", c(
      "{.arg {groups$outcome}} has too many groups with no spread for
       {.code variance = \"unequal\"}: {.val {shorten(tied)}}.",
      x = "Their variances shrink to nothing, so their intervals would be far
           too narrow.",
      i = "Use {.code variance = \"equal\"}, or hold the variances together with
           {.code prior = list(nu0 = prior_fixed({max(4, ceiling(2 *
           fit$model$inputs$least_nu))}))}."
    ))
  }
}
