#' Acceptance rate
#'
#' The share of proposals accepted after warm-up. It counts every iteration,
#' kept or thinned away. A draw from a full conditional is always accepted.
#'
#' @param fit A fit.
#' @param ... Must be empty.
#' @return A rate for each chain. Where an iteration has several Metropolis
#'   steps, a matrix with a row for each chain and a column for each step.
#' @examples
#' fit <- metropolis(function(x) -x^2 / 2, init = 0,
#'                   proposal = proposal_normal(2.4))
#' acceptance_rate(fit)
#' @export
acceptance_rate <- function(fit, ...) {
  check_no_dots(...)
  fit <- check_is_fit(fit)
  counts <- fit_tallies(fit)
  steps <- base_names(colnames(counts)) == "accepted"
  rates <- counts[, steps, drop = FALSE] / sampling_iterations(fit)
  if (ncol(rates) < 2) {
    return(if (ncol(rates) == 0) rep(1, nrow(rates)) else c(rates))
  }
  colnames(rates) <- sub("^accepted\\[(.*)\\]$", "\\1", colnames(rates))
  rates
}

# A row for each chain, and a column for each thing that the kernel counts.
fit_tallies <- function(fit) {
  matrix(
    unlist(lapply(fit$chains, `[[`, "tally")), length(fit$chains),
    byrow = TRUE, dimnames = list(NULL, fit$model$tallies)
  )
}

sampling_iterations <- function(fit) {
  fit$chains[[1]]$iteration - fit$controls$warmup
}
