#' Priors for means and variances
#'
#' A sampler's `prior` is a list of these, keyed by variable name:
#' `list(theta = prior_normal(1.9, 0.95), sigma2 = prior_inv_chisq(1, 0.01))`.
#' A prior prints its parameters and its central 95% interval.
#'
#' For a mean \eqn{\theta}:
#' * `prior_normal()` is \eqn{N(\mathrm{mean}, \mathrm{sd}^2)}, as in [dnorm()].
#' * `prior_conjugate()` is \eqn{N(\mathrm{mean}, \sigma^2 / n)} given the
#'   variance \eqn{\sigma^2}, and is worth `n` observations.
#' * `prior_flat()` is constant, and improper.
#'
#' For a variance \eqn{\sigma^2}:
#' * `prior_inv_chisq()` is the textbook's \eqn{(\nu_0, \sigma_0^2)}:
#'   \eqn{1 / \sigma^2} is gamma with shape \eqn{\nu_0 / 2} and rate
#'   \eqn{\nu_0 \sigma_0^2 / 2}. It is worth `df` observations.
#' * `prior_inv_gamma()` has a density proportional to
#'   \eqn{x^{-\mathrm{shape} - 1} e^{-\mathrm{scale} / x}}.
#' * `prior_jeffreys()` is proportional to \eqn{1 / \sigma^2}, and improper.
#'
#' `prior_half_t()` is for a standard deviation, so its key is `sigma` in place
#' of `sigma2`. `prior_gamma()` is for degrees of freedom and other positive
#' quantities. `prior_fixed()` says that the variable is known.
#'
#' In [gibbs_compare()] with unequal variances, the key `sigma2` gives each
#' group the same prior, and `"sigma2[label]"` or `"sigma[label]"` gives one
#' group its own.
#'
#' An improper prior is refused where the posterior would be improper too. For
#' several outcomes and for mixtures, see [multivariate_priors].
#'
#' @param mean The prior mean. For `prior_conjugate()` on several outcomes, a
#'   vector.
#' @param sd,variance,precision The spread of a normal prior: give one of them,
#'   and the last two by name. For `prior_inv_chisq()`, `variance` is the prior
#'   guess \eqn{\sigma_0^2}.
#' @param n The prior's worth in observations.
#' @param df Degrees of freedom.
#' @param shape,scale,rate Positive numbers.
#' @param value The known value.
#' @param ... Must be empty.
#' @return An `ergodic_prior`: a list of its parameters. None may be beyond
#'   1e100 in size, and no positive one below 1e-100; for one in the units of a
#'   variance, the limits are the squares of these.
#' @examples
#' prior_normal(1.9, 0.95)
#' prior_normal(1.9, variance = 0.95^2)
#' prior_inv_chisq(df = 1, variance = 0.01)
#' prior_inv_gamma(shape = 0.5, scale = 0.005) # the same prior
#' prior_half_t(df = 3, scale = 0.2)
#' prior_gamma(shape = 2, rate = 0.1)
#'
#' fit_with <- function(...) coef(gibbs_normal(midge, prior = list(...)))
#' fit_with(theta = prior_flat(), sigma2 = prior_jeffreys())
#' fit_with(theta = prior_conjugate(1.9, n = 1), sigma = prior_fixed(0.13))
#' @name priors
#' @export
prior_normal <- function(mean, sd, ..., variance, precision) {
  check_no_dots(...)
  if (sum(!missing(sd), !missing(variance), !missing(precision)) != 1) {
    abort("Give one of {.arg sd}, {.arg variance} and {.arg precision}.")
  }
  if (!missing(variance)) sd <- sqrt(check_size(variance, 200))
  if (!missing(precision)) sd <- 1 / sqrt(check_size(precision, 200))
  new_prior("normal", mean = check_location(mean), sd = check_size(sd))
}

#' @rdname priors
#' @export
prior_conjugate <- function(mean, n, ...) {
  check_no_dots(...)
  new_prior("conjugate", mean = check_locations(mean), n = check_size(n))
}

#' @rdname priors
#' @export
prior_flat <- function(...) {
  check_no_dots(...)
  new_prior("flat")
}

#' @rdname priors
#' @export
prior_inv_chisq <- function(df, variance, ...) {
  check_no_dots(...)
  new_prior(
    "inv_chisq", df = check_size(df), variance = check_size(variance, 200)
  )
}

#' @rdname priors
#' @export
prior_inv_gamma <- function(shape, scale, ...) {
  check_no_dots(...)
  new_prior(
    "inv_gamma", shape = check_size(shape), scale = check_size(scale, 200)
  )
}

#' @rdname priors
#' @export
prior_jeffreys <- function(...) {
  check_no_dots(...)
  new_prior("jeffreys")
}

#' @rdname priors
#' @export
prior_half_t <- function(df, scale, ...) {
  check_no_dots(...)
  new_prior("half_t", df = check_size(df), scale = check_size(scale))
}

#' @rdname priors
#' @export
prior_gamma <- function(shape, rate, ...) {
  if ("scale" %in% ...names()) {
    abort("Give {.code rate = 1 / scale} in place of {.arg scale}.")
  }
  check_no_dots(...)
  new_prior("gamma", shape = check_size(shape), rate = check_size(rate, 200))
}

#' @rdname priors
#' @export
prior_fixed <- function(value, ...) {
  check_no_dots(...)
  new_prior("fixed", value = check_numbers(value))
}

new_prior <- function(family, ...) {
  structure(list(...), family = family, class = "ergodic_prior")
}

prior_family <- function(prior) attr(prior, "family")

# The limits keep every square and product in a sampler within range.
check_size <- function(x, power = 100, arg = deparse(substitute(x))) {
  if (abs(log10(check_positive(x, arg))) > power) {
    abort_argument(arg, paste0("between 1e-", power, " and 1e", power), x)
  }
  as.double(x)
}

check_location <- function(x, arg = deparse(substitute(x))) {
  if (abs(check_number(x, arg)) > 1e100) {
    abort_argument(arg, "between -1e100 and 1e100", x)
  }
  as.double(x)
}

# Keeps names.
check_locations <- function(x, arg = deparse(substitute(x))) {
  values <- check_numbers(x, arg = arg)
  if (length(dim(drop(values))) > 1) abort_argument(arg, "a vector", x)
  check_location(unname(values[which.max(abs(values))]), arg)
  c(drop(values))
}
