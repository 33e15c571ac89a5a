# The one way from a model to a fit. `start(chain)` gives the head of a chain's
# state, and may use R's generator.
fit_model <- function(model, controls, start, call, prior = NULL) {
  controls$warmup <- controls$warmup %||% model$warmup
  controls$thin <- controls$thin %||% model$thin
  kept <- sort(select_variables(controls$keep, model$variables, "keep"))
  controls$keep <- model$variables[kept]
  check_memory(controls$draws * controls$chains, length(kept))
  controls$seed <- controls$seed %||% sample.int(.Machine$integer.max, 1)

  chains <- new_chains(controls, start, model$calls_r)
  run <- run_chains(model, chains, controls)
  controls$init <- NULL
  # Where no copy can be made, the fit stands and only extend() fails.
  model$user <- tryCatch(
    capture_globals(model$user), ergodic_capture = function(error) model$user
  )
  fit <- list(
    format = fit_format, call = call, model = model, prior = prior,
    engine = model$engine %||% if (model$calls_r) "r" else "compiled",
    controls = controls
  )
  check_fit(structure(c(fit, run), class = "ergodic_fit"))
}

new_chains <- function(controls, start, calls_r) {
  streams <- .Call(C_streams, controls$seed, controls$chains)
  withr::with_preserve_seed(Map(streams, seq_along(streams), f = \(stream, i) {
    set.seed(sum(as.integer(stream[1:4]) * 256^(0:3)) %/% 2)
    state <- as.double(start(i))
    list(
      stream = stream, iteration = 0, state = state,
      r_seed = if (calls_r) globalenv()$.Random.seed
    )
  }))
}

# Gives a finished run its warnings, and records what the check found.
check_fit <- function(fit) {
  if (fit$interrupted) {
    warn(
      "The run was interrupted. The fit holds the
       {format_count(nrow(fit$draws))} draws that each chain had reached, and
       {.fn extend} goes on from there.",
      class = "ergodic_interrupted"
    )
  }
  check <- model_family(fit$model)$check
  if (!is.null(check)) check(fit)
  fit$problems <- convergence_problems(fit)
  warn_convergence(fit$problems)
  fit
}
