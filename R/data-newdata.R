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
  labels <- trim_labels(as.character(plain_column(x)))
  if (inherits(x, "POSIXt")) {
    # R writes midnight only beside other times of day.
    briefly <- function(times) sub(" 00:00:00$", "", times)
    found <- match(briefly(labels), briefly(known))
    labels <- ifelse(is.na(found), labels, known[found])
  }
  labels
}

# What a term such as `cut(weight, 3)` reads: its `columns` of `count` rows,
# which are the user's vectors and not copies, and its other `settings`.
term_inputs <- function(term, data, env, count) {
  values <- lapply(rlang::set_names(all.vars(term)), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, env)
  })
  values <- Filter(\(x) is.atomic(x) && length(x) > 0, values)
  is_column <- lengths(values) == count
  if (any(is_column)) {
    list(columns = values[is_column], settings = values[!is_column])
  }
}

# A row's group may depend on the other rows, so the new ones are grouped along
# with the fitted ones.
group_column <- function(data, newdata) {
  term <- data$group_term
  if (is.null(term)) {
    abort("The fit had no formula, so give {.arg newdata} as group labels.")
  }
  inputs <- data$term_inputs
  absent <- setdiff(all.vars(term), c(names(newdata), names(inputs$settings)))
  if (length(absent) > 0) abort("{.arg newdata} has no column {.val {absent}}.")
  group <- function(rows) {
    formula_column(term, c(rows, inputs$settings), globalenv())
  }
  if (is.null(inputs)) {
    return(group(newdata))
  }
  old <- list2DF(inputs$columns)
  both <- group(stack_rows(old, list2DF(as.list(newdata)[names(old)])))
  fitted <- seq_len(nrow(old))
  unmoved <- identical(as.character(both[fitted]), as.character(group(old)))
  if (!unmoved || length(both) != nrow(old) + nrow(newdata)) {
    abort(c(
      "With the rows of {.arg newdata}, {.code {deparse1(term)}} makes other
       groups than those of the fit.",
      i = "Give {.arg newdata} as labels, from
           {.val {shorten(data$labels, 10)}}."
    ))
  }
  both[-fitted]
}

stack_rows <- function(old, new) {
  # rbind() would turn a number that is no level into NA.
  coded <- vapply(old, is.factor, TRUE) & !vapply(new, is.factor, TRUE)
  new[coded] <- lapply(new[coded], as.character)
  rlang::try_fetch(
    rbind(old, new, make.row.names = FALSE),
    error = function(error) {
      abort("{.arg newdata} has columns unlike the data's.", parent = error)
    }
  )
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
