# A model is plain data, saved whole inside its fit.
#
# family       Its classes, most specific first, each less the ending "_model".
# kernel       The C kernel, and `inputs` the named numbers that it reads.
# blocks       The variables in the kernel's order: for each base name, a list
#              of the labels along each dimension. A scalar has none.
# title, description   What print() says about the model.
# headline     The variables that the model is for, which plot() shows.
# shown        The variables that print() shows.
# constant     Variables that are known, which no diagnostic applies to.
# notes        What the kernel records about a step, after the variables.
# tallies      What the kernel counts; "accepted" gives the acceptance rate.
# observation  For grouped normal data, the variables that are each group's
#              `mean` and `sd`, and the one that is the `df` of t errors.
# calls_r      Whether a chain calls R, and so owns a state of R's generator.
# warmup, thin The defaults of these controls.
new_model <- function(family, kernel, inputs, blocks, title, description,
                      headline = names(blocks), shown = names(blocks),
                      constant = character(), notes = character(),
                      tallies = character(), data = NULL, observation = NULL,
                      prior_only = FALSE, calls_r = FALSE,
                      warmup = 500, thin = 1, ...) {
  variables <- block_variables(blocks)
  fields <- mget(setdiff(names(formals()), c("family", "...")))
  as_model(c(fields, list(variables = variables, ...)), family)
}

# The model of a user's own `space`, which has no variables that it is for.
space_model <- function(space, ..., description, inputs = list()) {
  mirrored <- is_implied(space) & variable_types(space) %in% matrix_types
  variables <- space$variables[!mirrored]
  sizes <- leading_blocks(variables)
  shown <- variables[order(match(base_names(variables), names(sizes)))]
  # Only scalars and small blocks go side by side, unless there are none.
  panels <- names(sizes)[cumsum(sizes) <= 12]
  new_model(
    ..., space = space, blocks = drawn_blocks(space),
    inputs = c(space_inputs(space), inputs),
    description = c(description, describe_space(space)),
    headline = if (length(panels) == 0) shown else
      shown[base_names(shown) %in% panels],
    shown = shown, constant = fixed_variables(space)
  )
}

as_model <- function(fields, family) {
  structure(fields, class = paste0(c(family, "ergodic"), "_model"))
}

# What a run asks of a model. R/fit-generics.R has what a fit asks.

# Calls `run(inputs)`, with any handlers around it.
run_model <- function(model, run) UseMethod("run_model")

#' @export
run_model.ergodic_model <- function(model, run) run(model$inputs)

# Raises the error for a step that failed at `point`.
explain_failure <- function(model, point) UseMethod("explain_failure")

# Warns of what the convergence check can't see. After an `ergodic_doubt`, the
# fit is not called converged.
check_run <- function(fit) UseMethod("check_run", fit$model)

#' @export
check_run.ergodic_model <- function(fit) NULL

# The variables that are known, which no diagnostic applies to.
constant_variables <- function(fit) UseMethod("constant_variables", fit$model)

#' @export
constant_variables.ergodic_model <- function(fit) fit$model$constant

# A saved model, with what a fit leaves out made again.
ready_model <- function(model) UseMethod("ready_model")

#' @export
ready_model.ergodic_model <- function(model) model

# Stops if the target is no longer that of the draws.
check_unchanged <- function(fit) UseMethod("check_unchanged", fit$model)

#' @export
check_unchanged.ergodic_model <- function(fit) NULL
