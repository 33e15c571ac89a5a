# What an index on a variable picks. A number is a label too, unless it is
# plain to see that it was computed as a position.

# `theta[a]`, as summary() writes it, unless `a` itself holds labels or a mask.
bare_label <- function(index, labels, context) {
  if (rlang::is_bool(index) && as.character(index) %in% labels) {
    return(as.character(index))
  }
  if (!is_name_in(index, setdiff(labels, context$local))) {
    return(index)
  }
  value <- get0(as.character(index), context$env)
  is_mask <- is.logical(value) && length(value) == length(labels)
  holds_labels <- is.atomic(value) && length(value) > 0 &&
    all(as.character(value) %in% labels)
  if (is_mask || holds_labels) index else as.character(index)
}

# The function from the value of the expression `index` to its labels. An `open`
# variable takes labels beyond its own.
index_reader <- function(index, labels, name, context) {
  force(labels)
  by_position <- gives_positions(index)
  sources <- context$scope[intersect(all.vars(index), names(context$scope))]
  orders <- unlist(lapply(sources, `[[`, "labels"), recursive = FALSE)
  function(value, open = FALSE) {
    if (by_position && all(abs(value) <= length(labels), na.rm = TRUE)) {
      if (is_ambiguous(value, labels, orders)) abort_ambiguous(name)
      value <- labels[value]
    }
    index_labels(value, labels, name, open)
  }
}

gives_positions <- function(index) {
  if (rlang::is_call(index, c("(", "[", "[[", "rev", "head", "tail"))) {
    return(gives_positions(index[2][[1]]))
  }
  if (rlang::is_call(index, c("+", "-"))) {
    return(any(vapply(as.list(index)[-1], gives_positions, TRUE)))
  }
  rlang::is_call(index, c(
    "which", "which.max", "which.min", "order", "match", "length", "seq_along"
  ))
}

# A position is in doubt if its name is another label, or if it was found among
# variables in other `orders`. The user's own vector may be in the groups'
# order, or be indexed by their codes. Draws labelled 1 to k index as in R.
is_ambiguous <- function(position, labels, orders) {
  elsewhere <- function(found) any(found != abs(position), na.rm = TRUE)
  if (length(orders) > 0 && are_positions(labels)) {
    FALSE
  } else if (!is.null(names(position)) && all(names(position) %in% labels)) {
    elsewhere(match(names(position), labels))
  } else if (length(orders) > 0) {
    !all(vapply(orders, identical, TRUE, labels))
  } else {
    elsewhere(match(number_labels(abs(position), labels), labels))
  }
}

abort_ambiguous <- function(name) {
  abort(c(
    "An index of {.code {name}} could be a position, or stand for another of its
     labels.",
    i = "Index by labels, as in {.code names(x)[which.max(x)]} or
         {.code as.character(...)}."
  ))
}

index_labels <- function(index, labels, name, open) {
  if (is.logical(index) || names_positions(index, labels)) {
    return(labels[index])
  }
  if (excludes_labels(index, labels)) {
    return(setdiff(labels, index_labels(-index, labels, name, FALSE)))
  }
  open <- open && !resembles_positions(index, labels)
  if (is.numeric(index)) index <- number_labels(index, labels)
  index <- spelt_as(as.character(index), labels)
  unknown <- index[!index %in% labels]
  if (length(unknown) > 0 && !open) {
    abort(c(
      "{.code {name}} has no label {.val {unknown[1]}}.",
      i = "An index is a label, never a position. The labels are
           {.val {shorten(labels, 10)}}."
    ))
  }
  index
}

# Negative numbers leave labels out, unless they are labels themselves.
excludes_labels <- function(index, labels) {
  is.numeric(index) && length(index) > 0 && isTRUE(all(index < 0)) &&
    !any(number_labels(index, labels) %in% labels)
}

# which() and which.max() give positions, and name them with their labels.
names_positions <- function(index, labels) {
  is.numeric(index) && !is.null(names(index)) &&
    identical(match(names(index), labels), as.vector(index))
}
