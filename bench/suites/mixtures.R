# Mixtures against mclust and bayesm, on one core, with full covariances.
#
# An EM iteration is one climb over the passes that it made, against meVVV()
# over its iterations, both from one random partition. A whole fit is the
# default call for one k; its detail gives our log likelihood less the peer's,
# and its ratio is 0 if ours is the lower. A Gibbs iteration is the whole call
# over its iterations, with our search for a start, label alignment and
# convergence check included. The peer's million rows take most of the time.
measure <- source("bench/measure.R")$value

clusters <- function(n, p, k) {
  label <- sample(k, n, replace = TRUE, prob = seq_len(k) + 1)
  y <- matrix(rnorm(n * p), n)
  for (j in seq_len(k)) {
    shape <- diag(p) + matrix(rnorm(p^2, sd = 0.3), p)
    y[label == j, ] <- t(shape %*% t(y[label == j, ]) + rnorm(p, sd = 2))
  }
  y
}

# `compare` gives our seconds, the peer's, and any more detail.
versus <- function(case, peer, target, compare) {
  if (!requireNamespace(sub("::.*", "", peer), quietly = TRUE)) {
    return(measure$result(case, peer, NA, target, "not installed"))
  }
  found <- compare()
  times <- sprintf("%.3g against %.3g ms", 1e3 * found$ours, 1e3 * found$theirs)
  gain <- found$gain
  if (!is.null(gain)) times <- sprintf("%s; log likelihood %+.2f", times, gain)
  ratio <- if (isTRUE(gain < -1e-6)) 0 else found$theirs / found$ours
  measure$result(case, peer, ratio, target, times)
}

em_iteration <- function(y, k) {
  labels <- sample(k, nrow(y), replace = TRUE)
  start <- ergodic:::partition_moments(y, labels, k, cov(y))
  spread <- apply(y, 2, sd)
  ours <- \() ergodic:::climb(y, spread, start, 0, 20)
  z <- mclust::unmap(labels)
  control <- mclust::emControl(tol = 0, itmax = 20)
  theirs <- \() mclust::meVVV(y, z, control = control, warn = FALSE)
  list(
    ours = measure$seconds(ours) / length(ours()$trace),
    theirs = measure$seconds(theirs) / abs(attr(theirs(), "info")[[1]])
  )
}

whole_fit <- function(y, k) {
  fits <- new.env(parent = asNamespace("mclust"))
  fits$y <- y
  # Mclust() looks for its own functions in its caller's scope.
  peer <- bquote(peer <- Mclust(y, .(k), "VVV", verbose = FALSE))
  list(
    ours = measure$seconds(\() fits$ours <- em_mixture(y, k), times = 10),
    theirs = measure$seconds(\() eval(peer, fits), times = 10),
    gain = c(logLik(fits$ours)) - fits$peer$loglik
  )
}

gibbs_iteration <- function(y, k, ours, theirs) {
  our_run <- function() {
    gibbs_mixture(
      y, k, draws = ours, warmup = 0, chains = 1, cores = 1, quiet = TRUE
    )
  }
  their_run <- function() {
    utils::capture.output(invisible(bayesm::rnmixGibbs(
      list(y = y), list(ncomp = k), list(R = theirs, nprint = 0)
    )))
  }
  list(
    ours = measure$seconds(our_run) / ours,
    theirs = measure$seconds(their_run) / theirs
  )
}

set.seed(1)
geyser <- as.matrix(faithful)
large <- clusters(1e5, 5, 3)
whole <- function(case, y, k) {
  versus(paste("Whole EM fit,", case), "mclust::Mclust", 1, \() whole_fit(y, k))
}
gibbs <- function(case, ...) {
  compare <- \() gibbs_iteration(...)
  versus(paste("Gibbs iteration,", case), "bayesm::rnmixGibbs", 8, compare)
}
rbind(
  versus("EM iteration, 100,000 x 5, k = 3", "mclust::meVVV", 8, function() {
    em_iteration(large, 3)
  }),
  whole("faithful, k = 2", geyser, 2),
  whole("3,000 x 3, k = 4", clusters(3000, 3, 4), 4),
  whole("100,000 x 5, k = 3", large, 3),
  whole("1,000,000 x 2, k = 3", clusters(1e6, 2, 3), 3),
  gibbs("faithful, k = 2", geyser, 2, 12000, 12000),
  gibbs("10,000 x 5, k = 3", large[1:1e4, ], 3, 3000, 300)
)
