# No grid is fine enough for every spike, but a spike usually stands at a number
# that `f` computes, which its graph holds. Without a graph there are those that
# it names: in its code, its variables, its data or a helper.
landmarks <- function(user, graph) {
  values <- if (is.null(graph)) {
    state <- new_capture()
    quietly(capture_globals(user, state))
    c(user, captured_variables(state))
  } else {
    lapply(graph$nodes[node_field(graph, "kind") == "constant"], `[[`, "values")
  }
  x <- unique(as.double(unlist(lapply(values, numbers_in), use.names = FALSE)))
  x <- x[which(abs(x) > 1e-16 & abs(x) < 1e10)]
  # Just beside each, since `f` may be 0 / 0 exactly there.
  around(0, x[spaced(length(x), 2000)] * (1 + 2^-33))
}

numbers_in <- function(x, depth = 0) {
  if (rlang::is_closure(x)) {
    outside_names(x)$numbers
  } else if (is.numeric(x) && !is.object(x)) {
    as.double(x[spaced(length(x), 1000)])
  } else if (is.list(x) && depth < 5) {
    parts <- utils::head(unclass(x), 100)
    unlist(lapply(parts, numbers_in, depth + 1), use.names = FALSE)
  }
}
