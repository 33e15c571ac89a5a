#' Bayes factor for a point value
#'
#' Weighs the model in which `variable` equals `at` against the fitted model, in
#' which it has your prior. The Savage-Dickey ratio gives this Bayes factor as
#' the posterior density at `at` over the prior density there:
#' \deqn{B = p(\theta = \mathrm{at} \mid y) / p(\theta = \mathrm{at}).}
#'
#' The posterior density is the variable's full conditional, averaged over the
#' other unknowns on the log scale, so it holds far beyond the last draw:
#'
#' * With normal errors the average is over at most two variances, and is taken
#'   by quadrature. It has no Monte Carlo error, and the variable may be a mean,
#'   a variance or a standard deviation, such as `tau` at zero.
#' * With t errors, or a variance for each of many groups, the variable must be
#'   a mean. The average is over the draws. If `at` lies too far out for them,
#'   short further runs bridge the way, with the mean held at values in between.
#'   They follow the posterior's own mode, and give up after 100 stages. A
#'   further run also stands in for a fit of under 1,000 draws.
#'
#' A Bayes factor depends strongly on how wide the prior is. So the variable
#' needs your own proper prior: a default, improper, conjugate or fixed one is
#' an error. The other variables' priors may be any.
#'
#' @param fit A fit from [gibbs_normal()], [gibbs_compare()] or
#'   [gibbs_hierarchical()].
#' @param variable The name of a variable that has a prior. `"difference"` and
#'   `"delta"` stand in for each other, as do a variance and its root.
#' @param at The point value.
#' @param ... Must be empty.
#' @return A number: above 1 it favours `variable = at`. It prints its direction
#'   in words. The attribute `"log"` is its logarithm, which holds where the
#'   number underflows, and `"mcse"` is that logarithm's Monte Carlo error.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores, prior = list(
#'   mu = prior_normal(50, 25), delta = prior_normal(0, 25),
#'   sigma2 = prior_inv_chisq(1, 100)
#' ))
#' savage_dickey(fit, "difference", at = 0)
#' @export
savage_dickey <- function(fit, variable, at = 0, ...) {
  check_no_dots(...)
  check_is_fit(fit)
  evidence <- model_family(fit$model)$evidence
  if (is.null(evidence)) {
    abort(
      "{.arg fit} must come from {.fn gibbs_normal}, {.fn gibbs_compare} or
       {.fn gibbs_hierarchical}."
    )
  }
  if (fit$model$prior_only) {
    abort("{.arg fit} has drawn from its prior alone, so it holds no evidence.")
  }
  check_supplied(variable)
  if (!rlang::is_string(variable)) {
    abort_argument("variable", "the name of one variable", variable)
  }
  if (!variable %in% fit$model$variables) {
    abort_unknown("`variable`", variable, fit$model$variables)
  }
  at <- check_location(at)
  result <- evidence(fit, point_hypothesis(fit, variable, at))
  new_estimate(
    exp(result[1]), "ergodic_bayes_factor", log = result[1], mcse = result[2],
    hypothesis = paste(format_label(variable), "=", format_number(at, 7))
  )
}

# The kernel's `input` that holds the variable's prior, and the `code` that
# fixes it at `at`.
point_hypothesis <- function(fit, variable, at) {
  base <- base_names(variable)
  kin <- Find(function(names) base %in% names, list(
    c("delta", "difference"), c("sigma2", "sigma"), c("tau2", "tau")
  )) %||% base
  check_own_prior(fit$prior, variable, kin)
  inputs <- names(fit$model$inputs)
  if (!kin[1] %in% c("theta", "mu", "delta")) {
    if (at < 0) abort_argument("at", "zero or more", at)
    second <- match(variable, grep(
      paste0("^", base, "(\\[|$)"), fit$model$variables, value = TRUE
    )) == 2
    input <- c(paste0(if (second) "second_", kin[1]), "scale")
    code <- c(2, 0, at^match(base, kin))
    return(list(input = intersect(input, inputs)[1], code = code, mean = FALSE))
  }
  input <- intersect(c(kin[1], "theta"), inputs)[1]
  halved <- input == "delta" && variable == "difference"
  list(input = input, code = c(at / (1 + halved), Inf, 0), mean = TRUE)
}

check_own_prior <- function(prior, variable, kin) {
  index <- substring(variable, nchar(base_names(variable)) + 1)
  key <- intersect(c(paste0(kin, index), kin), names(prior))[1]
  if (is.na(key)) {
    abort(c(
      "{.arg variable} must have a prior of its own, and {.code {variable}} has
       none.",
      i = "The priors are on {.code {names(prior)}}."
    ))
  }
  prior <- prior[[key]]
  fault <- if (prior_family(prior) == "fixed") {
    "fixes its value"
  } else if (is_default_prior(prior)) {
    "is the default, which is scaled to the data"
  } else if (is_improper(prior)) {
    "is improper"
  } else if (prior_family(prior) == "conjugate") {
    "is conjugate, so it depends on the variance"
  }
  if (!is.null(fault)) {
    abort(c(
      "A Bayes factor needs your own proper, independent prior for
       {.code {variable}}, and the prior for {.code {key}} {fault}.",
      i = "Fit again with a {.arg prior} that covers the values that you would
           expect if {.code {variable}} were not {.arg at}."
    ))
  }
}

