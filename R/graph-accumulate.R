# If each iteration of a loop only adds to a number, its last value is one sum,
# which needs no recurrence and can be rewritten like any other.
#
# The tracer notes, on that last value: the number's `initial` value, the
# aliases by which each iteration reads its `previous` one, and the `cells` that
# the iterations leave.
sum_loops <- function(graph) {
  rewrite_nodes(graph, \(node) is.list(node$note), function(node) {
    loop <- node$note
    terms <- increments(loop$cells, loop$previous)
    if (!is.null(terms) && !has_other_readers(loop, terms, node$start)) {
      add <- \(total, term) total + term$sign * sum_of(term$value, term$count)
      Reduce(add, terms, loop$initial)
    }
  })
}

# A number that feeds back into its own increments, as in `x <- x - k * x`, can
# shrink far below them. A sum of those would lose the digits that R keeps.
has_other_readers <- function(loop, terms, end) {
  totals <- c(loop$previous, owners_of(vapply(terms, `[[`, 0L, "start")))
  within <- which(tape$starts < end & seq_len(tape$count) > min(totals, Inf))
  others <- Filter(\(x) x$kind != "alias", tape$nodes[setdiff(within, totals)])
  any(owners_of(unlist(lapply(others, `[[`, "args"))) %in% totals)
}

# What `cells` add to the aliases `previous`, or NULL if they do anything else.
# `visits` limits the work on sums that share their parts.
increments <- function(cells, previous, visits = list2env(list(left = 200))) {
  owners <- owners_of(cells)
  terms <- list()
  for (id in setdiff(unique(owners), previous)) {
    node <- tape$nodes[[id]]
    visits$left <- visits$left - 1
    adds <- id > min(previous, Inf) && any(node$op == c("add", "subtract"))
    if (!adds || visits$left < 0) {
      return(NULL)
    }
    index <- cells[owners == id] - node$start + 1L
    more <- node_increments(node, index, previous, visits)
    if (is.null(more)) {
      return(NULL)
    }
    terms <- c(terms, more)
  }
  terms
}

node_increments <- function(node, index, previous, visits) {
  operands <- lapply(node$operands, part, index)
  for (side in if (node$op == "add") 1:2 else 1) {
    base <- operands[[side]]
    terms <- if (flat_length(base) == length(index) && is_traced(base)) {
      increments(base$cells, previous, visits)
    }
    if (!is.null(terms)) {
      return(c(terms, list(list(
        value = operands[[3 - side]], count = length(index), start = node$start,
        sign = if (node$op == "add") 1 else -1
      ))))
    }
  }
}
