# The array of draws that a run fills: iterations by chains by variables.

fit_format <- 2L

abort_damaged <- function(parent = NULL) {
  abort(parent = parent, c(
    "The fit is damaged: its parts do not match.",
    i = "Read it again from its file, or fit it again."
  ))
}

fit_variables <- function(fit) dimnames(fit$draws)[[3]]

draw_count <- function(fit) nrow(fit$draws) * ncol(fit$draws)

# Joins arrays of draws along their iterations (1) or their chains (2).
bind_draws <- function(parts, along) {
  parts <- Filter(Negate(is.null), parts)
  if (length(parts) < 2) {
    return(parts[1][[1]])
  }
  shape <- dim(parts[[1]])
  shape[along] <- sum(vapply(parts, function(part) dim(part)[along], 0L))
  whole <- .Call(C_interleave, parts, max(prod(shape[-seq_len(along)]), 1))
  attributes(whole) <- list(dim = shape, dimnames = dimnames(parts[[1]]))
  whole
}

derived_variables <- function(fit) {
  block_variables(lapply(fit$derived, `[[`, "labels"))
}
