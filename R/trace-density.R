# Tracing is partial evaluation. The user's function is interpreted once: R
# itself computes whatever is known, and whatever depends on the parameters is
# recorded in a graph.

translate_density <- function(f, args, init, log = TRUE) {
  compile_graph(trace_density(f, args, init, log))
}

compile_graph <- function(graph) lower_graph(optimise_graph(graph))

# `f` takes the parameters as one vector, like `init`.
trace_density <- function(f, args, init, log = TRUE) {
  state <- list(
    clock = 0L, lanes = 0L, furthest = Inf, context = list(depth = 0),
    scopes = list(), methods = character(), home = topenv(environment(f))
  )
  # A stack that has overflowed has no room for a calling handler.
  tryCatch(
    suppressWarnings(extend_graph(empty_graph(), state = state, {
      x <- record("input", length(init))
      tape$inputs[[c(names(formals(f)), "x")[1]]] <- x$cells
      x$shape <- attributes(init)
      tape$outputs$value <- trace_value(f, c(list(x), args), log)$cells
    })),
    stackOverflowError = function(error) stop(as_refusal(error))
  )
}

trace_value <- function(f, args, log) {
  entry <- tape$path
  value <- until_halt(call_function(f, args, baseenv()), halted = NaN)
  tape$call <- NULL
  tape$path <- entry
  if (!is_numbers(value) || size_of(value) != 1) {
    refuse("a result that is not always one number")
  }
  value <- as_traced(value)
  if (!log) {
    fail_if(value < 0)
    value <- log(value)
  }
  as_traced(value)
}

# A number that is greater than all before it.
tick <- function() {
  tape$clock <- tape$clock + 1L
  tape$clock
}
