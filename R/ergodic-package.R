#' @keywords internal
#' @importFrom generics glance tidy
#' @useDynLib ergodic, .registration = TRUE, .fixes = "C_"
"_PACKAGE"

`%||%` <- function(x, y) if (is.null(x)) y else x
