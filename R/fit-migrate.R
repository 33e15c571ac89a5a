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
    if (!is.null(fit$model$user)) fit$model <- with_space(fit$model)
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

# A user's model had bounds and names, but no space. A function took one vector.
with_space <- function(model) {
  shapes <- lapply(model$blocks, function(labels) {
    array(0, c(lengths(labels), 1)[seq_len(max(length(labels), 1))], labels)
  })
  space <- new_space(lapply(shapes, new_declaration))
  space[c("blocks", "variables")] <- model[c("blocks", "variables")]
  space[c("lower", "upper")] <- model$inputs[c("lower", "upper")]
  space["names"] <- list(model$density$names)
  space$shapes <- flat_shapes(space)
  model$space <- space
  model$log <- model$density$log
  model$density <- NULL
  model
}
