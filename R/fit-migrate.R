# Fits that earlier releases saved, brought to the current format.

# Format 1 named a model's family, where format 2 gives it classes.
from_format_1 <- function(fit) {
  tryCatch(error = abort_damaged, {
    family <- fit$model$family
    fit$model$family <- NULL
    fit$model <- as_model(fit$model, c(family, switch(family,
      normal = , paired = , compare = c("samples", "grouped"),
      hierarchical = "grouped", metropolis = , nuts = "density"
    )))
    if (family == "nuts") fit <- tally_energies(fit)
  })
  fit$format <- 2L
  fit
}

# Format 1 did not tally the energies of NUTS, so the kept ones stand for them.
tally_energies <- function(fit) {
  added <- paste0("energy_", c("count", "mean", "squares", "jumps"))
  fit$model$tallies <- c(fit$model$tallies, added)
  for (i in seq_along(fit$chains)) {
    x <- fit$notes[, i, "energy"]
    sums <- c(length(x), mean(x), sum((x - mean(x))^2), sum(diff(x)^2))
    fit$chains[[i]]$tally <- c(fit$chains[[i]]$tally, sums)
  }
  fit$doubts <- vapply(run_doubts(fit), `[[`, "", 1)
  fit
}
