# Where a mixture's climbs start.

# Labels for the sample's rows. The first start is k-means on standardised
# columns. It suits round clusters of one size, so the others vary it: they
# decorrelate the columns, stop at the seeds, or nest the clusters.
start_partitions <- function(data, k, starts) {
  n <- nrow(data$sample)
  if (k == 1 || k == n) {
    return(list(rep_len(seq_len(k), n)))
  }
  views <- list(
    (t(data$sample) - data$mean) / data$spread,
    whiten(data$sample, data$mean, data$covariance)
  )
  lapply(seq_len(starts), function(i) {
    z <- views[[1 + (i %% 4 >= 2)]]
    labels <- if (i == 4) {
      ceiling(seq_len(n) * k / n)
    } else if (i %% 2 == 1) {
      kmeans_labels(z, spread_seeds(z, k, 2, ceiling(log2(k))))
    } else {
      spread_seeds(z, k, if (i %% 3 == 0) 2 else 0.5)$labels
    }
    match(labels, unique(labels))
  })
}

# Picks each seed by a `power` of its distance from the nearest so far: 2 is
# k-means++ (Arthur and Vassilvitskii, 2007). Of several `tries` at a seed, it
# keeps the one that brings the rows nearest.
spread_seeds <- function(z, k, power, tries = 1) {
  nearest <- rep(1e30, ncol(z))
  labels <- integer(ncol(z))
  seeds <- integer(k)
  for (j in seq_len(k)) {
    weights <- cumsum(nearest^(power / 2))
    drawn <- findInterval(stats::runif(tries) * weights[ncol(z)], weights) + 1
    found <- lapply(drawn, \(seed) colSums((z - z[, seed])^2))
    best <- which.min(vapply(found, \(x) sum(pmin.int(x, nearest)), 0))
    seeds[j] <- drawn[best]
    distance <- found[[best]]
    labels[distance < nearest] <- j
    nearest <- pmin(nearest, distance)
  }
  list(seeds = seeds, labels = labels)
}

# A start needn't have converged, and the seeds' own labels do if k-means fails.
kmeans_labels <- function(z, seeded) {
  centres <- t(z[, seeded$seeds, drop = FALSE])
  tryCatch(
    suppressWarnings(stats::kmeans(t(z), centres)$cluster),
    error = function(error) seeded$labels
  )
}

# Each cluster's covariance leans on the pooled one, so that none is singular.
partition_moments <- function(y, labels, k, covariance) {
  p <- ncol(y)
  moments <- t(vapply(seq_len(k), function(j) {
    rows <- y[if (j > max(labels)) 1 else labels == j, , drop = FALSE]
    mean <- colMeans(rows)
    c(nrow(rows), mean, tcrossprod(t(rows) - mean))
  }, numeric(1 + p + p^2)))
  scatter <- moments[, matrix_part(p), drop = FALSE]
  pooled <- colSums(scatter) / nrow(y) + 1e-6 * c(covariance)
  moments[, matrix_part(p)] <- (scatter + rep(pooled, each = k)) *
    moments[, 1] / (moments[, 1] + 1)
  unname(moments)
}

# A run's moments, in which a collapsed component has the covariance of the
# largest.
revive <- function(run, p) {
  moments <- run$moments
  largest <- run$components[which.max(moments[, 1]), matrix_part(p)]
  moments[run$collapsed, matrix_part(p)] <-
    outer(moments[run$collapsed, 1], largest)
  moments
}

# A pilot run's moments as a start on all the rows.
full_start <- function(run, data) {
  p <- ncol(data$y)
  moments <- revive(run, p)
  sums <- c(1, matrix_part(p))
  moments[, sums] <- moments[, sums] * nrow(data$y) / nrow(data$sample)
  moments
}
