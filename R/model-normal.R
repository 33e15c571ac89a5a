#' Mean and variance of one normal sample
#'
#' Fits \eqn{y_i \sim N(\theta, \sigma^2)} by Gibbs sampling.
#'
#' Under the semi-conjugate prior \eqn{\theta \sim N(\mu_0, \tau_0^2)} and
#' \eqn{1 / \sigma^2 \sim \mathrm{gamma}(\nu_0 / 2, \nu_0 \sigma_0^2 / 2)}, the
#' sampler alternates two draws:
#' \deqn{\theta \mid \sigma^2, y \sim N(\tau_n^2 (\mu_0 / \tau_0^2 +
#'   n \bar y / \sigma^2), \tau_n^2), \quad
#'   1 / \tau_n^2 = 1 / \tau_0^2 + n / \sigma^2}
#' \deqn{1 / \sigma^2 \mid \theta, y \sim \mathrm{gamma}((\nu_0 + n) / 2,
#'   (\nu_0 \sigma_0^2 + \sum_i (y_i - \theta)^2) / 2)}
#' The data are reduced once, so an iteration costs the same for any \eqn{n}.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `theta` | normal, conjugate, flat, fixed | at the mean, sd \eqn{10 s} |
#' | `sigma2` | inv_chisq, inv_gamma, jeffreys, fixed | df 1, at \eqn{s^2} |
#' | or `sigma` | half_t, fixed | |
#'
#' Each default is of the first family listed.
#' \eqn{s} is the sample's standard deviation, so a change of units changes
#' nothing but the units. If your prior puts the variance higher, the default
#' for `theta` widens to match. Data with no spread need your own prior for the
#' variance.
#'
#' @section Data:
#' Rows with a missing value or a blank label are dropped, and counted in a
#' message. Spaces around labels are removed. Infinite values, text and factors
#' are errors. Values must lie below 1e90 in size, with a spread above 1e-90.
#'
#' @param y A numeric vector, a formula `outcome ~ 1`, or [sample_stats()].
#' @param data A data frame, for a formula.
#' @param prior A list of [priors], keyed by variable name.
#' @param ... Must be empty.
#' @param prior_only If `TRUE`, draws from the prior. The data then serve only
#'   to scale default priors, and may be left out if there are none.
#' @inheritParams run_controls
#' @return An [ergodic_fit] with the variables `theta`, `sigma2` and `sigma`.
#' @examples
#' gibbs_normal(midge)
#'
#' # The textbook's semi-conjugate prior
#' gibbs_normal(midge, prior = list(
#'   theta = prior_normal(1.9, 0.95), sigma2 = prior_inv_chisq(1, 0.01)
#' ))
#'
#' # A known variance
#' gibbs_normal(midge, prior = list(sigma2 = prior_fixed(var(midge))))
#' @export
gibbs_normal <- function(y, data = NULL, prior = list(), ...,
                         prior_only = FALSE, draws = 2500, warmup = NULL,
                         thin = NULL, chains = 4, init = NULL, keep = NULL,
                         seed = NULL, cores = getOption("mc.cores", 2),
                         parallel = "threads", quiet = FALSE) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  groups <- if (missing(y) && prior_only) {
    empty_groups("y")
  } else {
    as_groups(y, data, "y", controls$quiet)
  }
  if (length(groups$n) > 1) {
    abort(c(
      "{.arg y} must be one sample, not {length(groups$n)} groups.",
      i = "Compare two groups with {.fn gibbs_compare}."
    ))
  }
  prior <- normal_priors(prior, groups, prior_only)
  model <- normal_model(groups, prior, prior_only)
  means <- rbind(model$inputs$theta)
  if (!prior_only) {
    check_variance_proper(groups, model$inputs$sigma2, means, groups$mean)
  }
  start <- normal_start(
    controls, c(theta = groups$mean),
    variance_starts(model$inputs, means, groups$mean, matrix(1 / groups$n))
  )
  fit_model(model, controls, start, match.call(), prior)
}

normal_slots <- function() {
  list(theta = mean_slot("theta"), sigma2 = variance_slot("sigma2", "sigma"))
}

normal_priors <- function(prior, groups, prior_only) {
  slots <- normal_slots()
  prior <- check_priors(prior, slots, prior_only) |>
    with_default(slots$sigma2, default_variance_prior(groups))
  prior |>
    with_default(slots$theta, default_mean_prior(groups$mean, groups, prior)) |>
    in_slot_order(slots)
}

normal_model <- function(groups, prior, prior_only) {
  slots <- normal_slots()
  new_model(
    family = "normal", kernel = "normal",
    inputs = c(sample_inputs(groups, prior_only), list(
      theta = encode_mean_prior(prior, "theta"),
      sigma2 = encode_variance_prior(prior, slots$sigma2)
    )),
    blocks = scalar_blocks("theta", "sigma2", "sigma"),
    title = "One normal sample, by Gibbs sampling",
    description = paste0(
      format_label(groups$outcome), describe_sample(groups, 1),
      " is normal with mean theta and variance sigma2."
    ),
    headline = if (is_known(prior, slots$theta)) "sigma" else "theta",
    constant = c(
      if (is_known(prior, slots$theta)) "theta",
      if (is_known(prior, slots$sigma2)) c("sigma2", "sigma")
    ),
    data = groups, observation = list(mean = "theta", sd = "sigma"),
    prior_only = prior_only
  )
}
