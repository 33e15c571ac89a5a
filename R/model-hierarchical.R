#' Many normal groups whose means share a distribution
#'
#' Fits the hierarchical model \eqn{y_{ij} \sim N(\theta_j, \sigma^2)} with
#' \eqn{\theta_j \sim N(\mu, \tau^2)}. Each group's estimate is pulled towards
#' the others, the more so the smaller the group is. Groups of one are welcome.
#'
#' With \eqn{\theta} integrated out, the mean of group \eqn{j} is
#' \eqn{N(\mu, \tau^2 + \sigma^2 / n_j)}. An iteration slice-samples
#' \eqn{\tau^2} from that margin, so the chain mixes even when the groups barely
#' differ. It then draws \eqn{\mu}, each
#' \deqn{\theta_j \mid \mu, \tau^2, \sigma^2, y \sim N(v_j (n_j \bar y_j /
#'   \sigma^2 + \mu / \tau^2), v_j), \quad
#'   1 / v_j = n_j / \sigma^2 + 1 / \tau^2,}
#' and \eqn{\sigma^2}. Time and memory grow with the number of groups, and not
#' with their sizes. Only memory limits that number: a default run stores 80 kB
#' for each group, or 240 kB with unequal variances, unless `keep` leaves them
#' out. `vignette("hierarchical")` works through the model.
#'
#' @section Unequal variances:
#' With `variance = "unequal"` each group has its own \eqn{\sigma_j^2}, and
#' \eqn{1 / \sigma_j^2 \sim \mathrm{gamma}(\nu_0 / 2, \nu_0 \sigma_0^2 / 2)}, as
#' in section 8.5 of Hoff (2009) but with a continuous \eqn{\nu_0}. The larger
#' `nu0` is, the closer the variances lie to `sigma2_0`. Where groups of tied
#' values would drag their variances to zero, the run is an error.
#'
#' @section Known standard errors:
#' `sample_stats(mean = , se = )` gives the random-effects meta-analysis
#' \eqn{y_j \sim N(\theta_j, \mathrm{se}_j^2)}, which has no \eqn{\sigma^2}.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `mu` | normal, conjugate, flat, fixed | at the mean, sd \eqn{10 b} |
#' | `tau` | half_t, fixed | df 3, scale \eqn{b} |
#' | or `tau2` | inv_chisq, inv_gamma, fixed | |
#' | `sigma2` | inv_chisq, inv_gamma, jeffreys, fixed | df 1, at \eqn{s^2} |
#' | or `sigma` | half_t, fixed | |
#' | `nu0` | gamma, fixed | shape 2, rate 0.1 |
#' | `sigma2_0` | inv_chisq, inv_gamma, gamma, fixed | df 1, at \eqn{h^2} |
#'
#' Each default is of the first family listed. \eqn{s^2} is the pooled variance
#' within groups, and \eqn{h^2} is the harmonic mean of the groups' variances.
#' \eqn{b^2} is the mean variance within a group, or the mean squared standard
#' error, plus the variance of the groups' means. Those averages, and the mean
#' for `mu`, weight a group by \eqn{1 / (v_j + t^2)^2}, where \eqn{v_j} is the
#' sampling variance of its mean, and \eqn{t} is a large value of \eqn{\tau}
#' that the data allow. So a group with no information changes nothing, and a
#' very precise one counts only as one.
#'
#' A conjugate prior is scaled by \eqn{\sigma^2}, so it needs a common one.
#' Jeffreys's prior on \eqn{\tau^2} always makes the posterior improper. If no
#' group has any spread, give a prior for `sigma2`.
#'
#' @section Predictions and plots:
#' [predict()][predict.ergodic_fit] takes a label that the data lack as a new
#' group, whose mean and variance it draws from their distributions. With known
#' standard errors, an existing group gives a repeat of its estimate, and a new
#' one gives its true mean \eqn{\theta}.
#'
#' `plot(fit, "groups")`, the default, ranks the groups by their posterior
#' means, with intervals of probability `level`. `plot(fit, "shrinkage")` joins
#' each sample mean to its posterior mean. Both show at most 500 groups, evenly
#' spaced in rank.
#'
#' @inheritSection gibbs_normal Data
#' @param y A formula `outcome ~ group`, or [sample_stats()] for the groups.
#' @inheritParams gibbs_compare
#' @return An [ergodic_fit] with the variables `mu`, `tau2`, `tau`, `sigma2`,
#'   `sigma` and `theta[label]`. With unequal variances, `nu0`, `sigma2_0`,
#'   `sigma2[label]` and `sigma[label]` replace `sigma2` and `sigma`.
#' @references P. D. Hoff (2009). *A First Course in Bayesian Statistical
#'   Methods*, chapter 8. Springer.
#' @examples
#' fit <- gibbs_hierarchical(weight ~ feed, data = chickwts)
#' fit
#' colMeans(predict(fit, c("casein", "a new feed")))
#'
#' gibbs_hierarchical(count ~ spray, data = InsectSprays, variance = "unequal")
#' @export
gibbs_hierarchical <- function(y, data = NULL, prior = list(), ...,
                               variance = c("equal", "unequal"),
                               prior_only = FALSE, draws = 2500, warmup = NULL,
                               thin = NULL, chains = 4, init = NULL,
                               keep = NULL, seed = NULL,
                               cores = getOption("mc.cores", 2),
                               parallel = "threads", quiet = FALSE,
                               checkpoint = NULL) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  check_not_column(y, substitute(y), data, "group")
  groups <- if (missing(y) && prior_only) {
    empty_groups(c("1", "2"))
  } else {
    many_groups(y, data, controls$quiet)
  }
  # Before naming a variable for each group, which can be long.
  if (is.null(keep)) check_memory(draws * chains, length(groups$n))
  variance <- variances_kind(variance, groups)
  slots <- hierarchical_slots(variance)
  prior <- hierarchical_priors(prior, slots, groups, prior_only)
  model <- hierarchical_model(groups, prior, variance, prior_only)
  if (!prior_only) check_hierarchical_proper(groups, model$inputs)
  start <- hierarchical_start(model, variance, controls)
  fit_model(model, controls, start, match.call(), prior)
}

