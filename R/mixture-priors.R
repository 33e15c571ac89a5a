# The priors that variational Bayes and the Gibbs sampler share.

mixture_slots <- function(p, ...) {
  c(list(weight = list(weight = "dirichlet")), vector_slots(p, ...))
}

# Fills in the defaults. `pilot` is an EM run on the data's sample. The
# default for Sigma has the mean precision of its components.
mixture_priors <- function(prior, slots, data, pilot, alpha,
                           within = within_covariance(data, pilot)) {
  df <- ncol(data$y) + 2
  prior |>
    with_default(slots$weight, prior_dirichlet(alpha)) |>
    with_default(slots$Sigma, prior_inv_wishart(df, df * within)) |>
    with_default(
      slots$theta, default_centre_prior(data, pilot, within, prior)
    ) |>
    in_slot_order(slots)
}

# Wide enough to reach every component, in units of the spread within them as
# the data or the user's prior have it. Any wider, and it would weigh against
# components that the data need.
default_centre_prior <- function(data, pilot, within, prior) {
  spreads <- list(within)
  if (!is.null(prior$Sigma)) {
    code <- encode_sigma_prior(prior$Sigma, colnames(data$y))
    spreads <- c(spreads, list(covariance_guess(code)))
  }
  centres <- pilot$components[, mean_part(ncol(data$y)), drop = FALSE]
  reach <- max(unlist(lapply(spreads, \(x) distances(centres, data$mean, x))))
  prior_conjugate(data$mean, 1 / min(default_prior_width^2 / 2 + reach, 1e99))
}

encode_mixture_priors <- function(prior, columns, k) {
  alpha <- prior$weight$alpha
  if (!length(alpha) %in% c(1, k) || any(alpha != alpha[1])) {
    abort(c(
      "The {.arg prior} for {.code weight} must have one {.arg alpha}, or {k}
       equal ones.",
      i = "Components are numbered only after the fit, so a prior can't tell
           them apart."
    ))
  }
  c(list(prior_alpha = alpha[1]), encode_vector_priors(prior, columns))
}

# Warns of the components whose rows have next to no spread in some direction.
warn_tied_components <- function(run, scale) {
  p <- nrow(scale)
  root <- covariance_factor(scale)
  tied <- vapply(label_order(run), function(j) {
    scatter <- component_matrix(run$moments, j, p)
    scatter[upper.tri(scatter)] <- t(scatter)[upper.tri(scatter)]
    relative <- forwardsolve(root, t(forwardsolve(root, scatter)))
    run$moments[j, 1] > p + 3 && min(eigen(relative, TRUE, TRUE)$values) < 0.01
  }, TRUE)
  if (any(tied)) {
    warn(class = "ergodic_collapsed", c(
      "Component{?s} {as.character(which(tied))} collapsed onto rows that are
       tied, or far tighter than the prior for {.code Sigma} allows.",
      i = "The prior alone sets the spread there. Look for repeated or rounded
           values, or try a smaller {.arg k}."
    ))
  }
}
