# Other packages' diagnostics, for each variable of a fit. posterior's default
# methods would take the variables for chains.
by_variable <- function(name) {
  force(name)
  function(x, ...) {
    draws <- as.array(x)
    diagnose <- getExportedValue("posterior", name)
    sapply(dimnames(draws)[[3]], function(variable) {
      unlist(diagnose(matrix(draws[, , variable], nrow(draws)), ...))
    }, simplify = FALSE) |> gather_diagnostics()
  }
}

gather_diagnostics <- function(values) {
  if (all(lengths(values) == 1)) {
    return(vapply(values, as.double, 0))
  }
  do.call(cbind, values)
}

# Which of these there are depends on the version of posterior.
register_posterior <- function(...) {
  posterior <- asNamespace("posterior")
  names <- grep(
    "^(rhat|ess_|mcse_|pareto_(khat|diags|min_ss|convergence|smooth))",
    getNamespaceExports(posterior), value = TRUE
  )
  for (name in names) {
    registerS3method(name, "ergodic_fit", by_variable(name), posterior)
  }
  for (name in paste0("as_draws_", c("array", "df", "list", "matrix"))) {
    registerS3method(name, "ergodic_fit", in_format(name), posterior)
  }
}

# nolint start: object_name_linter. The generics fix these names.
#' @exportS3Method bayesplot::rhat ergodic_fit
rhat.ergodic_fit <- function(object, pars = NULL, regex_pars = NULL, ...) {
  warn_unused(...)
  chosen_statistic(object, pars, regex_pars, "rhat")
}

#' @exportS3Method bayesplot::neff_ratio ergodic_fit
neff_ratio.ergodic_fit <- function(object, pars = NULL, regex_pars = NULL,
                                   ...) {
  # nolint end
  warn_unused(...)
  chosen_statistic(object, pars, regex_pars, "ess_bulk") / draw_count(object)
}

chosen_statistic <- function(fit, pars, patterns, statistic) {
  for (pattern in patterns) {
    pars <- c(pars, grep(pattern, fit_variables(fit), value = TRUE))
  }
  table <- summary(fit, pars)
  stats::setNames(table[[statistic]], table$variable)
}
