# A distribution on which to try a custom proposal.

# A distribution like that of the draws: uniform on the states that they visited
# in the discrete variables, and normal in the rest. It is not `solid` if those
# keep to a plane, as a simplex does. NULL where they keep to a curved surface,
# off which the proposal need not be right.
known_distribution <- function(points) {
  points <- points[, !duplicated(t(points)), drop = FALSE]
  is_few <- function(x) {
    all(is_whole(x)) || max(tabulate(match(x, x))) > length(x) / 5
  }
  smooth <- !apply(points, 1, is_few) & ncol(points) >= 50
  normal <- fitted_normal(points[smooth, , drop = FALSE]) %||% return(NULL)
  key <- function(x) paste(signif(x[!smooth], 10), collapse = " ")
  keys <- apply(points, 2, key)
  states <- points[, !duplicated(keys), drop = FALSE]
  centre <- rowMeans(points)
  spread <- pmax(apply(points, 1, stats::sd), 1e-300)
  seen <- new.env()
  list(
    solid = normal$solid,
    draw = function() {
      replace(states[, sample.int(ncol(states), 1)], smooth, normal$draw())
    },
    log_ratio = function(to, from) {
      if (!key(to) %in% keys || meets_atom(to, from, smooth, seen)) {
        return(-Inf)
      }
      normal$log_density(to[smooth]) - normal$log_density(from[smooth])
    },
    features = function(x) {
      z <- (x - centre) / spread
      first <- utils::head(z, 5)
      c(first, first^2, if (length(z) > 1) c(sum(z), sum(z^2)))
    }
  )
}

# On the plane of the points, where its `free` variables settle the others.
fitted_normal <- function(points) {
  if (nrow(points) == 0) {
    return(list(solid = TRUE, draw = double, log_density = \(x) 0))
  }
  centre <- rowMeans(points)
  gaps <- t(points - centre)
  plane <- qr(gaps)
  free <- plane$pivot[seq_len(plane$rank)]
  z <- scale(gaps[, free, drop = FALSE])
  if (qr(cbind(1, z, z^2))$rank <= 2 * length(free)) {
    return(NULL)
  }
  root <- t(qr.R(plane)[seq_along(free), order(plane$pivot), drop = FALSE])
  root <- root / sqrt(ncol(points))
  list(
    solid = length(free) == nrow(points),
    draw = function() c(centre + root %*% stats::rnorm(length(free))),
    log_density = function(x) {
      -sum(forwardsolve(root[free, , drop = FALSE], (x - centre)[free])^2) / 2
    }
  )
}

# A normal distribution has no mass at a value that is proposed twice, as on a
# grid.
meets_atom <- function(to, from, smooth, seen) {
  moved <- which(smooth & to != from)
  keys <- paste(moved, to[moved])[seq_along(moved)]
  met <- any(vapply(keys, exists, NA, envir = seen, inherits = FALSE))
  for (key in keys) seen[[key]] <- TRUE
  met
}
