# Signs that a chain has met the limits of floating point, or of whole numbers.

# R's discrete densities accept a value within 1e-7 of a whole number, and an
# adaptive chain would shrink to mix happily within that.
check_continuous <- function(model, start) {
  log_density <- density_function(model)
  finite_at <- function(which, by) {
    is.finite(log_density(replace(start, which, start[which] + by)))
  }
  whole <- which(is_whole(start))
  if (model$custom || length(whole) == 0 || finite_at(whole, 1e-3)) {
    return(invisible())
  }
  for (i in utils::head(whole, 100)) {
    finite <- vapply(c(-1, 1, -1e-3, 1e-3), finite_at, TRUE, which = i)
    if (any(finite[1:2]) && !any(finite[3:4])) abort_discrete(model, i)
  }
}

abort_discrete <- function(model, i) {
  abort(c(
    "{.code {model$variables[i]}} has density only at whole numbers.",
    i = if (is.null(model$step)) {
      "For discrete states, give {.fn metropolis} a {.fn proposal_custom} that
       moves between them."
    } else {
      "{.fn step_metropolis} is for continuous variables. Write a conditional
       that draws it, as with {.fn sample}."
    }
  ))
}

# An adaptive chain follows its target to the limits of floating point, and
# mixes well within them. `moved` are the positions of the variables it adapts.
check_number_limits <- function(fit, moved = seq_along(fit$model$variables)) {
  model <- fit$model
  kept <- moved[model$variables[moved] %in% fit_variables(fit)]
  if (length(kept) == 0) {
    return(invisible())
  }
  rows <- unique(ceiling(nrow(fit$draws) * 1:250 / 250))
  ends <- vapply(match(model$variables[kept], fit_variables(fit)), function(j) {
    range(fit$draws[rows, , j])
  }, c(0, 0))
  culprits <- function(where) shorten(model$variables[kept][colSums(where) > 0])
  runaway <- culprits(abs(ends) > 1e100)
  if (length(runaway) > 0) {
    abort(c(
      "{.code {runaway}} ran off to infinity, so the density is improper.",
      i = "Check that it is a log density, with the right sign, and that it uses
           every parameter and has a prior for it."
    ))
  }
  bounds <- rbind(model$inputs$lower[kept], model$inputs$upper[kept])
  touching <- culprits(abs(ends - bounds) < pmax(1e-14 * abs(ends), 1e-300))
  if (length(touching) > 0) {
    warn(class = "ergodic_at_bound", c(
      "Draws of {.code {touching}} reach a bound to within rounding, so any mass
       nearer to it is missing.",
      i = "If the density is proper, sample the logarithm or the logit instead."
    ))
  }
}