many_groups <- function(y, data, quiet) {
  check_supplied(y)
  if (!inherits(y, c("formula", "ergodic_sample_stats", "ergodic_groups"))) {
    abort_argument("y", "a formula `outcome ~ group` or `sample_stats()`", y)
  }
  groups <- as_groups(y, data, "y", quiet)
  if (length(groups$n) < 2) {
    abort(c(
      "{.arg y} must have two or more groups, but it has one.",
      i = "Write {.code outcome ~ group}, or use {.fn gibbs_normal}."
    ))
  }
  groups
}

variances_kind <- function(variance, groups) {
  variance <- check_choice(variance, c("equal", "unequal"))
  if (!is.null(groups$se) && variance == "unequal") {
    abort("{.arg variance} does not apply where standard errors are known.")
  }
  if (is.null(groups$se)) variance else "given"
}

spread_words <- c(
  equal = "one variance", unequal = "unequal variances",
  given = "known standard errors"
)

hierarchical_model <- function(groups, prior, variance, prior_only) {
  slots <- hierarchical_slots(variance)
  labels <- list(groups$labels)
  spreads <- switch(variance,
    equal = scalar_blocks("sigma2", "sigma"),
    unequal = c(
      scalar_blocks("nu0", "sigma2_0"), list(sigma2 = labels, sigma = labels)
    )
  )
  overall <- c("mu", "tau", switch(variance,
    equal = "sigma", unequal = c("nu0", "sigma2_0")
  ))
  known <- Filter(function(slot) is_known(prior, slot), slots)
  new_model(
    family = c("hierarchical", "grouped"), kernel = "hierarchical",
    inputs = hierarchical_inputs(groups, prior, variance, prior_only),
    blocks = c(
      scalar_blocks("mu", "tau2", "tau"), spreads, list(theta = labels)
    ),
    title = paste0(
      "Hierarchical normal groups with ", spread_words[[variance]],
      ", by Gibbs sampling"
    ),
    description = describe_hierarchy(groups, variance),
    headline = overall,
    shown = c(overall, if (length(groups$n) <= 10) "theta"),
    constant = as.character(unlist(lapply(known, names))),
    notes = c("estimate[1]", "weight[1]"),
    tallies = if (variance == "unequal") "collapsed" else character(),
    data = groups, prior_only = prior_only,
    observation = list(
      mean = block_names("theta", labels),
      sd = if (variance != "given") {
        rep_len(block_names("sigma", spreads$sigma), length(groups$n))
      }
    )
  )
}

hierarchical_inputs <- function(groups, prior, variance, prior_only) {
  slots <- hierarchical_slots(variance)
  inputs <- sample_inputs(groups, prior_only)
  sizes <- unique(inputs$n)
  positive <- lapply(slots[-1], encode_variance_prior, prior = prior)
  if (variance == "given") positive$scale <- c(2, 0, 1)
  c(inputs, positive, list(
    mu = encode_mean_prior(prior, "mu"), se = groups$se,
    variances = match(variance, c("equal", "unequal", "given")) - 1,
    sizes = sizes, size_of = as.double(match(inputs$n, sizes)),
    least_nu = least_df(
      tied_spare(inputs), sum(inputs$squares > 0), positive$scale
    )
  ))
}

describe_hierarchy <- function(groups, variance) {
  count <- format_count(length(groups$n))
  sizes <- paste(format_count(unique(range(groups$n))), collapse = " to ")
  name <- if (!is.null(groups$group_term)) {
    paste0(" by ", format_label(deparse1(groups$group_term)))
  }
  c(
    if (variance == "given") {
      paste("Each of", count, "estimates is normal about its own theta.")
    } else {
      paste0(
        format_label(groups$outcome), " has ", count, " groups", name,
        if (sum(groups$n) > 0) paste0(", of size ", sizes), "."
      )
    },
    switch(variance,
      equal = "A group is normal with mean theta and sd sigma.",
      unequal = c(
        "A group is normal with mean theta and variance sigma2.",
        "The variances are inverse chi-square with nu0 df and scale sigma2_0."
      )
    ),
    "The thetas are normal with mean mu and sd tau."
  )
}

# The first step integrates mu and theta out, so their starts act through tau2.
hierarchical_start <- function(model, variance, controls) {
  groups <- model$data
  inputs <- model$inputs
  draw_variances <- variance_starts(hierarchical_marginal(inputs, rough = TRUE))
  if (variance == "unequal") {
    pooled <- max(pooled_variance(inputs), .Machine$double.xmin)
    ratios <- (inputs$squares / pooled + 1) / pmax(inputs$n, 1)
    names(ratios) <- block_names("sigma2", list(groups$labels))
  }
  draw_positive <- function() {
    v <- unname(draw_variances())
    c(tau2 = v[1], switch(variance,
      equal = c(sigma2 = v[2]),
      unequal = c(sigma2_0 = v[2], nu0 = start_near(inputs$nu0), v[2] * ratios)
    ))
  }
  theta <- stats::setNames(groups$mean, model$observation$mean)
  start <- normal_start(
    controls, c(mu = mean(theta), theta), draw_positive, "tau2"
  )
  function(chain) start(chain)[-1 - seq_along(theta)]
}
