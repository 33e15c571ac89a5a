#' Declare what values a parameter takes
#'
#' Use `parameter()` in place of a start in `init`. The sampler then works on a
#' scale where the parameter is free, and accounts for that change. Your
#' function and the draws stay on your own scale.
#'
#' | `type` | Values | Your function is a density in |
#' |---|---|---|
#' | `"real"` | between the bounds | the values |
#' | `"ordered"` | increasing, between the bounds | the values |
#' | `"simplex"` | positive, summing to 1 | all but the last |
#' | `"covariance"` | positive definite | the lower triangle |
#' | `"correlation"` | the same, with a unit diagonal | the values below it |
#'
#' The usual Dirichlet, Wishart and LKJ formulas are densities in just those
#' values, so they need no Jacobian.
#'
#' [metropolis()], [nuts()] and [step_metropolis()] keep to a declaration. A
#' simplex or a matrix needs the adaptive proposal, or a custom one that stays
#' among such values. Where a variable is drawn from its conditional, or is in a
#' built-in model, a declaration only gives its start, and you are warned if the
#' draws break it.
#'
#' @param start Where the chains start. It gives the parameter its length, its
#'   dimensions and its labels. A matrix of the last two types has up to 100
#'   rows.
#' @param type What values it takes.
#' @param lower,upper Bounds for a real or an ordered parameter: one for all its
#'   values, one for each, or some by name.
#' @return A declaration, for `init`.
#' @examples
#' # Each parameter arrives as its own argument
#' log_posterior <- function(b, sigma, x, y) {
#'   sum(dnorm(y, b[1] + b[2] * x, sigma, log = TRUE)) - log(sigma)
#' }
#' nuts(log_posterior, x = cars$speed, y = cars$dist, init = list(
#'   b = c(intercept = 0, speed = 0), sigma = parameter(10, lower = 0)
#' ))
#'
#' # Shares of three categories, under a flat Dirichlet prior
#' metropolis(function(share, counts) sum(counts * log(share)),
#'            counts = c(12, 5, 3),
#'            init = list(share = parameter(rep(1 / 3, 3), "simplex")))
#' @export
parameter <- function(start, type = "real", lower = -Inf, upper = Inf) {
  start <- as_start(start, "start")
  type <- check_choice(type, c("real", constraint_types))
  labels <- names(start) %||% block_names("start", shape_labels(start))
  lower <- per_variable(lower, labels, "lower", -Inf)
  upper <- per_variable(upper, labels, "upper", Inf)
  if (!type %in% c("real", "ordered") && any(is.finite(c(lower, upper)))) {
    abort("A {type} takes no {.arg lower} or {.arg upper}.")
  }
  if (type != "real") check_constraint_size(start, type)
  if (type == "ordered") {
    lower <- cummax(lower)
    upper <- rev(cummin(rev(upper)))
  }
  declared <- new_declaration(start, type, lower, upper)
  space <- check_bounds(new_space(list(start = declared)))
  check_bounded(start, space, "start")
  if (!in_space(space, start)) {
    abort("{.arg start} must be {constraint_words[[type]]}.")
  }
  # As a list of one, it survives c(mu = 0, sigma = parameter(1, lower = 0)).
  structure(list(declared), class = "ergodic_parameter")
}

# In the order of src/samplers/space.c.
constraint_words <- c(
  ordered = "strictly increasing", simplex = "positive and sum to 1",
  covariance = "symmetric and positive definite",
  correlation = "symmetric and positive definite, with 1 on the diagonal"
)
constraint_types <- names(constraint_words)
matrix_types <- c("covariance", "correlation")
most_constrained_rows <- 100

check_constraint_size <- function(start, type) {
  if (type %in% matrix_types) {
    if (!is.matrix(start) || nrow(start) != ncol(start)) {
      abort_argument("start", paste("a square matrix for a", type), start)
    }
    if (nrow(start) > most_constrained_rows) {
      abort("A {type} may have up to {most_constrained_rows} rows.")
    }
  } else if (sum(dim(start) > 1) > 1) {
    abort_argument("start", paste0("a vector for type \"", type, "\""), start)
  }
  if (type %in% c("simplex", "correlation") && length(start) == 1) {
    abort("A {type} of one value is always 1. Give {.arg start} more.")
  }
}

new_declaration <- function(start, type = "real", lower = -Inf, upper = Inf) {
  fields <- list(start = start, type = type, lower = lower, upper = upper)
  structure(fields, class = "ergodic_declaration")
}

is_declared <- function(x) {
  inherits(x, c("ergodic_parameter", "ergodic_declaration"))
}

# A start that is plain numbers is declared real.
as_declaration <- function(x, arg) {
  if (inherits(x, "ergodic_parameter")) x <- x[[1]]
  if (is_declared(x)) x else new_declaration(as_start(x, arg))
}

as_start <- function(x, arg) {
  x <- check_numbers(x, arg = arg)
  if (length(dim(x)) == 1) c(x) else x
}

# The same declaration with another start. Plain numbers stay plain.
restarted <- function(x, start) {
  if (!is_declared(x)) {
    return(start)
  }
  declared <- replace(as_declaration(x), "start", list(start))
  structure(list(declared), class = "ergodic_parameter")
}

#' @export
print.ergodic_parameter <- function(x, ...) {
  print(x[[1]], ...)
  invisible(x)
}

#' @export
print.ergodic_declaration <- function(x, ...) {
  writeLines(c(
    paste0("A parameter of type \"", x$type, "\"."),
    describe_bounds(new_space(list(x = x))), "It starts at"
  ))
  print(x$start, ...)
  invisible(x)
}
