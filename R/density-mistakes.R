# Common mistakes in a density that would give a wrong answer with perfect
# diagnostics. A model with a `step` is the log conditional of a Gibbs step.

check_mistakes <- function(model, start) {
  check_continuous(model, start)
  if (!model$log) {
    return(invisible())
  }
  check_terms(
    model$step$f %||% model$user$f, density_subject(model),
    negative = isTRUE(density_function(model)(start) < 0)
  )
  if (!model$custom || !all(is_whole(start))) check_sign(model, start)
}

density_subject <- function(model) {
  model$subject %||% "`f`"
}

report_not_logarithm <- function(model, signal, finding = "is never negative") {
  signal(class = "ergodic_never_negative", c(
    "{density_subject(model)} {finding}, so it does not look like a log
     density.",
    i = paste(
      "If it returns the density itself,",
      if (is.null(model$step)) "add {.code log = FALSE}" else "take its log",
      "and declare its bounds. If it returns a loss or a negative log
       likelihood, change its sign."
    )
  ))
}

# A log density falls below zero somewhere, unless its whole support is small. A
# plain density, or a log density with the wrong sign, never does.
check_sign <- function(model, start) {
  lines <- outward_values(model, start)
  values <- lines[is.finite(lines)]
  if (any(values < 0)) {
    return(check_product(model, start))
  }
  if (all(values == values[1]) || is_lifted(lines)) {
    return(invisible())
  }
  # On an unbounded range, such a target has no finite mass.
  bounded <- all(is.finite(c(model$space$lower, model$space$upper)))
  walled <- any(is.nan(lines) | is.infinite(lines))
  certain <- !bounded && !walled && is.null(model$step)
  report_not_logarithm(model, if (certain) abort else warn)
}

# A large added constant also keeps a log density positive, but far from zero.
# A loss may be as far from it, but rises on all sides.
is_lifted <- function(lines) {
  valley <- apply(lines, 2, function(line) {
    line <- line[is.finite(line)]
    min(line) < min(line[c(1, length(line))])
  })
  ends <- range(lines, finite = TRUE)
  ends[2] > 10 && ends[1] > ends[2] / 100 && !all(valley)
}

# Values of `f` along lines through the start, a column for each, ever further
# out until one is negative. They are NA where it was not tried.
outward_values <- function(model, start) {
  log_density <- density_function(model)
  step <- natural_step(model$space, start)
  axes <- lapply(utils::head(seq_along(step), 10), \(i) replace(0 * step, i, 1))
  directions <- unique(c(axes, list(1 + 0 * step)))
  reach <- c(0.1, 0.5, 1.5, 4, 10, 30, 1e3, 1e6)
  distances <- c(-rev(reach), 0, reach)
  lines <- matrix(NA_real_, length(distances), length(directions))
  lines[distances == 0, ] <- log_density(start)
  for (i in order(abs(distances))[-1]) {
    for (j in seq_along(directions)) {
      if (any(lines < 0 & is.finite(lines))) break
      point <- shift_point(model$space, start, distances[i] * step * directions[[j]])
      if (!is.null(point)) lines[i, j] <- log_density(point)
    }
  }
  lines
}

# A plain formula such as x * (1 - x) turns negative outside its support, and
# then has the values of a log density. But it is a product, and is exactly zero
# where that support ends.
check_product <- function(model, start) {
  if (!is_product(model$step$f %||% model$user$f)) {
    return(invisible())
  }
  for (i in utils::head(seq_along(start), 10)) {
    ends <- vapply(c(-1, 1), \(side) positive_until(model, start, i, side), "")
    if ("zero" %in% ends && !"other" %in% ends) {
      finding <- "is a product that is zero at the ends of a range"
      return(report_not_logarithm(model, warn, finding))
    }
  }
}

# What ends the positive values of `f` at whole numbers on one side of a start.
positive_until <- function(model, start, i, side) {
  log_density <- density_function(model)
  for (x in c(start[i], side * (floor(side * start[i]) + 1:20))) {
    if (x <= model$space$lower[i] || x >= model$space$upper[i]) {
      return("bound")
    }
    value <- log_density(replace(start, i, x))
    if (!isTRUE(value > 0)) {
      return(if (value %in% 0 && x != start[i]) "zero" else "other")
    }
  }
  "other"
}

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
