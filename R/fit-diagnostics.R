# posterior's diagnostics, for each variable of a fit. Their default methods
# would take the variables for chains.
by_variable <- function(name) {
  force(name)
  function(x, ...) {
    apply(as.array(x), 3, getExportedValue("posterior", name), ...)
  }
}

# nolint start: object_name_linter. The generics fix these names.
#' @exportS3Method posterior::rhat ergodic_fit
rhat.ergodic_fit <- by_variable("rhat")

#' @exportS3Method posterior::rhat_basic ergodic_fit
rhat_basic.ergodic_fit <- by_variable("rhat_basic")

#' @exportS3Method posterior::ess_basic ergodic_fit
ess_basic.ergodic_fit <- by_variable("ess_basic")

#' @exportS3Method posterior::ess_bulk ergodic_fit
ess_bulk.ergodic_fit <- by_variable("ess_bulk")

#' @exportS3Method posterior::ess_tail ergodic_fit
ess_tail.ergodic_fit <- by_variable("ess_tail")

#' @exportS3Method posterior::ess_mean ergodic_fit
ess_mean.ergodic_fit <- by_variable("ess_mean")

#' @exportS3Method posterior::ess_sd ergodic_fit
ess_sd.ergodic_fit <- by_variable("ess_sd")

#' @exportS3Method posterior::ess_quantile ergodic_fit
ess_quantile.ergodic_fit <- by_variable("ess_quantile")

#' @exportS3Method posterior::mcse_mean ergodic_fit
mcse_mean.ergodic_fit <- by_variable("mcse_mean")

#' @exportS3Method posterior::mcse_sd ergodic_fit
mcse_sd.ergodic_fit <- by_variable("mcse_sd")

#' @exportS3Method posterior::mcse_quantile ergodic_fit
mcse_quantile.ergodic_fit <- by_variable("mcse_quantile")
# nolint end
