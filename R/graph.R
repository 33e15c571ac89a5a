# A graph is what tracing gives, and what passes take and return:
#
# nodes      Each computes a run of cells, numbered from 1; see record(). The
#            first holds the parameters.
# inputs     The cells of each argument that holds parameters.
# outputs    The cell of each result, such as the `value`.
# checks     Its effects: nodes that stop the program, in R's order.
# fallbacks  The guards of work that runs only if a faster way has failed.
# notes      What the tracer saw that no node shows; see R/trace-notes.R.
#
# The graph that is being built lies in `tape`, beside the state of the tracer.
tape <- new.env(parent = emptyenv())

graph_parts <- c(
  "nodes", "starts", "cells", "inputs", "outputs", "checks", "fallbacks",
  "notes"
)

empty_graph <- function() {
  list(
    nodes = list(), starts = double(), cells = 0L, inputs = list(),
    outputs = list(), checks = integer(), fallbacks = integer(), notes = list()
  )
}

# The graph after `code` has recorded more. `state` is for the tracer.
extend_graph <- function(graph, code, state = list()) {
  outer <- as.list(tape)
  on.exit(reset_tape(outer))
  reset_tape(c(state, unclass(graph), list(
    count = length(graph$nodes), recorded = new.env(parent = emptyenv()),
    spent = translation_budgets * 0,
    path = list(live = TRUE, guard = TRUE, lineage = 0L)
  )))
  withCallingHandlers(code, error = function(error) stop(as_refusal(error)))
  structure(mget(graph_parts, tape), class = "ergodic_graph")
}

reset_tape <- function(state) {
  rm(list = names(tape), envir = tape)
  list2env(state, tape)
}

node_field <- function(graph, name) {
  vapply(graph$nodes, function(node) c(node[[name]], "")[1], "")
}

# The nodes that the checks and the value need, in an `order` that puts each
# after its `inputs`.
needed_nodes <- function(graph) .Call(C_needed_nodes, graph)

# The program for src/density/ that computes one of the outputs.
lower_graph <- function(graph, output = "value", fuse = TRUE) {
  program <- .Call(C_lower, graph, list(
    result = graph$outputs[[output]], fuse = fuse,
    most_steps = translation_budgets[["steps"]]
  ))
  if (is.list(program)) {
    return(program)
  }
  switch(program,
    refuse("a value that outlives its loop"),
    refuse("a recurrence through a matrix or a computed index"),
    refuse_budget("steps"),
    refuse_budget("elements")
  )
}

# The value at `x`, or NULL where the user's function would raise an error.
evaluate_program <- function(program, x, gradient = FALSE) {
  result <- .Call(C_evaluate_program, program, as.double(x), gradient)
  if (!result$ok) {
    return(NULL)
  }
  if (gradient) {
    attr(result$value, "gradient") <-
      stats::setNames(as.vector(result$gradient), names(x))
  }
  result$value
}

cell_owners <- function(graph, cells) unique(findInterval(cells, graph$starts))

# The value at each column of `points`, or NA where it would raise an error.
program_values <- function(program, points) {
  found <- .Call(C_evaluate_program, program, points, FALSE)
  replace(found$value, !found$ok, NA)
}
