# A number that prints with its Monte Carlo error. The error belongs to the
# estimate alone, so whatever is computed from it is a plain number.
new_estimate <- function(x, class, ...) {
  structure(x, ..., estimate = unname(x), class = c(class, "ergodic_estimate"))
}

plain_estimate <- function(x) {
  if (inherits(x, "ergodic_estimate")) c(unclass(x)) else x
}

# Functions such as pmax() copy the attributes onto other numbers.
is_altered <- function(x) !identical(as.vector(x), attr(x, "estimate"))

#' @export
Ops.ergodic_estimate <- function(e1, e2) {
  e1 <- plain_estimate(e1)
  if (!missing(e2)) e2 <- plain_estimate(e2)
  NextMethod()
}

#' @export
Math.ergodic_estimate <- function(x, ...) {
  x <- plain_estimate(x)
  NextMethod()
}

#' @export
diff.ergodic_estimate <- function(x, ...) diff(plain_estimate(x), ...)

# In a tibble, estimates are sliced and joined as plain numbers.
# nolint start: object_name_linter, object_length_linter. vctrs fixes the names.
#' @exportS3Method vctrs::vec_restore ergodic_estimate
vec_restore.ergodic_estimate <- function(x, to, ...) c(unclass(x))

#' @exportS3Method vctrs::vec_cast double.ergodic_probability
vec_cast.double.ergodic_probability <- function(x, to, ...) plain_estimate(x)

#' @exportS3Method vctrs::vec_cast double.ergodic_bayes_factor
vec_cast.double.ergodic_bayes_factor <- vec_cast.double.ergodic_probability
# nolint end
