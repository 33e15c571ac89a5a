# A distribution on which to try a custom proposal. Points are columns.

# It is like that of the draws: uniform on the states that they visited in the
# discrete variables, and normal in the rest. It is not `solid` if those keep to
# a plane, as a simplex does. NULL where they keep to a curved surface, off
# which the proposal need not be right.
known_distribution <- function(points) {
  points <- points[, !duplicated(t(points)), drop = FALSE]
  is_few <- function(x) {
    all(is_whole(x)) || max(tabulate(match(x, x))) > length(x) / 5
  }
  smooth <- !apply(points, 1, is_few) & ncol(points) >= 50
  normal <- fitted_normal(points[smooth, , drop = FALSE]) %||% return(NULL)
  state_of <- function(x) {
    values <- asplit(signif(x[!smooth, , drop = FALSE], 10), 1)
    do.call(paste, c(list(character(ncol(x))), unname(values)))
  }
  keys <- state_of(points)
  states <- points[, !duplicated(keys), drop = FALSE]
  centre <- rowMeans(points)
  spread <- pmax(apply(points, 1, stats::sd), 1e-300)
  list(
    solid = normal$solid,
    draw = function(count) {
      x <- states[, sample.int(ncol(states), count, TRUE), drop = FALSE]
      x[smooth, ] <- normal$draw(count)
      x
    },
    log_ratio = function(to, from) {
      known <- state_of(to) %in% keys
      to <- to[smooth, , drop = FALSE]
      from <- from[smooth, , drop = FALSE]
      normal$log_density(to) - normal$log_density(from) +
        log(known & !meets_atom(to, from))
    },
    # A row for each point, and a column for each mean to be compared.
    features = function(x) {
      z <- t((x - centre) / spread)
      first <- z[, seq_len(min(ncol(z), 5)), drop = FALSE]
      cbind(first, first^2, rowSums(z), rowSums(z^2))
    }
  )
}

# On the plane of the points, where its `free` variables settle the others.
fitted_normal <- function(points) {
  if (nrow(points) == 0) {
    return(list(solid = TRUE, draw = \(count) 0, log_density = \(x) 0))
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
  whiten <- forwardsolve(root[free, , drop = FALSE], diag(length(free)))
  list(
    solid = length(free) == nrow(points),
    draw = function(count) {
      centre + root %*% matrix(stats::rnorm(length(free) * count), ncol = count)
    },
    log_density = function(x) {
      -colSums((whiten %*% (x - centre)[free, , drop = FALSE])^2) / 2
    }
  )
}

# A normal distribution has no mass at a value that is proposed twice, as on a
# grid.
meets_atom <- function(to, from) {
  met <- logical(ncol(to))
  for (i in seq_len(nrow(to))) {
    x <- to[i, ]
    met <- met | x != from[i, ] & x %in% x[duplicated(x)]
  }
  met
}
