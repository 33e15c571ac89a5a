# Compares translated functions with R.

# R's value, NULL for an error, and NaN for a singular matrix.
value_in_r <- function(f, x, args = list()) {
  tryCatch(
    as.double(suppressWarnings(do.call(f, c(list(x), args)))),
    error = function(error) {
      if (grepl("singular|not positive", conditionMessage(error))) NaN
    }
  )
}

same_value <- function(ours, theirs, tolerance = 1e-9) {
  if (is.null(ours) || is.null(theirs)) {
    return(is.null(ours) && is.null(theirs))
  }
  ours <- as.vector(ours)
  if (!is.finite(ours) || !is.finite(theirs)) {
    return(isTRUE(ours == theirs) || (is.na(ours) && is.na(theirs)))
  }
  abs(ours - theirs) <= tolerance * max(1, abs(theirs))
}

# Central differences, with NA wherever f has a kink or an edge nearby. The
# attribute `noise` is what the rounding of f's values can do to them.
differences <- function(f, x, h = 1e-6) {
  at <- function(x) c(f(x), NA)[1]
  centre <- at(x)
  noise <- 8 * .Machine$double.eps * abs(centre) / h
  slopes <- vapply(seq_along(x), function(i) {
    step <- replace(0 * x, i, h)
    up <- (at(x + step) - centre) / h
    down <- (centre - at(x - step)) / h
    smooth <- abs(up - down) < 1e-3 * max(1, abs(up)) + noise
    if (isTRUE(smooth)) (up + down) / 2 else NA_real_
  }, 0)
  structure(slopes, noise = noise)
}

same_gradient <- function(program, f, x) {
  slopes <- differences(f, x)
  ours <- attr(ergodic:::evaluate_program(program, x, TRUE), "gradient")
  allowed <- 1e-4 * pmax(1, abs(slopes)) + attr(slopes, "noise")
  all(is.na(slopes) | (abs(ours - slopes) <= allowed) %in% TRUE)
}

# Expects R's value at each point, and its gradient at the first.
expect_translates <- function(f, ..., args = list(), tolerance = 1e-9) {
  points <- list(...)
  if (length(points) == 0) {
    points <- list(c(0.7, -0.4, 1.9), c(-1.2, 2.3, 0.1), c(0, 0, 0))
  }
  label <- deparse1(body(f))
  program <- ergodic:::translate_density(f, args, points[[1]])
  in_r <- function(x) value_in_r(f, x, args)
  for (x in points) {
    ours <- ergodic:::evaluate_program(program, x)
    testthat::expect(
      same_value(ours, in_r(x), tolerance),
      sprintf(
        "%s at %s is %s, but R gives %s.",
        label, deparse1(x), deparse1(ours), deparse1(in_r(x))
      )
    )
  }
  testthat::expect(
    same_gradient(program, in_r, points[[1]]),
    paste("The gradient of", label, "is wrong.")
  )
  invisible(program)
}

# Weights that all differ notice a change of order.
weighted_total <- function(x) sum(x * sqrt(seq_along(x)))

# Each expression, as the body of a function of `x`.
expect_all_translate <- function(..., points = list(), env = parent.frame()) {
  for (expr in as.list(substitute(list(...)))[-1]) {
    f <- function(x) NULL
    body(f) <- bquote(weighted_total(.(expr)))
    environment(f) <- rlang::env(env, weighted_total = weighted_total)
    tryCatch(
      do.call(expect_translates, c(list(f), points)),
      ergodic_refusal = function(refusal) {
        testthat::fail(paste(deparse1(expr), conditionMessage(refusal)))
      }
    )
  }
}

expect_untranslated <- function(f, reason, init = c(1, 2), args = list()) {
  refusal <- testthat::expect_error(
    ergodic:::translate_density(f, args, init),
    class = "ergodic_refusal"
  )
  testthat::expect_match(refusal$reason, reason)
  invisible(refusal)
}

# What is wrong with the translation of a random_function(): NULL if nothing,
# or "refused".
translation_fault <- function(f) {
  init <- c(a = 0, b = 0, c = 0, d = 0)
  tryCatch(
    {
      graph <- ergodic:::trace_density(f, list(), init)
      passes <- ergodic:::graph_passes()
      # All the passes, and then some of them in any order.
      programs <- lapply(
        list(passes, sample(passes, sample(0:3, 1))),
        \(passes) ergodic:::lower_graph(ergodic:::optimise_graph(graph, passes))
      )
      faults <- lapply(1:8, function(i) {
        x <- init + stats::rnorm(4)
        fault_at(programs[[1 + (i > 6)]], f, x, gradient = i %in% c(1, 7))
      })
      unlist(faults)[1]
    },
    ergodic_refusal = function(x) structure("refused", reason = x$reason),
    ergodic_bug = conditionMessage
  )
}

fault_at <- function(program, f, x, gradient) {
  in_r <- function(x) value_in_r(f, x)
  ours <- ergodic:::evaluate_program(program, x)
  declined <- is.null(ours) && meets_odd_index(f, x)
  if (!declined && is_stable_mismatch(ours, f, x)) {
    paste("value at", deparse1(x, control = "exact"))
  } else if (gradient && !is.null(ours) && !same_gradient(program, in_r, x)) {
    paste("gradient at", deparse1(x, control = "exact"))
  }
}

# The program may leave to R a sort of NaN, or an index that is not a position.
meets_odd_index <- function(f, x) {
  met <- FALSE
  watchers <- list(
    sort = function(x, ...) {
      met <<- met || anyNA(x)
      sort(x, ...)
    },
    `+` = function(a, b) {
      met <<- met || identical(a, 1) && is.logical(b) && anyNA(b)
      if (missing(b)) a else a + b
    }
  )
  environment(f) <- list2env(watchers, parent = environment(f))
  value_in_r(f, x)
  met
}

# A difference counts unless R's own value turns on the last few digits of the
# parameters or of a number on the way, as vignette("densities") says.
is_stable_mismatch <- function(ours, f, x) {
  theirs <- value_in_r(f, x)
  is_steady <- function(i) {
    same_value(value_in_r(with_rounding_errors(f), blur(x)), theirs, 1e-10)
  }
  !same_value(ours, theirs) && all(vapply(1:20, is_steady, NA))
}

# Whole numbers, such as indices, are exact.
blur <- function(x) x * (1 + 1e-15 * stats::rnorm(length(x)) * (x != round(x)))

# The mean of equal numbers has no error to allow for.
with_rounding_errors <- function(f) {
  inexact <- c(
    "+", "-", "*", "/", "^", "%*%", "sum", "prod", "var", "cumsum", "rowSums",
    "rowsum", "crossprod", "det", "solve", "exp", "log", "tanh", "sin",
    "plogis", "dlogis", "dnorm", "dpois", "dbinom", "pt", "pbeta"
  )
  blurred <- lapply(stats::setNames(nm = inexact), function(name) {
    exact <- get(name, asNamespace("stats"))
    function(...) {
      x <- exact(...)
      replace(x, is.finite(x), blur(x[is.finite(x)]))
    }
  })
  blurred$mean <- function(x) {
    if (length(unique(x)) > 1 && all(is.finite(x))) blur(mean(x)) else mean(x)
  }
  environment(f) <- list2env(blurred, parent = environment(f))
  f
}

measure <- function(program) .Call(ergodic:::C_measure_program, program)
