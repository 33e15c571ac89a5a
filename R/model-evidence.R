# Bayes factors for a point hypothesis in the normal models.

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
  total <- variance <- 0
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
    total <- total + log_mean
    variance <- variance + summarise_array(ratio)[[1, "mcse_mean"]]^2
    if (to == goal) {
      return(c(total, sqrt(variance)))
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
