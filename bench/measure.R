# What every suite measures with. The value of this file is a list of functions.

# One row of a suite's table. `ratio` is how many times better than `against`
# ergodic is, and `target` the least that it should be.
result <- function(case, against, ratio, target = NA, detail = "") {
  data.frame(case, against, ratio, target, detail)
}

list(
  # Seconds per call of `run`: the best of up to `times` calls, stopping early
  # once they have taken `budget` seconds.
  seconds = function(run, times = 5, budget = 1) {
    taken <- numeric()
    while (length(taken) < times && sum(taken) < budget) {
      gc(full = FALSE)
      start <- Sys.time()
      run()
      taken <- c(taken, as.double(Sys.time() - start, units = "secs"))
    }
    min(taken)
  },

  # A plot costs little until it is drawn.
  drawn = function(plot) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    print(plot)
  },

  # The smallest bulk effective sample size in an iteration x chain x variable
  # array, or in one chain's iteration x variable matrix.
  smallest_ess = function(draws) {
    draws <- unclass(draws)
    if (length(dim(draws)) == 2) dim(draws) <- c(nrow(draws), 1, ncol(draws))
    min(ergodic:::summarise_array(draws)[, "ess_bulk"])
  },
  geometric_mean = function(x) exp(mean(log(x))),
  result = result,

  # The row for a job that takes `seconds(size)`: its time per unit at `size`
  # over that at ten times the size, so that 1 is linear growth.
  growth = function(case, size, seconds, target = 0.5) {
    small <- seconds(size)
    large <- seconds(10 * size)
    result(
      case, "a tenth of the size", 10 * small / large, target,
      sprintf("%.3g and %.3g ms", 1e3 * small, 1e3 * large)
    )
  }
)
