#' @keywords internal
#' @importFrom generics glance tidy
#' @useDynLib ergodic, .registration = TRUE, .fixes = "C_"
"_PACKAGE"

.onLoad <- function(...) {
  for (class in c("ergodic_fit", "ergodic_mixture")) {
    absent <- c(
      "deviance", "df.residual", "weights", "model.frame", "case.names",
      if (class == "ergodic_mixture") c("sigma", "variable.names")
    )
    for (name in absent) {
      registerS3method(name, class, lacking(name), asNamespace("stats"))
    }
  }
  setHook(packageEvent("posterior", "onLoad"), register_posterior)
  if (isNamespaceLoaded("posterior")) register_posterior()
}
