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
#' | `nu`, for t errors | gamma, fixed | shape 2, rate 0.1 |
#'
#' Each default is of the first family listed.
#' \eqn{s} is the sample's standard deviation, so a change of units changes
#' nothing but the units. If your prior puts the variance higher, the default
#' for `theta` widens to match. Data with no spread need your own prior for the
#' variance.
#'
#' @section Outliers:
#' With `likelihood = "t"` an error is \eqn{\sigma} times a Student t with
#' \eqn{\nu} degrees of freedom, so `sigma` is a scale and not the standard
#' deviation. The data choose \eqn{\nu}: a small one lets a wild value barely
#' move the estimates, and a large one gives the normal model back. Defaults
#' then use the median, and an \eqn{s} from the upper quartile of the distances
#' to it. This needs the rows of the data, and an iteration's cost grows with
#' the number of distinct values.
#'
#' The sampler writes \eqn{y_i \sim N(\theta, \sigma^2 / w_i)} with
#' \eqn{w_i \sim \mathrm{gamma}(\nu / 2, \nu / 2)}, and slice-samples \eqn{\nu}
#' with the weights integrated out.
#'
#' Where many values tie, as ratings do, a t distribution can shrink onto the
#' commonest one and call the rest outliers. A run that does so is an error.
#'
#' @section Data:
#' Rows with a missing value or a blank label are dropped, and counted in a
#' message. That includes what a column's class calls missing, such as the codes
#' in a file from SPSS. Spaces around labels are removed, and a no-break space
#' is a space. Infinite values, text and factors are errors. Values must lie
#' below 1e90 in size, with a spread above 1e-90.
#'
#' Numbers serve as labels, but over ten with fractions among them are taken for
#' a measurement, which is an error; write `factor(dose)` if they are labels. A
#' last row that looks like a total earns a warning. So do labels such as
#' `"n/a"`, labels that differ only in case or spacing, and whole numbers that
#' behave as a measurement does.
#'
#' @param y A numeric vector, a formula `outcome ~ 1`, or [sample_stats()].
#' @param data For a formula: a data frame, or a lazy table from dbplyr.
#' @param prior A list of [priors], keyed by variable name.
#' @param ... Must be empty.
#' @param likelihood The distribution of the errors: `"normal"`, or `"t"` for
#'   data that may have outliers.
#' @param prior_only If `TRUE`, draws from the prior. The data then serve only
#'   to scale default priors, and may be left out if there are none.
#' @inheritParams run_controls
#' @return An [ergodic_fit] with the variables `theta`, `sigma2` and `sigma`,
#'   and `nu` for t errors.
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
#'
#' # A misplaced decimal point
#' gibbs_normal(c(midge, 18.2), likelihood = "t")
#' @export
gibbs_normal <- function(y, data = NULL, prior = list(), ...,
                         likelihood = c("normal", "t"),
                         prior_only = FALSE, draws = 2500, warmup = NULL,
                         thin = NULL, chains = 4, init = NULL, keep = NULL,
                         seed = NULL, cores = getOption("mc.cores", 2),
                         parallel = "threads", quiet = FALSE,
                         checkpoint = NULL) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  check_not_column(y, substitute(y), data, "1")
  groups <- if (missing(y) && prior_only) {
    empty_groups("y")
  } else {
    as_groups(y, data, "y", controls$quiet)
  }
  if (length(groups$n) > 1) {
    abort(c(
      "{.arg y} must be one sample, not {length(groups$n)} groups.",
      i = "Compare two groups with {.fn gibbs_compare}, and more with
           {.fn gibbs_hierarchical}."
    ))
  }
  form <- samples_form("normal", groups, likelihood)
  fit_samples(form, groups, prior, prior_only, controls, match.call())
}
