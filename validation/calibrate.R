# Simulation-based calibration: `Rscript validation/calibrate.R <replications>`.
# docs/validation.md gives the method. Each file of validation/models/ is a
# named list of cases, and each case has these functions:
#
# simulate()            Draws the `truth` from the prior, and `data` given it.
# fit(data, ...)        Fits them under that prior. The dots are run controls.
# log_lik(draws, data)  The data's log likelihood at each row of `draws`.
# quantities(draws)     Optional: what to rank, in place of the variables.
library(ergodic)

arguments <- commandArgs(trailingOnly = TRUE)
replications <- as.integer(arguments[1])
false_alarms <- 0.01
kept <- 99

cases <- Sys.glob("validation/models/*.R") |>
  lapply(\(file) source(file, local = new.env())$value) |>
  do.call(what = c)
if (length(arguments) > 1) cases <- cases[grepl(arguments[2], names(cases))]

# Where each true quantity falls among the draws, as a number that is uniform
# on (0, 1) if the sampler is right.
replicate_case <- function(case) {
  simulated <- case$simulate()
  fit <- suppressWarnings(case$fit(
    simulated$data, draws = kept, thin = 25, chains = 1, quiet = TRUE
  ))
  truth <- simulated$truth
  draws <- as.matrix(fit)
  # The truth leaves out variables that are known, which the likelihood needs.
  draws <- rbind(replace(draws[1, ], names(truth), truth), draws)
  quantities <- if (is.null(case$quantities)) identity else case$quantities
  ranked <- cbind(
    quantities(draws[, names(truth), drop = FALSE]),
    log_lik = case$log_lik(draws, simulated$data)
  )
  apply(ranked, 2, function(x) {
    sum(x[-1] < x[1]) + runif(1) * sum(x == x[1])
  }) / (kept + 1)
}

# A shift shows in the ranks, and a wrong spread in their distance from a half.
p_values <- function(case) {
  set.seed(1)
  ranks <- do.call(rbind, replicate(replications, replicate_case(case), FALSE))
  uniformity <- function(u) ks.test(u, "punif")$p.value
  c(apply(ranks, 2, uniformity), apply(abs(2 * ranks - 1), 2, uniformity))
}

results <- parallel::mclapply(
  cases, p_values, mc.cores = 2, mc.preschedule = FALSE
)
# A case that raised an error is flagged, with its message.
results <- lapply(results, function(result) {
  if (is.numeric(result)) result else stats::setNames(0, c(result))
})
planted <- startsWith(names(cases), "planted")
tests <- sum(lengths(results[!planted]))
smallest <- vapply(results, min, 0)
flagged <- smallest < false_alarms / tests
writeLines(sprintf(
  "%-7s %-58s p = %-8.2g %s", ifelse(flagged, "FLAGGED", "ok"), names(cases),
  smallest, vapply(results, \(p) names(which.min(p)), "")
))
cat(sprintf(
  "%d cases, %d tests at p < %.2g, %d replications: %d flagged\n",
  sum(!planted), tests, false_alarms / tests, replications,
  sum(flagged & !planted)
))
cat(sum(flagged & planted), "of", sum(planted), "planted bugs caught\n")
quit(status = any(flagged != planted))
