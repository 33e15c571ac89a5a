# Slips in a custom proposal, after which the chains mix well on another target.
# It is tried after the run, on a copy, since it may keep a state.

check_custom_proposal <- function(fit) {
  model <- fit$model
  model$user <- own_model(model)$user
  if (fit$interrupted || length(model$user) == 0) {
    return(invisible())
  }
  if (!all(model$variables %in% fit_variables(fit))) {
    controls <- replace(fit$controls, "keep", list(model$variables))
    more <- min(nrow(fit$draws), 500) * controls$thin
    last <- fit$chains[[1]]$iteration + more
    fit$draws <- run_threads(model, fit$chains, controls, last)$draws %||%
      return(invisible())
  }
  picked <- pick_draws(fit, spaced(draw_count(fit), 1000), model$variables)
  points <- t(matrix(picked$draws, ncol = length(model$variables)))
  budget <- fit$chains[[1]]$iteration * length(fit$chains)
  doubt <- proposal_doubt(model, points, budget)
  if (!is.null(doubt)) {
    warn(doubt, class = c("ergodic_proposal", "ergodic_doubt"))
  }
}

# `points` has a column for each of some draws.
proposal_doubt <- function(model, points, budget) {
  propose <- custom_proposer(model)
  move <- function(x) quietly(propose(stats::setNames(x, model$space$names)))
  known <- known_distribution(points)
  if (keeps_to_line(points, move)) {
    c(
      "The proposal moves all parameters by the same step.",
      i = "Draw a step for each, as in {.code from + rnorm(length(from))}."
    )
  } else if (is.null(known)) {
    NULL
  } else if (is_clamped(model, points, move) ||
               is_unbalanced(model, points, known, move, budget)) {
    c("The proposal is out of balance, so the draws are biased.", i = paste(
      if (is.null(model$user$proposal$log_density)) {
        "It is not symmetric: give its {.arg log_density},"
      } else {
        "Its {.arg log_density} is not that of {.arg draw}. Write it"
      },
      "as {.code function(to, from)}, the log density of proposing {.arg to}."
    ))
  } else if (known$solid && cuts_off(model, points, move)) {
    c(
      "The proposal cuts off part of the target.",
      i = "Widen it. To truncate on purpose, set {.arg lower} and {.arg upper}."
    )
  }
}

keeps_to_line <- function(points, move) {
  from <- points[, 1]
  steps <- replicate(50, move(from)[seq_along(from)] - from, simplify = FALSE)
  shared <- \(step) isTRUE(diff(range(step, step[1])) < 1e-9 * abs(step[1]))
  length(from) > 1 && all(vapply(steps, shared, NA)) && !anyDuplicated(steps)
}

# A continuous step that stops dead at an edge is not symmetric.
is_clamped <- function(model, points, move) {
  stops <- function(i, side) {
    seen <- side * points[i, ]
    from <- points[, which.max(replace(seen, seen == max(seen), -Inf))]
    to <- unlist(replicate(100, side * move(from)[i], FALSE))
    to <- to[to != side * from[i]]
    sum(to == max(seen)) > 2 && length(unique(to)) > 20 &&
      !anyDuplicated(to[to < max(seen) & to > min(seen)])
  }
  edges <- expand.grid(i = seq_len(min(nrow(points), 10)), side = c(-1, 1))
  is.null(model$user$proposal$log_density) &&
    any(mapply(stops, edges$i, edges$side))
}

# A right proposal leaves any distribution as it is, so it is tried on a
# `known` one, which can be drawn from exactly. One step from there must change
# no mean. Trials double while the evidence is in doubt.
is_unbalanced <- function(model, points, known, move, budget) {
  size <- nrow(points)
  # A formula may revive past its support, where the proposal need not be right.
  ends <- apply(points, 1, range)
  is_visited <- function(x) {
    inside <- colSums(x >= ends[1, ] & x <= ends[2, ]) %in% size
    replace(inside, inside, has_density(model, x[, inside, drop = FALSE]))
  }
  changes <- function(count) {
    x <- known$draw(count)
    x <- x[, is_visited(x), drop = FALSE]
    moved <- vapply(seq_len(ncol(x)), FUN.VALUE = double(size + 1), \(i) {
      unname(move(x[, i])) %||% rep(NA_real_, size + 1)
    })
    kept <- is_visited(moved[1:size, , drop = FALSE])
    x <- x[, kept, drop = FALSE]
    y <- moved[1:size, kept, drop = FALSE]
    chance <- pmin(exp(known$log_ratio(y, x) + moved[size + 1, kept]), 1)
    chance * (known$features(y) - known$features(x))
  }
  count <- min(1000, budget %/% 4 + 2)
  flows <- changes(count)
  repeat {
    squares <- colSums(flows^2)
    worst <- max(abs(colSums(flows)) / sqrt(squares), 0, na.rm = TRUE)
    # Short steps take more trials to show the same bias.
    cleared <- worst < 1.5 && squares[[ncol(flows) - 1]] > 1000
    if (worst > 5 || cleared || count > 2 * budget) {
      return(worst > 5)
    }
    flows <- rbind(flows, changes(count))
    count <- 2 * count
  }
}

# Whether the density is positive at each column of `x`.
has_density <- function(model, x) {
  if (ncol(x) == 0) {
    return(logical())
  }
  if (model$engine == "r") {
    return(is.finite(apply(x, 2, density_function(model))))
  }
  is.finite(program_values(model_program(model), x)) & in_space(model$space, x)
}

# Whether the proposal can't reach a likely point just past the draws.
cuts_off <- function(model, points, move) {
  log_density <- density_function(model)
  some <- points[, spaced(ncol(points), 21), drop = FALSE]
  least <- stats::median(apply(some, 2, log_density)) - 4
  for (i in utils::head(seq_len(nrow(points)), 20)) {
    seen <- points[i, ]
    step <- if (all(is_whole(seen))) 1 else diff(range(seen)) / 50
    for (side in c(-1, 1)) {
      edge <- points[, which.max(side * seen)]
      beyond <- replace(edge, i, edge[i] + side * step)
      if (isTRUE(min(log_density(edge), log_density(beyond)) > least) &&
            is_unreachable(model, move, edge, beyond, seen)) {
        return(TRUE)
      }
    }
  }
  FALSE
}

# A Hastings term shows that no move from there could be undone. Without one, a
# proposal ranges over the values `seen` and never further. Discrete states are
# whichever it says.
is_unreachable <- function(model, move, edge, beyond, seen) {
  if (!is.null(model$user$proposal$log_density)) {
    back <- function() move(beyond)[length(beyond) + 1]
    return(all(replicate(50, isTRUE(back() == -Inf))))
  }
  if (length(unique(seen)) < 100 || all(is_whole(seen))) {
    return(FALSE)
  }
  i <- which(edge != beyond)
  reached <- range(unlist(replicate(500, move(edge)[i], FALSE)), edge[i])
  diff(reached) > diff(range(seen)) / 2 &&
    (beyond[i] < reached[1] || beyond[i] > reached[2])
}
