# If each iteration of a batched loop only adds to a number, its last value is
# one sum, which needs no recurrence and can be rewritten like any other.

accumulated <- function(store, value) {
  if (value$size != 1 || !is.null(store$writes) || is.null(value$lanes)) {
    return(NULL)
  }
  previous <- vapply(store$reads, `[[`, 0L, "node")
  cells <- cells_in(value, tape$path$lanes)
  terms <- increments(cells, previous)
  if (!is.null(terms) && !has_other_readers(previous, terms)) {
    add <- function(total, term) {
      total + term$sign * sum_of(term$value, term$count)
    }
    reshaped(Reduce(add, terms, store$initial), value$shape)
  }
}

# A number that feeds back into its own increments, as in `x <- x - k * x`, can
# shrink far below them. A sum of those would lose the digits that R keeps.
has_other_readers <- function(previous, terms) {
  totals <- c(previous, owners_of(vapply(terms, `[[`, 0L, "start")))
  others <- setdiff(which(seq_len(tape$count) > min(totals, Inf)), totals)
  any(owners_of(unlist(lapply(tape$nodes[others], `[[`, "args"))) %in% totals)
}

# What `cells` add to the aliases `previous`, or NULL if they do anything else.
increments <- function(cells, previous) {
  spend("calls")
  owners <- owners_of(cells)
  terms <- list()
  for (id in setdiff(unique(owners), previous)) {
    node <- tape$nodes[[id]]
    if (id < min(previous, Inf) || !isTRUE(node$op %in% c("add", "subtract"))) {
      return(NULL)
    }
    index <- cells[owners == id] - node$start + 1L
    more <- node_increments(node, index, previous)
    if (is.null(more)) {
      return(NULL)
    }
    terms <- c(terms, more)
  }
  terms
}

node_increments <- function(node, index, previous) {
  operands <- lapply(node$operands, part, index)
  for (side in if (node$op == "add") 1:2 else 1) {
    base <- operands[[side]]
    terms <- if (flat_length(base) == length(index) && is_traced(base)) {
      increments(base$cells, previous)
    }
    if (!is.null(terms)) {
      return(c(terms, list(list(
        value = operands[[3 - side]], count = length(index), start = node$start,
        sign = if (node$op == "add") 1 else -1
      ))))
    }
  }
}
