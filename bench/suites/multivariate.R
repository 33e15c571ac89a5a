# gibbs_mvnormal() against the Fortran data augmentation of norm::da.norm(), in
# seconds per iteration on one core. Ours is the whole call: it checks and
# reduces the data, stores every draw and checks convergence. The peer's time
# leaves out its own set-up, and it stores only its last draw. Both use flat and
# Jeffreys priors. The larger tables lose each cell with probability 0.1.
measure <- source("bench/measure.R")$value

random_table <- function(n, p, missing) {
  y <- matrix(rnorm(n * p), n) %*% chol(0.7^abs(outer(1:p, 1:p, "-")))
  replace(y, runif(n * p) < missing, NA)
}

our_seconds <- function(y, iterations) {
  prior <- list(theta = prior_flat(), Sigma = prior_jeffreys())
  measure$seconds(times = 3, function() {
    gibbs_mvnormal(
      y, prior, draws = iterations, warmup = 0, chains = 1, cores = 1,
      quiet = TRUE
    )
  }) / iterations
}

against_norm <- function(case, y, iterations, target = NA) {
  if (!requireNamespace("norm", quietly = TRUE)) {
    return(measure$result(case, "norm::da.norm", NA, target, "not installed"))
  }
  prepared <- norm::prelim.norm(y)
  start <- norm::em.norm(prepared, showits = FALSE)
  norm::rngseed(1)
  steps <- iterations / 10
  theirs <- measure$seconds(\() norm::da.norm(prepared, start, steps = steps))
  ours <- our_seconds(y, iterations)
  measure$result(
    case, "norm::da.norm", theirs / steps / ours, target,
    sprintf("%.3g against %.3g us", 1e6 * ours, 1e6 * theirs / steps)
  )
}

set.seed(1)
air <- data.matrix(airquality[1:4])
rbind(
  against_norm("airquality, per iteration", air, 1e4, 2),
  against_norm(
    "10,000 x 10, per iteration", random_table(1e4, 10, 0.1), 2000, 2
  ),
  against_norm("500 x 20, per iteration", random_table(500, 20, 0.1), 4000)
)