# The `evidence` of a family is the log Bayes factor and its error.
samples_evidence <- function(fit, point) {
  if (fit$model$kernel == "student") {
    return(bridged_evidence(fit, point))
  }
  exact_evidence(fit, point, samples_marginal)
}

hierarchical_evidence <- function(fit, point) {
  if (!is.null(fit$model$inputs$nu0)) {
    return(bridged_evidence(fit, point))
  }
  exact_evidence(fit, point, hierarchical_marginal)
}

exact_evidence <- function(fit, point, marginal) {
  if (!point$mean && point$code[3] == 0 && point$input != "tau2") {
    abort_argument("at", "positive for the spread within groups", 0)
  }
  inputs <- fit$model$inputs
  fixed <- replace(inputs, point$input, list(point$code))
  c(log_evidence(marginal(fixed)) - log_evidence(marginal(inputs)), 0)
}

# Given what the notes record, the ratio of two priors' likelihoods is known.
# Its mean over draws under the first is the ratio of their marginal
# likelihoods, and that mean is reliable while the log ratios vary little.
bridged_evidence <- function(fit, point) {
  if (!point$mean) {
    abort(c(
      "{.arg variable} must be a mean in this model.",
      i = "Only means have a full conditional that can be averaged here."
    ))
  }
  goal <- point$code[1]
  fix <- function(value) {
    replace(fit$model$inputs, point$input, list(c(value, Inf, 0)))
  }
  if (draw_count(fit) < 1000) fit <- continue_briefly(fit)
  from <- fit$chains[[1]]$state[1 + (point$input == "delta")]
  log_factor <- variance <- 0
  for (stage in 1:100) {
    here <- noted_log_density(fit$notes, fit$model$inputs)
    for (to in c(goal, from + (goal - from) * 0.7^(1:100))) {
      log_ratio <- noted_log_density(fit$notes, fix(to)) - here
      if (isTRUE(stats::sd(log_ratio) < 1)) break
    }
    # Even the shortest step is too long to measure.
    if (!isTRUE(stats::sd(log_ratio) < 10)) break
    log_mean <- log_sum_exp(log_ratio) - log(length(log_ratio))
    ratio <- array(exp(log_ratio - log_mean), c(dim(fit$notes)[1:2], 1))
    log_factor <- log_factor + log_mean
    variance <- variance + summarise_array(ratio)[[1, "mcse_mean"]]^2
    if (to == goal) {
      return(c(log_factor, sqrt(variance)))
    }
    from <- to
    fit$model$inputs <- fix(to)
    fit <- continue_briefly(fit)
  }
  abort("{.arg at} is too far from the posterior to reach.")
}

noted_log_density <- function(notes, inputs) {
  part <- function(base) {
    columns <- which(base_names(dimnames(notes)[[3]]) == base)
    lapply(columns, function(j) c(notes[, , j]))
  }
  means_log_density(
    part("estimate"), part("weight"), mean_codes(inputs),
    unlist(part("variance"))
  )
}

# The fit with the notes of a further run, less the first ones.
continue_briefly <- function(fit) {
  settling <- 100
  controls <- replace(fit$controls, "keep", fit$model$variables[1])
  draws <- settling + 10000 %/% length(fit$chains)
  last <- fit$chains[[1]]$iteration + draws * controls$thin
  run <- run_threads(fit$model, fit$chains, controls, last)
  if (!is.null(run$ending)) pass_on(run$ending)
  fit$notes <- run$notes[-seq_len(settling), , , drop = FALSE]
  fit$chains <- run$chains
  fit
}

#' @export
print.ergodic_bayes_factor <- function(x, ...) {
  if (is_altered(x)) {
    return(print(plain_estimate(x), ...))
  }
  log_factor <- attr(x, "log")
  error <- attr(x, "mcse")
  digits <- if (isTRUE(error < 0.001)) 4 else 2 + isTRUE(error < 0.01)
  hypothesis <- attr(x, "hypothesis")
  writeLines(wrap_lines(c(
    paste0(
      "Bayes factor for ", hypothesis, ": ", format_exp(log_factor, digits),
      if (isTRUE(error > 0)) {
        paste0(" (Monte Carlo error ", format_percent(error, 1), ")")
      }
    ),
    paste0(
      "The data favour ", if (log_factor < 0) "your prior over ", hypothesis,
      if (log_factor >= 0) " over your prior", ", by ",
      format_exp(abs(log_factor), digits), " to 1."
    )
  )))
  invisible(x)
}

# exp(x) as text, also beyond the range of a double.
format_exp <- function(x, digits) {
  if (abs(x) < 700) {
    return(format_number(exp(x), digits))
  }
  power <- floor(x / log(10))
  sprintf("%se%+.0f", format_number(10^(x / log(10) - power), digits), power)
}

#' @export
as.data.frame.ergodic_bayes_factor <- function(x, ...) {
  as.data.frame(as.vector(x), ..., nm = "bayes_factor")
}
