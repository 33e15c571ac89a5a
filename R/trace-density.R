# Tracing is partial evaluation. The user's function is interpreted once: R
# itself computes whatever is known, and whatever depends on the parameters is
# recorded in a graph.

translate_density <- function(f, args, init, log = TRUE) {
  compile_graph(trace_density(f, args, init, log))
}

compile_graph <- function(graph) lower_graph(optimise_graph(graph))

# `init` is the vector that `f` takes, or the `shapes` of a space.
trace_density <- function(f, args, init, log = TRUE) {
  state <- list(
    clock = 0L, lanes = 0L, furthest = Inf, context = list(depth = 0),
    scopes = list(), methods = character(), home = topenv(environment(f))
  )
  # A stack that has overflowed has no room for a calling handler.
  tryCatch(
    suppressWarnings(extend_graph(empty_graph(), state = state, {
      arguments <- c(trace_inputs(f, init), args)
      tape$outputs$value <- trace_value(f, arguments, log)$cells
    })),
    stackOverflowError = function(error) stop(as_refusal(error))
  )
}

trace_inputs <- function(f, init) {
  shapes <- if (is.list(init)) init else list(.x = init)
  point <- record("input", sum(lengths(shapes)))
  owner <- rep(seq_along(shapes), lengths(shapes))
  tape$inputs <- stats::setNames(
    split(point$cells, owner), names(given_arguments(list(f = f), shapes))
  )
  values <- Map(shapes, tape$inputs, f = function(shape, cells) {
    traced(cells, attributes(shape), node = point$node)
  })
  if (is_by_name(shapes)) values else unname(values)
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
