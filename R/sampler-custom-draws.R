# Slips in a custom proposal's `draw`, after which the chains mix well on
# another target. It is tried after the run, since it may keep a state, and
# many times, since it may mix several kinds of move.
check_custom_draws <- function(model, points) {
  draw <- function(from) {
    from <- stats::setNames(from, model$space$names)
    quietly(check_proposed(model$user$proposal$draw(from), from, model))
  }
  from <- points[1, ]
  if (length(from) > 1) {
    check_own_steps(replicate(200, draw(from) - from, simplify = FALSE))
  } else if (ignores_from(draw, range(points))) {
    check_blind_draws(model, unlist(replicate(1000, draw(from), FALSE)))
  }
}

check_own_steps <- function(steps) {
  shared <- function(step) {
    length(step) > 1 && isTRUE(diff(range(step)) < 1e-9 * abs(step[1]))
  }
  if (all(vapply(steps, shared, TRUE)) && !anyDuplicated(steps)) {
    abort(c(
      "The proposal's {.arg draw} moves all parameters by the same step, so the
       chains stay on one line.",
      i = "Draw a step for each, as in {.code from + rnorm(length(from))}."
    ))
  }
}

ignores_from <- function(draw, ends) {
  from <- function(x) withr::with_seed(1, replicate(200, draw(x), FALSE))
  drawn <- from(ends[1])
  ends[1] < ends[2] && length(unique(drawn)) > 1 &&
    identical(drawn, from(ends[2]))
}

# With no correction, independent draws must be uniform over the whole target.
check_blind_draws <- function(model, x) {
  ends <- range(x)
  corrections <- vapply(x[1:20], proposal_density, 0, model = model, x[1])
  if (length(unique(corrections)) > 1 || anyDuplicated(x)) {
    return(invisible())
  }
  uneven <- max(abs(sort(x - ends[1]) / diff(ends) - stats::ppoints(x))) > 0.1
  if (uneven) {
    abort(c(
      "The proposal's {.arg draw} ignores the current point and is not uniform,
       so it is not symmetric.",
      i = "Give its {.arg log_density}."
    ))
  }
  log_density <- density_function(model)
  least <- max(vapply(x[1:100], log_density, 0), -Inf, na.rm = TRUE) - 5
  # A formula may revive past its support, so the cut must be through mass.
  for (side in 1:2) {
    across <- ends[side] + c(0, c(-0.02, 0.02)[side] * diff(ends))
    if (isTRUE(all(vapply(across, log_density, 0) > least))) {
      abort_cut_off(model, 1, ends)
    }
  }
}
