#' Compare two normal groups
#'
#' Fits, by Gibbs sampling, the model in which the first group is
#' \eqn{N(\mu + \delta, \sigma^2)} and the second \eqn{N(\mu - \delta,
#' \sigma^2)}. The difference, first minus second, is \eqn{2 \delta}.
#'
#' \eqn{\mu} and \eqn{\delta} are drawn together from their joint normal full
#' conditional, so the chain mixes as well for very unequal groups as for equal
#' ones. `vignette("math-scores")` works through the model.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `mu` | normal, conjugate, flat, fixed | midway between the means |
#' | `delta` or `difference` | the same | at zero |
#' | `sigma2` | inv_chisq, inv_gamma, jeffreys, fixed | df 1, at \eqn{s^2} |
#' | or `sigma` | half_t, fixed | |
#' | `nu`, for t errors | gamma, fixed | shape 2, rate 0.1 |
#'
#' Each default is of the first family listed, and \eqn{s} is the pooled
#' standard deviation within groups. The defaults for
#' `mu` and `delta` have sd \eqn{10 \sqrt{s^2 + d^2}}, where \eqn{d} is the
#' distance between the sample means.
#'
#' @section Unequal variances:
#' With `variance = "unequal"` the groups have variances \eqn{\sigma_1^2} and
#' \eqn{\sigma_2^2}, as in Welch's test, and the effect size is
#' \eqn{2 \delta / \sqrt{(\sigma_1^2 + \sigma_2^2) / 2}}. The key `sigma2` gives
#' each the same prior, independently, and `"sigma2[label]"` gives one its own;
#' likewise `sigma`. Each default is scaled to its own group.
#' [prior_conjugate()] needs a single variance, so it does not apply.
#'
#' Two estimates with known standard errors, from [sample_stats()], are this
#' model with both variances known and no effect size.
#'
#' @section Pairs:
#' With `paired = TRUE` the differences, first minus second, are one sample from
#' \eqn{N(\mathrm{difference}, \sigma^2)}. The priors are those of
#' [gibbs_normal()], with the key `difference` for `theta`, and the effect size
#' is in standard deviations of the differences. Two vectors pair by position.
#' A formula pairs by `id`, and never by the order of rows. Incomplete pairs are
#' dropped, and counted in a message. Summaries must be of the differences.
#'
#' @inheritSection gibbs_normal Outliers
#' @inheritSection gibbs_normal Data
#' @param x A formula `outcome ~ group`, the first sample, or [sample_stats()]
#'   for one or both groups. Groups follow factor order, as in [t.test()].
#' @param y The second sample. Two vectors are labelled `x` and `y`.
#' @param variance Whether the groups share a variance: `"equal"` or
#'   `"unequal"`.
#' @param paired Whether each observation has a partner in the other group.
#' @param id For a formula with `paired = TRUE`, what identifies a pair: a
#'   column of `data`, bare or quoted, or a vector.
#' @param reference The label of the group that comes second, so that the
#'   difference is the other group minus this one.
#' @inheritParams gibbs_normal
#' @return An [ergodic_fit] with the variables `mu`, `delta`, `sigma2`, `sigma`,
#'   `theta[label]` (each group's mean), `difference` and `effect_size`
#'   (the difference over `sigma`). Unequal variances are `sigma2[label]` and
#'   `sigma[label]`, and t errors add `nu`. Pairs have `difference`, `sigma2`,
#'   `sigma` and `effect_size`.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' fit
#' probability(fit, difference > 0)
#'
#' # Unequal variances, and errors that may be wild
#' gibbs_compare(score ~ school, data = math_scores,
#'               variance = "unequal", likelihood = "t")
#'
#' # Each patient took both drugs
#' gibbs_compare(extra ~ group, data = sleep, paired = TRUE, id = ID)
#' @export
gibbs_compare <- function(x, y = NULL, data = NULL, prior = list(), ...,
                          variance = c("equal", "unequal"),
                          likelihood = c("normal", "t"), paired = FALSE,
                          id = NULL, reference = NULL, prior_only = FALSE,
                          draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                          init = NULL, keep = NULL, seed = NULL,
                          cores = getOption("mc.cores", 2),
                          parallel = "threads", quiet = FALSE,
                          checkpoint = NULL) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  unequal <- check_choice(variance, c("equal", "unequal")) == "unequal"
  id <- rlang::enquo(id)
  paired <- check_pairing(check_flag(paired), id, unequal)
  check_not_column(x, substitute(x), data, "group")
  groups <- if (missing(x) && prior_only) {
    labels <- if (paired) "difference" else c("x", "y")
    put_reference_second(empty_groups(labels), reference)
  } else if (paired) {
    paired_differences(x, y, data, id, reference, controls$quiet)
  } else {
    put_reference_second(two_groups(x, y, data, controls$quiet), reference)
  }
  family <- if (paired) "paired" else "compare"
  form <- samples_form(family, groups, likelihood, unequal)
  call <- match.call()
  # Data that follow a formula unnamed get their name, for update() to replace.
  if (is.list(y) && !missing(x) && inherits(x, "formula")) {
    names(call)[names(call) == "y"] <- "data"
  }
  fit_samples(form, groups, prior, prior_only, controls, call)
}
