# Puts the tape's nodes in an order that the machine can run, leaving out those
# that the result and the checks don't need.

# Up to this length, an operation is cheaper as single steps than as a vector.
longest_steps <- 4
# From this length, intermediate vectors would fall out of the cache.
shortest_fused <- 32768

field_of <- function(nodes, name, type) vapply(nodes, `[[`, type, name)

guards_of <- function(nodes) {
  vapply(nodes, function(node) c(node$guard, NA_integer_)[1], 0L)
}

# A function that replaces alias cells by the cells that they stand for.
alias_resolver <- function(nodes) {
  starts <- tape$starts
  is_alias <- field_of(nodes, "kind", "") == "alias" &
    lengths(lapply(nodes, `[[`, "args")) > 0
  if (!any(is_alias)) {
    return(identity)
  }
  sizes <- field_of(nodes, "size", 0L) * is_alias
  shifts <- cumsum(sizes) - sizes - starts + 1L
  targets <- unlist(lapply(nodes[is_alias], `[[`, "args"))
  resolve <- function(cells) {
    owners <- findInterval(cells, starts)
    hit <- which(is_alias[owners])
    if (length(hit) > 0) cells[hit] <- targets[cells[hit] + shifts[owners[hit]]]
    cells
  }
  while (!identical(further <- resolve(targets), targets)) targets <- further
  resolve
}

resolve_aliases <- function(nodes, resolve) {
  if (identical(resolve, identity)) {
    return(nodes)
  }
  lapply(nodes, function(node) {
    node$args <- lapply(node$args, resolve)
    node
  })
}

# For each node, the nodes that it reads: first its guard's, if it has one.
inputs_of <- function(nodes, starts) {
  reads <- lapply(nodes, function(node) c(node$guard, node$args))
  users <- rep(seq_along(nodes), lengths(reads))
  reads <- unlist(reads, recursive = FALSE, use.names = FALSE)
  owners <- as.list(findInterval(vapply(reads, min, 0L), starts))
  mixed <- which(owners != findInterval(vapply(reads, max, 0L), starts))
  owners[mixed] <- lapply(reads[mixed], function(cells) {
    unique(findInterval(cells, starts))
  })
  users <- factor(rep(users, lengths(owners)), seq_along(nodes))
  unname(split(as.integer(unlist(owners)), users))
}

# The strongly connected components that `roots` reach, inputs first, by
# Gabow's path-based search. A component with a cycle is a recurrence.
components_from <- function(roots, inputs) {
  inputs <- c(inputs, list(roots))
  place <- next_input <- trail <- open <- bounds <- integer(length(inputs))
  found <- vector("list", length(inputs))
  depth <- top <- last <- count <- 0L
  node <- length(inputs)
  repeat {
    if (!is.na(node) && place[node] == 0) {
      trail[depth <- depth + 1L] <- open[top <- top + 1L] <- node
      bounds[last <- last + 1L] <- place[node] <- top
    } else if (!is.na(node)) {
      while (bounds[last] > place[node]) last <- last - 1L
    } else {
      if (bounds[last] == place[trail[depth]]) {
        members <- found[[count <- count + 1L]] <- open[bounds[last]:top]
        top <- bounds[last] - 1L
        last <- last - 1L
        place[members] <- .Machine$integer.max
      }
      if ((depth <- depth - 1L) == 0) break
    }
    at <- trail[depth]
    node <- inputs[[at]][next_input[at] <- next_input[at] + 1L]
  }
  found[seq_len(count - 1L)]
}

# What only the written form of a rewritten sum needs is skipped with it.
sink_guards <- function(nodes, components, inputs, result) {
  wanted <- rep(NA_integer_, length(nodes))
  wanted[result] <- 0L
  for (members in rev(components)) {
    id <- members[1]
    node <- nodes[[id]]
    movable <- length(members) == 1 && node$size > 1 &&
      node$kind %in% c("map", "matmul")
    if (movable && isTRUE(wanted[id] > 0)) nodes[[id]]$guard <- wanted[id]
    guard <- sum(tape$fallbacks[tape$fallbacks %in% nodes[[id]]$guard])
    read <- unlist(inputs[members])
    wanted[read] <- guard * (wanted[read] %in% c(NA, guard))
  }
  nodes
}

# The units of the program, in order. Each is a node, or a "steps" unit that
# holds `members`.
schedule_nodes <- function(nodes, result) {
  starts <- tape$starts
  inputs <- inputs_of(nodes, starts)
  result <- findInterval(result, starts)
  components <- components_from(c(tape$checks, result), inputs)
  nodes <- sink_guards(nodes, components, inputs, result)
  units <- lapply(components, function(members) {
    node <- nodes[[members[1]]]
    cyclic <- length(members) > 1 || members %in% inputs[[members]]
    if (cyclic || (node$kind == "map" && node$size <= longest_steps)) {
      list(steps_unit(nodes[sort(members)]))
    } else {
      with_gathers(node, starts)
    }
  })
  unlist(units, recursive = FALSE)
}

# A recurrence runs iteration by iteration, and within one, in the order traced.
steps_unit <- function(members) {
  if (any(field_of(members, "kind", "") != "map")) {
    refuse("a recurrence through a matrix or a computed index")
  }
  sizes <- field_of(members, "size", 0L)
  spend("steps", sum(sizes))
  unit <- list(kind = "steps", members = members, guard = members[[1]]$guard)
  if (length(members) > 1) {
    lanes <- Map(function(node, size) rep_len(node$lanes, size), members, sizes)
    unit$order <- order(unlist(lanes))
  }
  unit
}

# An instruction reads a run of cells, or one cell, so other operands are
# gathered first.
with_gathers <- function(node, starts) {
  gathers <- list()
  for (i in seq_along(node$args)) {
    cells <- node$args[[i]]
    ends <- cells[c(1, length(cells))]
    if (node$kind == "map" && ends[1] == ends[2] && all(cells == ends[1])) {
      node$args[[i]] <- ends[1]
    } else if (!is_run(cells) || diff(findInterval(ends, starts)) != 0) {
      gather <- list(
        kind = "gather", start = tape$cells + 1L, size = length(cells),
        values = cells, args = list(), guard = node$guard
      )
      spend("elements", gather$size)
      tape$cells <- tape$cells + gather$size
      node$args[[i]] <- gather$start:tape$cells
      gathers <- c(gathers, list(gather))
    }
  }
  c(gathers, list(node))
}
