# The search for a mixture's best optimum. Many starts climb by EM on a sample
# of the rows, and the best few go on to climb on all of them.
#
# A run is what climb() returns. With `prior`, the encoded priors, it climbs the
# variational bound in place of the likelihood.

climb <- function(y, spread, start, tol, max_iter, prior = NULL) {
  run <- .Call(C_mixture_ascend, c(prior, list(
    y = y, p = ncol(y), k = nrow(start), spread = spread, start = t(start),
    tol = tol, max_iter = max_iter
  )))
  if (is.null(run)) abort_singular()
  counts <- run$moments[1, ]
  list(
    start = start, moments = t(run$moments), components = t(run$components),
    trace = c(run$trace), value = run$trace[length(run$trace)],
    converged = run$converged,
    # With p + 1 rows, a component can fit any that happen to be near a plane.
    collapsed = is.null(prior) &
      (c(run$held) == 1 | counts < ncol(y) + 1.5 & length(counts) > 1)
  )
}

is_sound <- function(run) !any(run$collapsed)

# Sound runs first, and then by value.
rank_runs <- function(runs) {
  runs[order(!vapply(runs, is_sound, TRUE), -vapply(runs, `[[`, 0, "value"))]
}

# A ranked run for each of the starts.
pilot_runs <- function(data, k, starts, seed) {
  partitions <- with_search_seed(seed, start_partitions(data, k, starts))
  distinct <- unique(partitions)
  runs <- lapply(distinct, function(labels) {
    start <- partition_moments(data$sample, labels, k, data$covariance)
    climb(data$sample, data$spread, start, 1e-5, 100)
  })
  twin <- \(labels) Position(\(other) identical(labels, other), distinct)
  rank_runs(runs[vapply(partitions, twin, 0)])
}

with_search_seed <- function(seed, code) {
  if (is.null(seed)) {
    return(code)
  }
  withr::with_seed(seed, code, "Mersenne-Twister", "Inversion", "Rejection")
}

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
      kmeans_labels(z, spread_seeds(z, k, 2))
    } else {
      spread_seeds(z, k, if (i %% 3 == 0) 2 else 0.5)$labels
    }
    match(labels, unique(labels))
  })
}

# Picks each seed by a `power` of its distance from the nearest so far: 2 is
# k-means++ (Arthur and Vassilvitskii, 2007).
spread_seeds <- function(z, k, power) {
  nearest <- rep(1e30, ncol(z))
  labels <- integer(ncol(z))
  seeds <- integer(k)
  for (j in seq_len(k)) {
    weights <- cumsum(nearest^(power / 2))
    seeds[j] <- sum(weights < stats::runif(1) * weights[ncol(z)]) + 1
    distance <- colSums((z - z[, seeds[j]])^2)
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

# The best few distinct runs, and the best collapsed one: a cluster too small
# for the sample may be sound in all the rows.
finalists <- function(runs, most = 3) {
  values <- vapply(runs, `[[`, 0, "value")
  runs <- runs[c(TRUE, abs(diff(values)) > 0.05)]
  sound <- vapply(runs, is_sound, TRUE)
  c(utils::head(runs[sound], most), utils::head(runs[!sound], 1))
}

# A pilot run's moments as a start on all the rows. A collapsed component gets
# the covariance of the largest.
full_start <- function(run, data) {
  part <- matrix_part(ncol(data$y))
  moments <- run$moments
  largest <- run$components[which.max(moments[, 1]), part]
  moments[run$collapsed, part] <- outer(moments[run$collapsed, 1], largest)
  moments[, c(1, part)] <- moments[, c(1, part)] *
    nrow(data$y) / nrow(data$sample)
  moments
}

# Runs on all the rows, ranked. Where the rows are many, each gets a short trial
# and only the winner goes on.
final_runs <- function(data, starts, tol, max_iter, prior = NULL) {
  run <- \(start, most) climb(data$y, data$spread, start, tol, most, prior)
  if (nrow(data$y) <= 5 * nrow(data$sample) || length(starts) == 1) {
    return(rank_runs(lapply(starts, run, max_iter)))
  }
  runs <- rank_runs(lapply(starts, run, min(max_iter, 10)))
  if (!runs[[1]]$converged) runs[[1]] <- run(runs[[1]]$start, max_iter)
  runs
}

# The controls of the function that calls it.
check_search <- function(env = parent.frame()) {
  if (!is_number(env$tol) || env$tol < 0) {
    abort_argument("tol", "zero or a positive number", env$tol)
  }
  list(
    tol = as.double(env$tol),
    max_iter = check_count(env$max_iter, max = 1e6, arg = "max_iter"),
    starts = check_count(env$starts, max = 1000, arg = "starts"),
    seed = check_search_seed(env$seed),
    quiet = check_flag(env$quiet, arg = "quiet")
  )
}

check_search_seed <- function(seed) {
  if (!is.null(seed)) check_count(seed, min = -.Machine$integer.max)
}

# The order in which a run's components are labelled: by the first column's
# mean, with the emptied ones last.
label_order <- function(run) order(is_emptied(run), run$components[, 2])

is_emptied <- function(run) run$moments[, 1] < 0.5 & !run$collapsed

warn_iteration_limit <- function(run, max_iter) {
  if (!run$converged) {
    warn(class = "ergodic_convergence", c(
      "The fit with {nrow(run$moments)} component{?s} stopped at the limit of
       {max_iter} iteration{?s}, before it had converged.",
      i = "Raise {.arg max_iter}. A slow climb often means that {.arg k} is
           larger than the data need."
    ))
  }
}
