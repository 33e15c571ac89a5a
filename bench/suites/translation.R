# Translated densities, on one core.
#
# Per iteration: 100,000 iterations of metropolis() with a fixed normal
# proposal, translation and checks included, against mcmc::metrop with the same
# proposal, on the thirty sample densities. Effective draws per second: the
# default metropolis() at 100,000 draws, translation and warm-up included,
# against metrop given the ideal proposal (2.38^2 / d times the posterior
# covariance). metrop's time is that of a short run, and its effective draws
# per iteration are those of the same walk run by metropolis(). Likewise, the
# time through R is that of a short run scaled to the default run's iterations.
measure <- source("bench/measure.R")$value
cases <- source("tests/testthat/fixtures/densities.R")$value

draws <- 1e5

run <- function(case, ..., draws = 1e5, chains = 1) {
  controls <- list(draws = draws, chains = chains, cores = 1, seed = 1)
  suppressWarnings(do.call(metropolis, c(
    list(case$log_density), case$args, controls, list(..., quiet = TRUE),
    case[c("init", "lower", "upper")]
  )))
}

timed <- function(code) {
  start <- Sys.time()
  list(value = code, seconds = as.double(Sys.time() - start, units = "secs"))
}

metrop_per_iteration <- function(case, covariance) {
  f <- do.call(function(...) function(x) case$log_density(x, ...), case$args)
  if (length(case$args) == 0) f <- case$log_density
  labels <- names(case$init)
  # metrop drops names, knows no bounds, and stops at NaN.
  target <- if (!is.null(labels)) {
    function(x) f(stats::setNames(x, labels))
  } else if (any(is.finite(c(case$lower, case$upper)))) {
    function(x) if (any(x <= case$lower | x >= case$upper)) -Inf else f(x)
  } else {
    f
  }
  scale <- t(chol(covariance))
  start <- unname(case$init)
  # metrop times itself, after a garbage collection that must not count.
  seconds <- function(n) {
    mcmc::metrop(target, start, n, scale = scale)$time[["elapsed"]]
  }
  n <- ceiling(200 / max(seconds(1000), 0.005))
  seconds(n) / n
}

through_r_per_iteration <- function(case, n) {
  seconds <- function(n) {
    timed(run(case, engine = "r", warmup = 0, thin = n, draws = 1))$seconds
  }
  seconds(10)
  (seconds(n + 10) - seconds(10)) / n
}

compare <- function(case) {
  default <- timed(run(case, draws = draws / 4, chains = 4))
  sample <- as.matrix(default$value)
  covariance <- unname(stats::cov(sample)) * 2.38^2 / ncol(sample)
  case$init[] <- colMeans(sample)
  proposal <- proposal_normal(covariance = covariance)
  walk <- timed(run(case, proposal = proposal, warmup = 0))
  theirs <- metrop_per_iteration(case, covariance)
  ess <- function(fit) measure$smallest_ess(as.array(fit))
  translate <- function() {
    do.call(compile_density, c(case$log_density, case$args, case["init"]))
  }
  their_rate <- ess(walk$value) / (draws * theirs)
  through_r <- 4 * default$value$chains[[1]]$iteration *
    through_r_per_iteration(case, ceiling(0.3 / theirs))
  c(
    iteration = theirs * draws / walk$seconds,
    effective = ess(default$value) / default$seconds / their_rate,
    through_r = ess(default$value) / through_r / their_rate,
    translation = measure$seconds(translate, times = 3)
  )
}

invisible(run(cases[[1]]))
ratios <- vapply(cases, compare, numeric(4))
slowest <- which.min(ratios["iteration", ])

do.call(rbind, list(
  measure$result(
    "per iteration, geometric mean of 30", "mcmc::metrop",
    measure$geometric_mean(ratios["iteration", ]), 20
  ),
  measure$result(
    "per iteration, worst of 30", "mcmc::metrop",
    ratios["iteration", slowest], 3, names(cases)[slowest]
  ),
  measure$result(
    "effective draws per second, geometric mean of 30",
    "mcmc::metrop, ideal proposal",
    measure$geometric_mean(ratios["effective", ]), 50
  ),
  measure$result(
    "the same with `engine = \"r\"`", "mcmc::metrop, ideal proposal",
    measure$geometric_mean(ratios["through_r", ]), 3
  ),
  measure$result(
    "median translation", "20 ms",
    0.02 / stats::median(ratios["translation", ]), 1
  )
))
