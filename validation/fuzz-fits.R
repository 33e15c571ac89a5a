# Damages saved fits at random and uses them. Any R error is a fair outcome. A
# crash or a hang is not, and out/fuzz-fit.rds then holds the fit to blame.
#
#   Rscript validation/fuzz-fits.R SECONDS SEED
library(ergodic)

arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
set.seed(arguments[2])
fits <- lapply(readRDS("tests/testthat/fixtures/fits-1.rds"), `[[`, "fit")
pick <- function(x) x[[sample.int(length(x), 1)]]
numbers <- c(NaN, NA, Inf, -Inf, 0, -1, 0.5, 1, 2, 7, 1e-300, 3e9, 1e300)

damage <- function(x) {
  if (is.list(x) && length(x) > 0 && runif(1) < 0.97) {
    i <- sample.int(length(x), 1)
    x[i] <- list(damage(x[[i]]))
  } else if (is.numeric(x) && length(x) > 0 && runif(1) < 0.75) {
    x[sample.int(length(x), pick(c(1, 1, length(x))))] <- pick(numbers)
  } else {
    x <- pick(list(NULL, "text", 1L, list(), c(x, x), if (is.atomic(x)) x[-1]))
  }
  x
}

# What C reads is damaged most often.
places <- c(
  rep(list(c("model", "inputs"), "chains"), 4),
  list("model", c("model", "data"), "draws", "notes", "controls")
)
uses <- list(
  \(fit) extend(fit, 5, quiet = TRUE), summary, predict, simulate,
  \(fit) imputations(fit, 1), \(fit) ergodic:::pointwise_log_lik(fit)
)
try_use <- function(use, fit) {
  setTimeLimit(elapsed = 2, transient = TRUE)
  on.exit(setTimeLimit())
  !inherits(try(suppressWarnings(use(fit)), silent = TRUE), "try-error")
}

dir.create("out", showWarnings = FALSE)
began <- Sys.time()
worked <- logical()
while (difftime(Sys.time(), began, units = "secs") < arguments[1]) {
  fit <- pick(fits)
  place <- pick(places)
  fit[[place]] <- damage(fit[[place]])
  saveRDS(fit, "out/fuzz-fit.rds", compress = FALSE)
  worked <- c(worked, try_use(uses[[1]], fit), try_use(pick(uses[-1]), fit))
}
cat(length(worked) / 2, "damaged fits;", sum(!worked), "uses refused\n")
