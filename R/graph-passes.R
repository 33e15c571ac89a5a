# A pass is a function from a graph to a faster one with the same outputs. Any
# may be left out, though each finds more to do after those before it.
graph_passes <- function() {
  list(
    simplify = simplify_graph, share_branches = share_branches,
    compute_once = compute_once, sum_loops = sum_loops,
    rewrite_sums = rewrite_sums
  )
}

optimise_graph <- function(graph, passes = graph_passes()) {
  Reduce(function(graph, pass) pass(graph), passes, graph)
}

# Offers each node that `is_candidate()` to `rewrite(node)`, which may record a
# better way to its value. The node then becomes an alias of that.
rewrite_nodes <- function(graph, is_candidate, rewrite) {
  candidate <- vapply(graph$nodes, is_candidate, NA)
  if (!any(candidate)) {
    return(graph)
  }
  replaced <- logical(length(candidate))
  extend_graph(graph, for (id in which.max(candidate):length(candidate)) {
    node <- follow_replacements(id, replaced)
    if (!candidate[id]) next
    tape$call <- node$call
    tape$path$guard <- if (is.null(node$guard)) TRUE else traced(node$guard)
    value <- rewrite(node)
    if (!is.null(value)) {
      replace_node(id, value)
      replaced[id] <- TRUE
    }
  })
}

replace_node <- function(id, value) {
  if (is_concrete(value)) value <- constant(value)
  node <- tape$nodes[[id]]
  value <- stretched(value, node$size)
  node[c("kind", "op", "guard", "note")] <- list("alias", NULL, NULL, NULL)
  node[c("operands", "args")] <- list(list(value), list(value$cells))
  set_item(tape, "nodes", id, node)
}

# One cell may stand for many, which a sum must still count.
stretched <- function(x, size) {
  if (length(x$cells) == size) {
    return(x)
  }
  traced(rep_len(x$cells, size), node = x$node)
}

# Makes a node read the replacements themselves, so that patterns see them.
follow_replacements <- function(id, replaced) {
  node <- tape$nodes[[id]]
  for (i in seq_along(node$operands)) {
    x <- node$operands[[i]]
    if (is.list(x) && isTRUE(replaced[x$node])) {
      x <- node$operands[[i]] <- stretched(operands_at(x)[[1]], length(x$cells))
      node$args[[i]] <- x$cells
      set_item(tape, "nodes", id, node)
    }
  }
  node
}

has_op <- function(ops) function(node) any(node$op == ops)
