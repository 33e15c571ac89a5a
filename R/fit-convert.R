#' Use a fit with posterior, coda and bayesplot
#'
#' A fit works directly in `posterior::as_draws()` and its relatives, in
#' `posterior::summarise_draws()`, in `coda::as.mcmc.list()`, and in bayesplot's
#' `mcmc_*()` functions. posterior's `rhat()`, `ess_*()`, `mcse_*()` and Pareto
#' diagnostics, and bayesplot's `rhat()` and `neff_ratio()`, give a value for
#' each variable.
#'
#' `as_draws_rvars()` keeps labels as names, so `theta[1224]` is the element
#' named `"1224"`, not position 1,224. coda's `start`, `end` and `thin` count
#' iterations, warm-up included. `as.mcmc()` is for a fit of one chain. Where
#' some variables are sums of others, as for two groups, `gelman.diag()` needs
#' `multivariate = FALSE`.
#'
#' @param x A fit.
#' @inheritParams summary.ergodic_fit
#' @param ... Ignored, with a warning.
#' @return That package's own object.
#' @examplesIf requireNamespace("coda", quietly = TRUE)
#' fit <- gibbs_normal(midge)
#' coda::gelman.diag(coda::as.mcmc.list(fit), multivariate = FALSE)
#' @name conversions
# nolint start: object_name_linter. The generics fix these names.
#' @exportS3Method posterior::as_draws ergodic_fit
as_draws.ergodic_fit <- function(x, variables = NULL, ...) {
  warn_unused(...)
  posterior::as_draws_array(as.array(x, variables))
}

# posterior's default methods would drop `variables`.
in_format <- function(name) {
  force(name)
  function(x, ...) {
    getExportedValue("posterior", name)(posterior::as_draws(x, ...))
  }
}

#' @rdname conversions
#' @exportS3Method posterior::as_draws_rvars ergodic_fit
as_draws_rvars.ergodic_fit <- function(x, variables = NULL, ...) {
  warn_unused(...)
  draws <- as.matrix(x, variables)
  blocks <- fit_blocks(x)
  blocks <- blocks[unique(base_names(colnames(draws)))]
  rvars <- Map(names(blocks), blocks, f = function(name, labels) {
    block_rvar(draws, name, labels, ncol(x$draws))
  })
  posterior::as_draws_rvars(rvars)
}

#' @rdname conversions
#' @exportS3Method coda::as.mcmc.list ergodic_fit
as.mcmc.list.ergodic_fit <- function(x, variables = NULL, ...) {
  warn_unused(...)
  draws <- as.array(x, variables)
  thin <- x$controls$thin
  coda::mcmc.list(lapply(seq_len(ncol(draws)), function(chain) {
    one <- draws[, chain, ]
    attributes(one) <- list(
      dim = dim(draws)[-2], dimnames = list(NULL, dimnames(draws)[[3]])
    )
    coda::mcmc(one, start = x$controls$warmup + thin, thin = thin)
  }))
}

#' @rdname conversions
#' @exportS3Method coda::as.mcmc ergodic_fit
as.mcmc.ergodic_fit <- function(x, variables = NULL, ...) {
  # nolint end
  if (ncol(x$draws) > 1) {
    abort("{.arg x} has several chains, so use {.fn coda::as.mcmc.list}.")
  }
  coda::as.mcmc.list(x, variables, ...)[[1]]
}

# A vector holds the elements that were kept. An array has NA for the others.
block_rvar <- function(draws, name, labels, chains) {
  columns <- match(block_names(name, labels), colnames(draws))
  if (length(labels) == 1) {
    labels[[1]] <- labels[[1]][!is.na(columns)]
    columns <- columns[!is.na(columns)]
  }
  values <- draws[, columns]
  dim(values) <- c(nrow(draws), if (length(labels) > 0) lengths(labels) else 1)
  if (length(labels) > 0) dimnames(values) <- c(list(NULL), unname(labels))
  posterior::rvar(values, nchains = chains)
}
