# Common mistakes in a density that would give a wrong answer with perfect
# diagnostics.

# A log density falls below zero somewhere, unless its whole support is small. A
# plain density, or a log density with the wrong sign, never does.
check_scale_of_density <- function(model, start) {
  if (!model$density$log || model$custom && all(is_whole(start))) {
    return(invisible())
  }
  values <- outward_values(model, start)
  if (looks_logarithmic(values)) {
    return(invisible())
  }
  # On an unbounded range, such a target has no finite mass.
  bounded <- all(is.finite(c(model$density$lower, model$density$upper)))
  report_never_negative(if (bounded || attr(values, "walled")) warn else abort)
}

# A large added constant also keeps a log density positive, but far from zero.
looks_logarithmic <- function(values) {
  lifted <- max(values) > 10 && min(values) > max(values) / 100
  any(values < 0) || all(values == values[1]) || lifted
}

report_never_negative <- function(signal) {
  signal(class = "ergodic_never_negative", c(
    "{.arg f} is never negative, so it does not look like a log density.",
    i = "If it returns the density itself, add {.code log = FALSE}. If it
         returns a loss or a negative log likelihood, change its sign."
  ))
}

# Values of `f` ever further from the start, until one is negative. They are
# `walled` if it was not finite somewhere, as beyond an undeclared bound.
outward_values <- function(model, start) {
  log_density <- density_function(model)
  values <- log_density(start)
  step <- natural_step(model, start)
  axes <- utils::head(seq_along(start), 10)
  directions <- c(lapply(axes, \(i) step * (seq_along(step) == i)), list(step))
  for (distance in outer(c(1, -1), c(0.1, 0.5, 1.5, 4, 10, 30, 1e3, 1e6))) {
    for (direction in unique(directions)) {
      if (any(values < 0 & is.finite(values))) break
      point <- shift_point(model, start, distance * direction)
      if (!is.null(point)) values <- c(values, log_density(point))
    }
  }
  structure(values[is.finite(values)], walled = !all(is.finite(values)))
}

is_whole <- function(x) x == round(x)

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
    if (any(finite[1:2]) && !any(finite[3:4])) {
      abort(c(
        "{.code {model$variables[i]}} has density only at whole numbers.",
        i = "For discrete states, give {.fn metropolis} a {.fn proposal_custom}
             that moves between them."
      ))
    }
  }
}

# An adaptive chain follows its target to the limits of floating point, and
# mixes well within them.
check_number_limits <- function(fit) {
  model <- fit$model
  kept <- which(model$variables %in% fit_variables(fit))
  rows <- unique(ceiling(nrow(fit$draws) * 1:250 / 250))
  draws <- fit$draws[rows, , model$variables[kept], drop = FALSE]
  ends <- apply(draws, 3, range)
  runaway <- names(which(colSums(abs(ends) > 1e150) > 0))
  if (length(runaway) > 0) {
    abort(c(
      "{.code {shorten(runaway)}} ran off to infinity, so the density is
       improper.",
      i = "Check that {.arg f} uses every parameter and has a prior for it, and
           check its sign."
    ))
  }
  bounds <- rbind(model$density$lower[kept], model$density$upper[kept])
  touching <- abs(ends - bounds) < pmax(1e-14 * abs(ends), 1e-300)
  if (any(touching)) {
    warn(class = "ergodic_at_bound", c(
      "Draws of {.code {shorten(colnames(ends)[colSums(touching) > 0])}} reach a
       bound to within rounding, so any mass nearer to it is missing.",
      i = "If the density is proper, sample the logarithm or the logit instead."
    ))
  }
}
