#' Compile a log density
#'
#' Translates an ordinary R function into native operations, with no compiler,
#' and returns a function that computes its value and, if asked, its exact
#' gradient. The samplers do this themselves; use `compile_density()` to see
#' whether a function translates, or to optimise it.
#'
#' The result holds a copy of `f` and of the data that it reads, as they are now
#' and as [a fit][ergodic_fit] would. Its value is that of `f`
#' to about nine digits, infinite and `NaN` values included. It is `NaN` where a
#' matrix is too singular to solve or factor, and it raises `f`'s own error
#' wherever else `f` would. It can be saved, for use with the same version of
#' ergodic. `vignette("densities")` lists what translates.
#'
#' @section Limits:
#' A function is refused if its translation takes more than 20,000 calls, a loop
#' has more than 2 million iterations, a vector that depends on the parameters
#' has more than 100 million numbers, or functions nest more than 25 deep. The
#' vignette gives all the budgets, and how loops count against them.
#'
#' @param f A function of the parameters that returns one number. It takes them
#'   as one vector or by name, as in [metropolis()].
#' @param ... Data for `f`, by name. For `print()`, `most` is the most lines to
#'   show.
#' @param init A vector of parameters, or a named list. Only its shapes and
#'   names are used.
#' @return A function of `x`, all the parameters as one vector, and `gradient`.
#'   It returns the value of `f`, with the derivatives in a `"gradient"`
#'   attribute if `gradient = TRUE`. If both `x` and `init` have names, they
#'   match by name.
#'
#'   If `f` can't be translated, `compile_density()` raises an error of class
#'   `ergodic_refusal` that shows the expression at fault.
#' @export
#' @examples
#' log_posterior <- function(theta, y) {
#'   sum(dnorm(y, theta["mean"], exp(theta["log_sd"]), log = TRUE))
#' }
#' start <- c(mean = 30, log_sd = 2)
#' fast <- compile_density(log_posterior, y = precip, init = start)
#' fast(start, gradient = TRUE)
#'
#' slope <- function(x) attr(fast(x, gradient = TRUE), "gradient")
#' optim(start, fast, slope, method = "BFGS", control = list(fnscale = -1))$par
compile_density <- function(f, ..., init) {
  args <- fill_unnamed(list(...), "init")
  density <- as_density(f, args, init)
  program <- tryCatch(
    translate_density(f, args, density$space$shapes),
    ergodic_refusal = abort_untranslated
  )
  user <- capture_translated(density, program)
  compiled_function(program, c(user, density["space"]))
}

compiled_function <- function(program, density) {
  # An argument that is not yet evaluated would keep its caller's frame.
  force(program)
  force(density)
  # The function may be saved, and another version numbers operations anew.
  version <- getNamespaceVersion("ergodic")
  compiled <- function(x, gradient = FALSE) {
    if (version != getNamespaceVersion("ergodic")) {
      abort("This density is from ergodic {version}. Compile it again.")
    }
    x <- as_parameters(x, flat_shapes(density$space)$.x)
    evaluate_program(program, x, check_flag(gradient)) %||%
      value_by_r(density, x, gradient)
  }
  structure(compiled, class = c("ergodic_density", "function"))
}

#' @rdname compile_density
#' @param x A result of `compile_density()`.
#' @param graph Whether to show the operations: as they were `"traced"` from
#'   `f`, or as they were then `"optimised"`. Each line names the numbers that
#'   it computes, such as `%3 <20>` for twenty, and the code they came from.
#' @export
print.ergodic_density <- function(x, graph = c("none", "traced", "optimised"),
                                  ...) {
  graph <- check_choice(graph, c("none", "traced", "optimised"))
  density <- environment(x)$density
  if (graph == "none") {
    writeLines(cli::pluralize(
      "A compiled density of {length(density$space$start)} parameter{?s}."
    ))
    writeLines("Show its operations with print(x, graph = \"optimised\").")
  } else {
    traced <- trace_density(density$f, density$args, density$space$shapes)
    print(if (graph == "traced") traced else optimise_graph(traced), ...)
  }
  invisible(x)
}

as_parameters <- function(x, init) {
  check_supplied(x)
  if (!is.numeric(x) || is.object(x) || length(x) != length(init)) {
    expected <- paste("a numeric vector of length", length(init))
    abort_argument("x", expected, x)
  }
  if (!is.null(names(x)) && !is.null(names(init))) {
    at <- match(names(init), names(x))
    if (anyNA(at)) {
      abort("{.arg x} has no value named {.val {names(init)[is.na(at)]}}.")
    }
    x <- x[at]
  }
  stats::setNames(as.double(x), names(init))
}

# Where the program stops, R raises the user's error or gives the value.
value_by_r <- function(density, x, gradient) {
  callback <- new_callback(density$f, density$args, density$space$shapes)
  value <- as.double(callback_function(callback)(x))
  if (gradient) attr(value, "gradient") <- x * NaN
  value
}
