# Moves out of a poor optimum, where two components share a cluster and another
# spans two.

# Makes `moves` moves from the best run, and a few more after each that gains,
# because many components can have several out of place.
improve_by_moves <- function(best, data, pilot, moves) {
  worth <- component_worth(best, data)
  for (i in seq_len(moves + 3 * length(worth))) {
    start <- move_component(best, data, if (i %% 2 == 1) worth)
    before <- best$value
    best <- rank_runs(list(best, pilot(start)))[[1]]
    if (abs(best$value - before) > same_optimum) {
      worth <- component_worth(best, data)
      moves <- moves + 3
    }
    if (i >= moves) break
  }
  best
}

# Each component's share in each row of the sample.
component_shares <- function(run, data) {
  rows <- mixture_rows(data$sample, rbind(c(run$components)))
  .Call(C_mixture_average, rows, FALSE)
}

# The log likelihood that the sample would lose with each component, if the
# others stayed where they are.
component_worth <- function(run, data) {
  shares <- component_shares(run, data)
  log_rest <- \(share) log1p(-pmin(share, 1 - 1e-12))
  nrow(shares) * log_rest(run$components[, 1]) - colSums(log_rest(shares))
}

# A start in which one component, a collapsed one if there is any, leaves its
# place to share another's. They part along the line to one of its rows.
#
# A small component tends to join a large one. Given their `worth`, one that is
# little needed tends to join a wide one.
move_component <- function(run, data, worth = NULL) {
  p <- ncol(data$sample)
  moments <- revive(run, p)
  counts <- moments[, 1] + 1
  k <- length(counts)
  claims <- pmax(worth %||% counts, 1)
  room <- if (is.null(worth)) counts else counts * relative_volumes(run, p)
  moved <- sample.int(k, 1, prob = 1 / claims + 1e6 * run$collapsed)
  host <- sample.int(k, 1, prob = replace(room, moved, 0))
  mean <- moments[host, mean_part(p)]
  covariance <- component_matrix(run$components, host, p)
  distance <- sqrt(distances(data$sample, mean, covariance)) + 1e-9
  row <- order(distance)[ceiling(stats::runif(1) * moments[host, 1])]
  step <- 0.8 * (data$sample[row, ] - mean) / distance[row]
  half <- counts[host] / 2
  scatter <- half * (covariance - tcrossprod(step))
  moments[moved, ] <- c(half, mean + step, scatter)
  moments[host, ] <- c(half, mean - step, scatter)
  moments
}

# Each covariance's determinant over the largest.
relative_volumes <- function(run, p) {
  logs <- apply(run$components[, matrix_part(p), drop = FALSE], 1, function(x) {
    2 * sum(log(diag(covariance_factor(matrix(x, p)))))
  })
  pmax(exp(logs - max(logs)), 1e-6)
}
