# The optima of a mixture's posterior, and the starts of chains around them.

# Distinct variational optima, ranked. They need conjugate priors, so the
# defaults stand in for any others.
posterior_modes <- function(data, pilots, lean, prior) {
  p <- ncol(data$y)
  k <- nrow(pilots[[1]]$moments)
  slots <- mixture_slots(p)
  suits <- \(key) prior_family(prior[[key]]) %in% slots[[key]][[key]]
  code <- prior[Filter(suits, names(prior))] |>
    mixture_priors(slots, data, lean) |>
    encode_mixture_priors(colnames(data$y), k)
  starts <- lapply(finalists(pilots), full_start, data)
  runs <- final_runs(data, starts, 1e-7, 100, code)
  if (suits("Sigma")) warn_tied_components(runs[[1]], code$prior_scale)
  finalists(runs)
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
  rivals <- sum(values > max(values) - 4)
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
    vapply(seq_len(nrow(usual)), function(j) {
      c(weight[j], start_state(
        start$theta[j, ], matrix(start$Sigma[j, , ], p),
        usual[j, mean_part(p)], component_matrix(usual, j, p)
      ))
    }, usual[1, ])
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

# Chains from the user's own starts can all agree on a mode of no importance. In
# the best one, a draw's log likelihood falls short by a half for each unknown.
warn_poor_mode <- function(fit) {
  best <- fit$model$inputs$reference
  if (is.null(best) || !all(fit$model$variables %in% fit_variables(fit))) {
    return(invisible())
  }
  log_lik <- function(parameters) {
    sum(.Call(C_mixture_log_density, mixture_rows(fit$model$y, t(parameters))))
  }
  some <- mixture_draws(pick_draws(fit, spaced(draw_count(fit), 40)))
  shortfall <- log_lik(c(t(best))) - mean(apply(some, 1, log_lik))
  unknowns <- mixture_unknowns(ncol(best), fit$model$inputs$p)
  if (shortfall > 0.75 * unknowns + 4) {
    warn(class = "ergodic_convergence", c(
      "The chains stayed in a mode that fits the data far worse than the best
       one found.",
      i = "Leave out {.arg init}, so that they start near the best."
    ))
  }
}
