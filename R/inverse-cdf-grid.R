# The points at which inverse_cdf() knows a density. A grid has the sorted `x`,
# the log density `value` at each, and the `fit` of src/random/inversion.c to
# the gaps between them. A finite bound is a point whose value is Inf.

integration_error <- 2e-9
most_grid_points <- 5e5
most_grid_rounds <- 1500
# Beyond this, a square overflows and makes an improper tail look like zero.
furthest_tail <- 1e150

# Distances between two powers of ten, spaced most finely at everyday sizes.
search_distances <- function(from, to) {
  powers <- c(
    seq(-16, -4, 0.1), seq(-4, -1, 0.01), seq(-0.999, 4, 0.002),
    seq(4.01, 10, 0.01)
  )
  # The odd factor keeps round numbers, and other grids' points, apart.
  1.00037 * 10^unique(powers[powers >= from & powers <= to])
}

around <- function(centre, distances) c(centre - distances, centre + distances)

first_search <- function(bounds) {
  distances <- search_distances(-16, 10)
  ends <- bounds[is.finite(bounds)]
  share <- seq_len(2002) / 2003
  # People put far modes at round numbers.
  c(
    0, around(0, outer(10:99, 10^(2:8))),
    unlist(lapply(union(0, ends), around, distances)),
    unlist(lapply(ends, \(end) around(end, abs(end) * 2^(-52:0)))),
    if (length(ends) == 2) ends[1] * (1 - share) + ends[2] * share
  )
}

add_points <- function(grid, x) {
  x <- sort(unique(x[which(x > grid$bounds[1] & x < grid$bounds[2])]))
  x <- x[findInterval(x, grid$x) == findInterval(x, grid$x, left.open = TRUE)]
  # Outwards, so that an error in the function shows at an ordinary point.
  x <- x[order(abs(log(abs(x))))]
  value <- grid$evaluate(x)
  grid$undefined <- c(grid$undefined, x[is.na(value)])
  value[is.na(value)] <- -Inf
  order <- order(c(grid$x, x))
  grid$x <- c(grid$x, x)[order]
  grid$value <- c(grid$value, value)[order]
  grid
}

refine_grid <- function(grid) {
  for (round in seq_len(most_grid_rounds)) {
    check_poles(grid)
    grid$fit <- .Call(C_fit_pieces, grid)
    gaps <- union(rough_gaps(grid), peak_gaps(grid))
    wanted <- c(split_gaps(grid, gaps), tail_points(grid))
    if (length(wanted) == 0) {
      return(grid)
    }
    if (length(grid$x) + length(wanted) > most_grid_points) break
    grid <- add_points(grid, wanted)
  }
  abort(c(
    "{.arg f} is too rough to integrate accurately, as near
     {format_number(grid$x[which.max(grid$fit$error)])}.",
    i = "It must give the same value at the same point, without noise from
         random numbers or from rounding in very large terms. Closer
         {.arg lower} and {.arg upper} may help."
  ))
}

check_poles <- function(grid) {
  poles <- which(grid$value == Inf)
  run <- grid$x[poles[(poles + 1) %in% poles]]
  if (length(run) > 0) {
    abort(c(
      "{.arg f} is {.code Inf} over a whole range, as at
       {format_number(run[which.min(abs(run))])}.",
      i = "Check its sign, compute its logarithm directly, and declare any
           bounds with {.arg lower} and {.arg upper}."
    ))
  }
}

# Whether each gap has a double inside it, and is clear of underflow.
splittable <- function(x, gaps) {
  from <- x[gaps]
  to <- x[gaps + 1]
  middle <- from / 2 + to / 2
  middle > from & middle < to & to - from > 1e-300
}

rough_gaps <- function(grid) {
  error <- grid$fit$error / sum(grid$fit$mass)
  fair_share <- integration_error / 2 / length(error)
  gaps <- which(error > fair_share)
  gaps <- gaps[splittable(grid$x, gaps)]
  # One gap's doubt, however small, may be the foot of a spike.
  gaps[sum(error[gaps]) > integration_error / 2 | error[gaps] > 1e-12]
}

# The gaps beside each peak whose top may be much higher than its highest point.
peak_gaps <- function(grid) {
  value <- grid$value
  slope <- diff(value)
  sloping <- which(slope != 0)
  turns <- which(diff(slope[sloping] > 0) < 0)
  up <- sloping[turns]
  down <- sloping[turns + 1]
  drop <- pmax(slope[up], -slope[down])
  hope <- value[down] + 10 * drop + log(grid$x[down + 1] - grid$x[up])
  open <- which(value[down] < Inf & drop > 0.5 & hope > grid$fit$log_unit - 40)
  gaps <- c(up[open], down[open], down[open] - 1)
  gaps[splittable(grid$x, gaps)]
}

# A point in each gap, and more towards a pole or zero, which may be hundreds of
# halvings away.
split_gaps <- function(grid, gaps) {
  from <- grid$x[gaps]
  to <- grid$x[gaps + 1]
  middle <- from / 2 + to / 2
  wide <- which(from != 0 & to != 0 & (to / from > 4 | from / to > 4))
  middle[wide] <- sign(to[wide]) * sqrt(abs(from[wide])) * sqrt(abs(to[wide]))
  towards <- function(end, side) {
    steep <- grid$x[end] == 0 | grid$value[end] == Inf
    outer(side * (to - from)[steep], 2^-(2:12)) + grid$x[end[steep]]
  }
  c(middle, towards(gaps, 1), towards(gaps + 1, -1))
}

# More points beyond each open end whose tail still has mass, or is rising.
tail_points <- function(grid) {
  last <- length(grid$x)
  log_total <- grid$fit$log_unit + log(sum(grid$fit$mass))
  beyond <- function(end, inner, side) {
    reach <- abs(grid$x[end])
    weight <- grid$value[end] + log(reach) - log_total
    if (weight < log(1e-13) && grid$value[end] <= grid$value[inner]) {
      return(NULL)
    }
    if (reach > furthest_tail) abort_heavy_tail(side)
    grid$x[end] + side * reach * (2^(1:32 / 4) - 1)
  }
  c(
    if (grid$bounds[1] == -Inf) beyond(1, 2, -1),
    if (grid$bounds[2] == Inf) beyond(last, last - 1, 1)
  )
}

abort_heavy_tail <- function(side) {
  abort(c(
    "The density does not fall off towards {side * Inf}, or too slowly to
     integrate.",
    i = "Check the sign of {.arg f}, and declare any bounds with {.arg lower}
         and {.arg upper}."
  ))
}
