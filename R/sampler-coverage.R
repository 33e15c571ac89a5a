# An independent proposal never visits what lies outside its range, and no
# diagnostic of the draws can tell. So the target is searched for mass there.

most_mass_cut_off <- 1e-6
most_independent <- 100

check_coverage <- function(model, start) {
  range <- model$inputs$spread
  if (any(range[, 1] >= range[, 2] | !is.finite(range[, 2] - range[, 1]))) {
    abort("The proposal's {.arg min} must be below its {.arg max}.")
  }
  if (any(start < range[, 1] | start > range[, 2])) {
    abort(
      "{.arg init} is outside the proposal's range, so the proposal cuts off
       part of the target. Widen {.arg min} and {.arg max}."
    )
  }
  log_density <- density_function(model)
  tries <- stats::runif(200 * length(start), range[, 1], range[, 2])
  points <- cbind(start, matrix(tries, length(start)), deparse.level = 0)
  best <- points[, which.max(apply(points, 2, log_density))]
  for (i in seq_along(best)) check_line(model, best, i)
}

check_line <- function(model, point, i) {
  log_density <- density_function(model)
  range <- model$inputs$spread[i, ]
  along <- function(x) log_density(replace(point, i, x))
  if (mass_outside(along, range, point[i]) > most_mass_cut_off) {
    abort_cut_off(model, i, range)
  }
}

abort_cut_off <- function(model, i, range) {
  abort(c(
    "The proposal cuts off part of the target: {.code {model$variables[i]}} has
     density outside {format_number(range[1])} to {format_number(range[2])}.",
    i = "Widen the proposal, or use a random walk. To truncate the target on
         purpose, set {.arg lower} and {.arg upper}."
  ))
}

# A correlated target leaves the range far from its best point, so the search
# goes on from the lowest and the highest draw of each parameter.
check_extreme_draws <- function(fit) {
  points <- telling_points(fit, most_independent)$points
  for (i in seq_len(ncol(points))) {
    for (side in c(-1, 1)) {
      check_line(fit$model, points[which.max(side * points[, i]), ], i)
    }
  }
}

# Along one line, roughly, the mass outside `range` over the mass inside it.
mass_outside <- function(log_density, range, best) {
  width <- diff(range)
  # Steps grow geometrically away from each end.
  distances <- width * 1.15^(-100:50)
  inside <- c(best, range[1] + width * (1:100 - 0.5) / 100)
  values <- vapply(
    c(inside, range[1] - distances, range[2] + distances), log_density, 0
  )
  weights <- c(rep(width / 100, 101), 0.14 * rep(distances, 2))
  values[!is.finite(values)] <- -Inf
  mass <- weights * exp(values - max(values))
  sum(mass[-(1:101)]) / sum(mass[1:101])
}
