# Questions about a user's function, put to its graph as it was traced.

notes_of <- function(graph, kinds) {
  Filter(\(note) note$kind %in% kinds, graph$notes)
}

# Whether any of a note's cells bears on the value or the checks.
is_needed <- function(note, graph, needed) {
  any(cell_owners(graph, note$cells) %in% needed)
}

# The nodes that each argument of a node comes from.
argument_owners <- function(graph, id) {
  node <- graph$nodes[[id]]
  lapply(seq_along(node$args), function(i) {
    x <- if (i <= length(node$operands)) node$operands[[i]]
    (if (is.list(x)) x$node) %||% cell_owners(graph, node$args[[i]])
  })
}

# The positions of the parameters that nothing reads.
unread_inputs <- function(graph, needed) {
  size <- graph$nodes[[1]]$size
  read <- logical(size)
  for (cells in c(graph$outputs, lapply(graph$nodes[needed], `[[`, "args"))) {
    for (own in cells) read[own[own <= size]] <- TRUE
  }
  which(!read)
}

# Whether the whole vector of parameters is repeated along a longer one.
recycles_input <- function(graph, needed) {
  size <- graph$nodes[[1]]$size
  repeats <- function(cells) {
    length(cells) > size && all(cells == rep_len(seq_len(size), length(cells)))
  }
  args <- unlist(lapply(graph$nodes[needed], `[[`, "args"), recursive = FALSE)
  !is.null(Find(repeats, args))
}

# The total of `cells` at each column of `points`, or NA where R would stop.
total_at <- function(graph, cells, points) {
  graph <- extend_graph(graph, {
    tape$outputs$value <- plain_sum(traced(cells))$cells
  })
  program_values(lower_graph(graph), points)
}

# The terms that the cells add up: the `node` of each, and its `sign`. A node
# among `ends` is a term, whatever it computes. `passed` are the nodes between.
summed_terms <- function(graph, cells, ends) {
  signs <- rep(NA_real_, length(graph$nodes))
  ended <- replace(logical(length(signs)), ends, TRUE)
  queue <- cell_owners(graph, cells)
  signs[queue] <- 1
  is_term <- logical(length(signs))
  at <- 0
  while (at < length(queue)) {
    id <- queue[at <- at + 1]
    weights <- if (!ended[id]) linear_signs(graph, id)
    is_term[id] <- is.null(weights) && graph$nodes[[id]]$kind != "constant"
    if (is.null(weights)) next
    owners <- argument_owners(graph, id)
    for (i in which(weights != 0)) {
      fresh <- owners[[i]][is.na(signs[owners[[i]]])]
      signs[fresh] <- signs[id] * weights[i]
      queue[length(queue) + seq_along(fresh)] <- fresh
    }
  }
  terms <- which(is_term)
  list(node = terms, sign = signs[terms], passed = setdiff(queue, terms))
}

# The sign with which each argument enters a node, or NULL unless it adds them.
linear_signs <- function(graph, id) {
  node <- graph$nodes[[id]]
  if (node$kind %in% c("alias", "sum", "scatter")) {
    return(rep(1, length(node$args)))
  }
  scaled <- function(by) {
    x <- node$operands[[by]]
    signs <- if (is_concrete(x)) unique(sign(x[x != 0]))
    if (length(signs) == 1 && !is.na(signs)) signs * (1:2 != by)
  }
  switch(c(node$op, node$kind)[1],
    add = c(1, 1), subtract = c(1, -1), select = c(0, 1, 1),
    multiply = , matmul = scaled(1) %||% scaled(2), divide = scaled(2)
  )
}

