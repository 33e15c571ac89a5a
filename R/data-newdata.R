# The label of the group that each row of `newdata` belongs to.
new_labels <- function(data, newdata) {
  if (is.null(newdata)) {
    return(data$labels)
  }
  if (is.data.frame(newdata)) {
    if (length(data$labels) == 1 && is.null(data$group_term)) {
      return(rep(data$labels, nrow(newdata)))
    }
    newdata <- group_column(data, newdata)
  }
  if (!is.atomic(newdata) || length(newdata) == 0) {
    abort_argument("newdata", "group labels or a data frame", newdata)
  }
  given_labels(newdata, data$labels, "newdata")
}

# A vector as text, in which the `known` labels are spelt as the fit has them.
given_labels <- function(x, known, arg) {
  if (is.numeric(x) && !is.object(x)) {
    warn_long_numbers(x, arg)
    return(number_labels(x, known))
  }
  labels <- spelt_as(trim_labels(as.character(plain_column(x))), known)
  if (inherits(x, "POSIXt")) {
    # R writes midnight only beside other times of day.
    briefly <- function(times) sub(" 00:00:00$", "", times)
    found <- match(briefly(labels), briefly(known))
    labels <- ifelse(is.na(found), labels, known[found])
  }
  labels
}

# What a term such as `cut(weight, 3)` reads: its `columns` of `count` rows,
# and its other `settings`.
term_inputs <- function(term, data, env, count) {
  names <- outside_names(term)$values
  values <- lapply(rlang::set_names(names), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, env)
  })
  values <- Filter(\(x) is.atomic(x) && length(x) > 0, values)
  is_column <- lengths(values) == count
  if (any(is_column)) {
    list(columns = values[is_column], settings = values[!is_column])
  }
}

group_column <- function(data, newdata) {
  term <- data$group_term
  if (is.null(term)) {
    abort("The fit had no formula, so give {.arg newdata} as group labels.")
  }
  old <- data$term_inputs$columns
  settings <- data$term_inputs$settings
  absent <- setdiff(all.vars(term), c(names(newdata), names(settings)))
  if (length(absent) > 0) abort("{.arg newdata} has no column {.val {absent}}.")
  group <- function(rows) formula_column(term, c(rows, settings), globalenv())
  if (is.null(old)) {
    return(group(newdata))
  }
  new <- as.list(newdata)
  new[names(old)] <- Map(as_kind_of, old, new[names(old)])
  fitted <- group(old)
  if (is_row_by_row(group, old, fitted)) {
    return(group(new))
  }
  found <- if (!any(names(settings) %in% names(new))) {
    group_together(group, old, new[names(old)], fitted)
  }
  found %||% abort(c(
    "With the rows of {.arg newdata}, {.code {deparse1(term)}} makes other
     groups than those of the fit.",
    i = "Give {.arg newdata} as labels, from {.val {shorten(data$labels, 10)}}."
  ))
}

# A factor keeps its codes, and text is read as the fitted column would be.
as_kind_of <- function(old, new) {
  if (is.factor(old)) {
    known <- trim_labels(levels(old))
    new <- given_labels(new, known, "newdata")
    new <- ifelse(new %in% known, levels(old)[match(new, known)], new)
    return(factor(new, union(levels(old), new), ordered = is.ordered(old)))
  }
  if (!is.factor(new) && !is.character(new)) {
    return(new)
  }
  text <- as.character(new)
  if (inherits(old, "Date")) {
    quietly(as.Date(text)) %||% text
  } else if (is.character(old)) {
    text
  } else {
    utils::type.convert(text, as.is = TRUE)
  }
}

# Whether the first and last rows of a few groups keep their `fitted` groups
# when each is taken alone.
is_row_by_row <- function(group, columns, fitted) {
  keeps <- function(i) {
    alone <- quietly(group(lapply(columns, `[`, i)))
    identical(as.character(alone), as.character(fitted[i]))
  }
  ends <- lapply(c(FALSE, TRUE), function(last) {
    utils::head(which(!duplicated(fitted, fromLast = last)), 10)
  })
  all(vapply(unlist(ends), keeps, TRUE))
}

# Where a row's group depends on the other rows, one that the data have keeps
# its group, and the rest join the data. NULL if that would move the groups.
group_together <- function(group, old, new, fitted) {
  kind <- function(x) if (is.numeric(x) && !is.object(x)) "number" else class(x)
  if (!identical(lapply(old, kind), lapply(new, kind))) {
    return(NULL)
  }
  key <- function(columns) do.call(paste, c(unname(columns), sep = "\r"))
  row <- match(key(new), key(old))
  fresh <- which(is.na(row))
  both <- group(Map(\(old, new) c(old, new[fresh]), old, new))
  unmoved <- length(both) == length(fitted) + length(fresh) &&
    identical(as.character(both[seq_along(fitted)]), as.character(fitted))
  if (unmoved) both[replace(row, fresh, length(fitted) + seq_along(fresh))]
}

# An unseen label is a new group, so these slips would pass in silence.
check_new_groups <- function(newdata, labels, known) {
  if (resembles_positions(newdata, known)) {
    abort(c(
      "{.arg newdata} must give the groups' labels, not their positions.",
      i = "The labels are {.val {shorten(known, 10)}}."
    ))
  }
  unseen <- setdiff(labels, known)
  similar <- unseen[tolower(unseen) %in% tolower(known)]
  if (length(similar) > 0) {
    warn(c(
      "{.val {shorten(similar)}} differ{?s/} only in case from the fit's
       labels.",
      i = "To mean a group of the fit, write its label exactly."
    ))
  }
}
