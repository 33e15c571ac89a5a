# What a run and a fit ask of a user's conditionals.

# A number from each conditional, at one point and with one seed.
witness_values <- function(model) {
  env <- gibbs_env(model$user, model$shapes)
  with_search_seed(1, vapply(model$steps, FUN.VALUE = 0, function(step) {
    quietly(sum(abs(as.double(eval(step_call(step), env))))) %||% NA
  }))
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
# Describes the calls for src/r/conditionals.c.
#' @export
run_model.gibbs_model <- function(model, run) {
  env <- gibbs_env(model$user)
  variables <- names(model$steps)
  conditionals <- Map(model$steps, model$shapes, f = function(step, shape) {
    list(
      symbol = as.name(step$name), shape = shape, call = step_call(step),
      env = env, takes = which(variables %in% step$arguments),
      metropolis = step$metropolis,
      refuse = function(value) {
        check_result(step, value, shape, given_values(step, env, variables))
      }
    )
  })
  inputs <- c(model$inputs, list(conditionals = conditionals))
  guard_steps(run(inputs), model$steps, env)
}

# A chain fails only where a Metropolis step finds itself at zero density.
#' @export
explain_failure.gibbs_model <- function(model, point) {
  env <- gibbs_env(model$user, fill_shapes(model$shapes, point))
  for (step in Filter(\(step) step$metropolis, model$steps)) {
    value <- try_step(step, model$steps, env)
    check_standing(step, value, given_values(step, env, names(model$steps)))
  }
  abort(
    "A log conditional was not finite at {format_point(point, model$variables)},
     but it was when it was called there again."
  )
}

#' @export
check_run.gibbs_model <- function(fit) {
  steps <- fit$model$steps
  walked <- vapply(steps, `[[`, TRUE, "metropolis")
  check_number_limits(fit, which(rep(walked, lengths(fit$model$shapes))))
  for (step in steps[walked]) {
    tally <- paste0("not_a_number[", step$name, "]")
    warn_not_a_number(fit, tally, step_title(step))
  }
}

# Functions with a state of their own, or their own generator, are let through.
#' @export
check_unchanged.gibbs_model <- function(fit) {
  model <- fit$model
  if (is.null(model$witness) || has_state(model$user)) {
    return(invisible())
  }
  now <- witness_values(model)
  same <- abs(now - model$witness) <= 1e-6 * model$witness
  changed <- which(is.finite(model$witness) & !same %in% TRUE)
  if (length(changed) > 0 && identical(now, witness_values(model))) {
    abort_changed(step_title(model$steps[[changed[1]]]))
  }
}

# An element that a conditional holds still, as it draws the others, is known.
#' @export
constant_variables.gibbs_model <- function(fit) {
  model <- fit$model
  owner <- rep(seq_along(model$steps), lengths(model$shapes))
  drawn <- !vapply(model$steps, `[[`, NA, "metropolis")[owner]
  kept <- which(drawn & model$variables %in% fit_variables(fit))
  still <- is_flat(fit, model$variables[kept])
  known <- kept[still & owner[kept] %in% owner[kept[!still]]]
  c(setdiff(model$constant, model$variables[kept]), model$variables[known])
}

#' @export
given_code.gibbs_model <- function(model) {
  given <- Map(model$steps, model$user$conditionals, f = function(step, f) {
    if (step$metropolis) step_metropolis(f, step$lower, step$upper) else f
  })
  c(model$user$args, list(conditionals = given))
}
# nolint end