# For each node, "density" or "probability" if it is a plain one, or is made of
# such by sums and products alone. Otherwise NA.
plain_kinds <- function(graph, needed) {
  kinds <- rep(NA_character_, length(graph$nodes))
  for (note in notes_of(graph, c("density", "probability"))) {
    kinds[cell_owners(graph, note$cells)] <- note$kind
  }
  logs <- note_owners(graph, "log_density")
  constant <- node_field(graph, "kind") == "constant"
  for (id in needed[is.na(kinds[needed])]) {
    op <- c(graph$nodes[[id]]$op, graph$nodes[[id]]$kind)[1]
    if (op == "exp") {
      if (undoes_logarithm(graph, id, logs)) kinds[id] <- "density"
    } else if (op %in% c(plain_products, plain_sums)) {
      owners <- argument_owners(graph, id)
      owners <- unlist(if (op == "divide") owners[1] else owners)
      parts <- kinds[owners[!constant[owners] & owners != id]]
      if (op %in% plain_products) parts <- parts[!is.na(parts)]
      if (!anyNA(parts)) kinds[id] <- parts[1]
    }
  }
  kinds
}

undoes_logarithm <- function(graph, id, logs) {
  terms <- if (length(logs) > 0) {
    summed_terms(graph, graph$nodes[[id]]$args[[1]], logs)
  }
  any(terms$node[terms$sign > 0] %in% logs)
}

plain_products <- c("multiply", "divide", "product")
plain_sums <- c("add", "subtract", "sum", "alias", "scatter")

note_owners <- function(graph, kinds) {
  unlist(lapply(notes_of(graph, kinds), \(note) cell_owners(graph, note$cells)))
}

# The notes of plain densities that are added to the value as logarithms should
# be, and whether they are `alone` in it. A point process rightly subtracts its
# expected count, and a mean may be a bell curve that other terms read too.
plain_terms <- function(graph, needed, point) {
  sources <- notes_of(graph, c("density", "probability", "log_density"))
  ends <- note_owners(graph, c("log_density", "log_probability"))
  rough <- if (length(sources) > 0) {
    summed_terms(graph, graph$outputs$value, ends)
  }
  if (all(rough$node %in% ends)) {
    return(NULL)
  }
  kinds <- plain_kinds(graph, needed)
  ends <- c(ends, which(!is.na(kinds)))
  terms <- summed_terms(graph, graph$outputs$value, ends)
  kind <- kinds[terms$node]
  added <- vapply(utils::head(which(!is.na(kind)), 20), FUN.VALUE = NA, \(i) {
    node <- graph$nodes[[terms$node[i]]]
    total <- total_at(graph, node$start - 1L + seq_len(node$size), point)
    terms$sign[i] > 0 && isTRUE(total >= 0)
  })
  found <- setdiff(stats::na.omit(kind), kind[!is.na(kind)][which(!added)])
  if (length(found) == 0) {
    return(NULL)
  }
  outside <- setdiff(needed[is.na(kinds[needed])], terms$passed)
  read <- unlist(lapply(outside, argument_owners, graph = graph))
  stray <- plain_sources(graph, kinds, terms$node[kind %in% found])
  stray <- setdiff(stray, plain_sources(graph, kinds, read))
  if (length(stray) > 0) {
    list(
      call = graph$nodes[[min(stray)]]$call, kind = kinds[min(stray)],
      alone = !anyNA(kind)
    )
  }
}

# The plain densities from which the plain ones among `nodes` are made.
plain_sources <- function(graph, kinds, nodes) {
  seen <- sources <- integer()
  while (length(nodes <- setdiff(nodes[!is.na(kinds[nodes])], seen)) > 0) {
    seen <- c(seen, nodes)
    parts <- lapply(nodes, \(id) unlist(argument_owners(graph, id)))
    sources <- c(sources, nodes[vapply(parts, \(x) all(is.na(kinds[x])), NA)])
    nodes <- unlist(parts)
  }
  sources
}

# Whether the value is nothing but log densities, each with a minus sign.
is_negated <- function(graph) {
  logs <- note_owners(graph, "log_density")
  terms <- if (length(logs) > 0) summed_terms(graph, graph$outputs$value, logs)
  length(terms$node) > 0 && all(terms$node %in% logs & terms$sign < 0)
}
