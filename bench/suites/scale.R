# Large data, long runs and their summaries, on one core unless it says two.
# Peak memory is the rise in R's own count of memory in use, which covers
# everything that the package allocates.
measure <- source("bench/measure.R")$value

y <- rnorm(1e7, 50, 10)
group <- factor(sample(c("a", "b"), 1e7, replace = TRUE))
within <- function(case, against, ours, theirs, target) {
  seconds <- measure$seconds(ours)
  measure$result(
    case, against, measure$seconds(theirs, times = 3) / seconds, target,
    sprintf("%.0f ms", 1000 * seconds)
  )
}

memory <- function(case, run) {
  megabytes <- \(column) 8 * gc(reset = column == "used")[2, column] / 1e6
  before <- megabytes("used")
  draws <- 8 * length(as.array(run())) / 1e6
  peak <- megabytes("max used") - before
  measure$result(
    case, "1.5 × the draws + 20 MB", (1.5 * draws + 20) / peak, 1,
    sprintf("%.0f MB for %.0f MB of draws", peak, draws)
  )
}

long_run <- function(cores) {
  function() gibbs_normal(y[1:50], thin = 2000, cores = cores, quiet = TRUE)
}

summaries <- function(case, fit) {
  draws <- posterior::as_draws_array(as.array(fit))
  by_posterior <- function() {
    posterior::summarise_draws(
      draws, "mean", "sd", "median", "mcse_mean", "ess_bulk", "ess_tail",
      "rhat", quantiles = \(x) stats::quantile(x, c(0.025, 0.975))
    )
  }
  within(case, "`summarise_draws()`", \() summary(fit), by_posterior, 20)
}

rbind(
  within(
    "Ten million rows", "`var()`", \() gibbs_normal(y, cores = 1), \() var(y),
    1 / 3
  ),
  within(
    "Ten million rows in two groups", "`tapply(y, g, var)`",
    \() gibbs_compare(y ~ group, cores = 1), \() tapply(y, group, var), 1
  ),
  memory("Peak memory, ten million rows", \() gibbs_compare(y ~ group)),
  memory(
    "Peak memory, four million draws", \() gibbs_normal(y[1:50], draws = 1e6)
  ),
  within("A long run on two cores", "one core", long_run(2), long_run(1), 1.6),
  summaries(
    "`summary()`, 8 variables × 200,000 draws",
    gibbs_compare(score ~ school, math_scores, draws = 50000, cores = 1)
  ),
  summaries(
    "`summary()`, 165 variables × 10,000 draws",
    gibbs_hierarchical(MathAch ~ School, nlme::MathAchieve, cores = 1)
  ),
  summaries(
    "`summary()`, 20 slowly mixing variables",
    suppressWarnings(metropolis(
      \(x) -sum(x^2), rep(0, 20), proposal = proposal_normal(0.05), cores = 1
    ))
  )
)
