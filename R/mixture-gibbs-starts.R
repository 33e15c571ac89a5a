# The optima of a mixture's posterior, and the starts of chains around them.

# Distinct variational optima, ranked. The likelihood's optima can be far from
# the posterior's, so the pilots' own starts climb under the prior too.
posterior_modes <- function(data, pilots, prior) {
  k <- nrow(pilots[[1]]$moments)
  code <- encode_mixture_priors(prior, colnames(data$y), k)
  near <- conjugate_stand_in(code)
  starts <- unique(c(
    lapply(finalists(pilots), revive, ncol(data$y)),
    lapply(pilots, `[[`, "start")
  ))
  runs <- rank_runs(lapply(starts, function(start) {
    climb(data$sample, data$spread, start, 1e-6, 50, near)
  }))
  starts <- lapply(distinct_modes(runs), full_start, data)
  runs <- final_runs(data, starts, 1e-7, 100, near)
  if (is.finite(code$prior_df)) {
    warn_tied_components(runs[[1]], code$prior_scale)
  }
  distinct_modes(runs)
}

# Variational Bayes needs conjugate priors, so these stand in for the others.
conjugate_stand_in <- function(code) {
  sigma <- covariance_guess(code)
  if (is.infinite(code$prior_df)) {
    code[c("prior_df", "prior_scale")] <- list(1e8, 1e8 * sigma)
  }
  if (!is.null(code$prior_factor)) {
    widths <- forwardsolve(covariance_factor(sigma), code$prior_factor)
    code$prior_n <- min(max(nrow(sigma) / sum(widths^2), 1e-99), 1e8)
    code$prior_factor <- NULL
  }
  code
}

# The best few of some ranked runs. Two of one height may lie far apart.
distinct_modes <- function(runs, most = 4) {
  modes <- list()
  for (run in runs) {
    same <- function(mode) {
      abs(mode$value - run$value) < 1 &&
        mode_distance(mode, run$components) < 0.25
    }
    if (length(modes) < most && is.null(Find(same, modes))) {
      modes <- c(modes, list(run))
    }
  }
  modes
}

# How far the mode's components are from the nearest of some other `components`,
# at most: a squared distance between their means, and between their log sizes.
mode_distance <- function(mode, components) {
  p <- (sqrt(4 * ncol(components) - 3) - 1) / 2
  centres <- components[, mean_part(p), drop = FALSE]
  log_size <- \(j, x) determinant(component_matrix(x, j, p))$modulus / (2 * p)
  sizes <- vapply(seq_len(nrow(components)), log_size, 0, components)
  own <- mode$components
  max(0, vapply(which(!is_emptied(mode)), FUN.VALUE = 0, function(j) {
    sigma <- component_matrix(own, j, p)
    gaps <- distances(centres, own[j, mean_part(p)], sigma)
    min(gaps + 4 * (sizes - log_size(j, own))^2)
  }))
}

# The modes that may each hold a few percent of the posterior.
rival_count <- function(modes) {
  values <- vapply(modes, `[[`, 0, "value")
  sum(values > max(values) - 4)
}

# What the draws' labels are matched to. A stand-in for the prior of theta can
# mislead, so there a short chain shows where the mode really is.
label_reference <- function(model, mode) {
  ordered <- t(mode$components[label_order(mode), ])
  if (is.null(model$inputs$prior_factor)) {
    return(ordered)
  }
  controls <- list(
    warmup = 40, thin = 1, cores = 1, chains = 1, seed = 1,
    keep = model$variables
  )
  start <- mixture_start(controls, model, list(mode))
  chains <- new_chains(controls, start, calls_r = FALSE)$chains
  run <- run_threads(model, chains, controls, last = 60)
  if (!is.null(run$ending)) pass_on(run$ending)
  settled <- matrix(apply(run$draws, 3, mean), nrow(mode$components))
  moved <- mode_distance(mode, settled) > 4
  if (moved) t(settled[order(settled[, 2]), ]) else ordered
}

prior_mode <- function(code, k) {
  component <- c(1 / k, code$prior_mean, covariance_guess(code))
  components <- matrix(component, k, length(component), byrow = TRUE)
  list(components = components, moments = 0 * components, value = 0)
}

mixture_start <- function(controls, model, modes) {
  p <- model$inputs$p
  values <- vapply(modes, `[[`, 0, "value")
  weights <- exp((values - max(values)) / 2)
  rivals <- rival_count(modes)
  function(chain) {
    drawn <- sample.int(length(modes), 1, prob = weights)
    mode <- modes[[if (chain <= rivals) chain else drawn]]
    usual <- scatter_components(mode, p)
    start <- array_start(controls, chain, model$blocks, list(
      usual[, 1], usual[, mean_part(p)], usual[, matrix_part(p)]
    ))
    weight <- proportions(start$weight / max(start$weight))
    if (any(start$weight < 0) || anyNA(weight)) {
      abort("{.arg init} must be positive for {.code weight}.")
    }
    state <- vapply(seq_len(nrow(usual)), function(j) {
      c(weight[j], start_state(
        start$theta[j, ], matrix(start$Sigma[j, , ], p),
        usual[j, mean_part(p)], component_matrix(usual, j, p)
      ))
    }, usual[1, ])
    structure(state, init = start)
  }
}

# A mode's components, moved by about twice their posterior spread.
scatter_components <- function(mode, p) {
  components <- mode$components
  for (j in seq_len(nrow(components))) {
    size <- 2 / sqrt(mode$moments[j, 1] + 4)
    sigma <- component_matrix(components, j, p)
    components[j, ] <- c(
      components[j, 1] * exp(size * stats::rnorm(1)),
      components[j, mean_part(p)] + size * correlated_noise(sigma),
      sigma * exp(size * stats::rnorm(1))
    )
  }
  components
}

# Chains from too few starts, or from the user's own, can agree on one mode and
# miss another. Where each mode has a chain, R-hat tells.
check_modes <- function(fit) {
  modes <- fit$model$unstarted
  if (length(modes) == 0 || !all(fit$model$variables %in% fit_variables(fit))) {
    return(invisible())
  }
  some <- mixture_draws(pick_draws(fit, spaced(draw_count(fit), 200)))
  visited <- function(mode) {
    near <- \(draw) mode_distance(mode, matrix(draw, fit$model$inputs$k)) < 1
    !is.null(Find(near, asplit(some, 1)))
  }
  if (!all(vapply(modes, visited, TRUE))) {
    warn(class = c("ergodic_convergence", "ergodic_doubt"), c(
      "The chains never reached a mode that may hold much of the posterior.",
      i = "Leave out {.arg init} and run four {.arg chains} or more, so that one
           starts in each mode. Rival modes often mean that {.arg k} is too
           small."
    ))
  }
}
