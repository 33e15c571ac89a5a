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
#'
#' Each default is of the first family listed, and \eqn{s} is the pooled
#' standard deviation within groups. The defaults for
#' `mu` and `delta` have sd \eqn{10 \sqrt{s^2 + d^2}}, where \eqn{d} is the
#' distance between the sample means.
#'
#' @inheritSection gibbs_normal Data
#' @param x A formula `outcome ~ group`, the first sample, or [sample_stats()]
#'   for one or both groups. Groups follow factor order, as in [t.test()].
#' @param y The second sample. Two vectors are labelled `x` and `y`.
#' @param reference The label of the group that comes second, so that the
#'   difference is the other group minus this one.
#' @inheritParams gibbs_normal
#' @return An [ergodic_fit] with the variables `mu`, `delta`, `sigma2`, `sigma`,
#'   `theta[label]` (each group's mean), `difference` and `effect_size`
#'   (the difference over `sigma`).
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' fit
#' probability(fit, difference > 0)
#' @export
gibbs_compare <- function(x, y = NULL, data = NULL, prior = list(), ...,
                          reference = NULL, prior_only = FALSE, draws = 2500,
                          warmup = NULL, thin = NULL, chains = 4, init = NULL,
                          keep = NULL, seed = NULL,
                          cores = getOption("mc.cores", 2),
                          parallel = "threads", quiet = FALSE) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  groups <- if (missing(x) && prior_only) {
    empty_groups(c("x", "y"))
  } else {
    two_groups(x, y, data, controls$quiet)
  }
  groups <- put_reference_second(groups, reference)
  prior <- compare_priors(prior, groups, prior_only)
  model <- compare_model(groups, prior, prior_only)
  means <- rbind(model$inputs$mu, model$inputs$delta)
  halves <- rbind(mu = c(1, 1), delta = c(1, -1)) / 2
  estimates <- drop(halves %*% groups$mean)
  if (!prior_only) {
    check_variance_proper(groups, model$inputs$sigma2, means, estimates)
  }
  design <- halves %*% (t(halves) / groups$n)
  start <- normal_start(
    controls, estimates, variance_starts(model$inputs, means, estimates, design)
  )
  fit_model(model, controls, start, match.call(), prior)
}

two_groups <- function(x, y, data, quiet) {
  check_supplied(x)
  if (inherits(x, "formula") && !is.null(y)) {
    if (!is.null(data)) abort("Give {.arg y} or {.arg data}, not both.")
    return(two_groups(x, NULL, y, quiet))
  }
  check_two_samples(x, y)
  groups <- as_groups(x, data, "x", quiet)
  if (!is.null(y)) groups <- bind_groups(groups, as_groups(y, NULL, "y", quiet))
  labels <- groups$labels
  if (length(labels) != 2 || anyDuplicated(labels)) {
    abort(c(
      "There must be two distinct groups, but the data have {length(labels)}:
       {.val {shorten(labels, 10)}}.",
      i = if (length(labels) == 1) {
        "Give a second sample as {.arg y}, or use {.fn gibbs_normal}."
      }
    ))
  }
  groups
}

check_two_samples <- function(x, y) {
  if (is.factor(y) || is.logical(y) && !all(is.na(y)) || is.data.frame(x)) {
    abort(c(
      "{.arg x} and {.arg y} must each be a sample of numbers, not
       {describe_value(if (is.data.frame(x)) x else y)}.",
      i = "For an outcome and its group codes, use the formula form:
           {.code gibbs_compare(outcome ~ group, data)}."
    ))
  }
}

put_reference_second <- function(groups, reference) {
  if (is.null(reference)) {
    return(groups)
  }
  if (is.atomic(reference) && length(reference) == 1) {
    reference <- as.character(reference)
  }
  if (length(reference) != 1) abort_argument("reference", "a label", reference)
  first <- check_choice(reference, groups$labels) == groups$labels[1]
  if (first) reorder_groups(groups, 2:1) else groups
}

compare_slots <- function() {
  list(
    mu = mean_slot("mu"), delta = mean_slot("delta", "difference"),
    sigma2 = variance_slot("sigma2", "sigma")
  )
}

compare_priors <- function(prior, groups, prior_only) {
  slots <- compare_slots()
  prior <- check_priors(prior, slots, prior_only) |>
    with_default(slots$sigma2, default_variance_prior(groups))
  wide <- function(centre) {
    default_mean_prior(centre, groups, prior, diff(groups$mean))
  }
  prior |>
    with_default(slots$mu, wide(mean(groups$mean))) |>
    with_default(slots$delta, wide(0)) |>
    in_slot_order(slots)
}

compare_model <- function(groups, prior, prior_only) {
  slots <- compare_slots()
  key <- slot_key(prior, slots$delta)
  theta <- block_names("theta", list(groups$labels))
  labels <- format_label(groups$labels)
  new_model(
    family = "compare", kernel = "compare",
    inputs = c(sample_inputs(groups, prior_only), list(
      mu = encode_mean_prior(prior, "mu"),
      delta = encode_mean_prior(prior, key, if (key == "delta") 1 else 2),
      sigma2 = encode_variance_prior(prior, slots$sigma2)
    )),
    blocks = c(
      scalar_blocks("mu", "delta", "sigma2", "sigma"),
      list(theta = list(groups$labels)),
      scalar_blocks("difference", "effect_size")
    ),
    title = "Two normal groups with one variance, by Gibbs sampling",
    description = c(
      paste0(labels[1], describe_sample(groups, 1), " has mean mu + delta."),
      paste0(labels[2], describe_sample(groups, 2), " has mean mu - delta."),
      paste0("The difference is ", labels[1], " minus ", labels[2], ".")
    ),
    headline = "difference",
    shown = c(
      "difference", "effect_size", "theta", "mu", "delta", "sigma", "sigma2"
    ),
    constant = compare_constants(lapply(slots, is_known, prior = prior), theta),
    data = groups, observation = list(mean = theta, sd = c("sigma", "sigma")),
    prior_only = prior_only
  )
}

compare_constants <- function(known, theta) {
  c(
    if (known$mu) "mu",
    if (known$delta) c("delta", "difference"),
    if (known$sigma2) c("sigma2", "sigma"),
    if (known$mu && known$delta) theta,
    if (known$delta) "effect_size"
  )
}
