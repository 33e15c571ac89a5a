# Two samples, from two vectors or from a formula.

two_groups <- function(x, y, data, quiet) {
  check_supplied(x)
  data <- formula_data(x, y, data)
  if (inherits(x, "formula")) y <- NULL
  check_two_samples(x, y)
  groups <- as_groups(x, data, "x", quiet)
  if (!is.null(y)) groups <- bind_two(groups, as_groups(y, NULL, "y", quiet))
  labels <- groups$labels
  if (length(labels) != 2 || anyDuplicated(labels)) {
    abort(c(
      "There must be two distinct groups, but the data have {length(labels)}:
       {.val {shorten(labels, 10)}}.",
      i = if (length(labels) == 1) {
        "Give a second sample as {.arg y}, or use {.fn gibbs_normal}."
      } else if (length(labels) > 2) {
        "For three or more groups, use {.fn gibbs_hierarchical}."
      }
    ))
  }
  groups
}

# As in t.test(), the data may follow a formula unnamed.
formula_data <- function(x, y, data) {
  if (!inherits(x, "formula") || is.null(y)) {
    return(data)
  }
  if (!is.null(data)) {
    abort(c(
      "Give {.arg y} or {.arg data}, not both.",
      i = "After a formula and its data, give {.arg prior} and all other
           arguments by name."
    ))
  }
  y
}

bind_two <- function(first, second) {
  if (is.null(first$se) != is.null(second$se)) {
    abort("Give {.arg se} for both {.arg x} and {.arg y}, or for neither.")
  }
  groups <- bind_groups(first, second)
  groups$se <- c(first$se, second$se)
  groups$sources <- stats::setNames(list("x", "y"), groups$labels[1:2])
  groups
}

check_two_samples <- function(x, y) {
  two_labels <- is.character(y) && length(y) > 2 && length(unique(y)) == 2
  codes <- is.factor(y) || is.logical(y) && !all(is.na(y)) || two_labels
  if (codes || is.data.frame(x)) {
    abort(c(
      "{.arg x} and {.arg y} must each be a sample of numbers, not
       {describe_value(if (is.data.frame(x)) x else y)}.",
      i = "For an outcome and its group codes, use the formula form:
           {.code gibbs_compare(outcome ~ group, data)}."
    ))
  }
}

put_reference_second <- function(groups, reference) {
  if (is.null(reference)) {
    return(groups)
  }
  if (is.atomic(reference) && length(reference) == 1) {
    reference <- new_labels(groups, reference)
  }
  if (length(reference) != 1) abort_argument("reference", "a label", reference)
  if (check_choice(reference, groups$labels) == groups$labels[1]) {
    groups <- reorder_groups(groups, rev(seq_along(groups$labels)))
    groups$se <- rev(groups$se)
  }
  groups
}
