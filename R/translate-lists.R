# Lists and data frames that hold symbolic items. R's own functions work on the
# list of items, to which a symbolic item is opaque.

items_of <- function(x) {
  if (is_bundle(x)) x$items else if (is.data.frame(x)) as.list(x) else x
}

# The number of rows of a data frame, and NULL for anything else.
rows_of <- function(x) {
  if (is_bundle(x)) x$rows else if (is.data.frame(x)) nrow(x)
}

# As a list, as c() and `[<-` would coerce it.
as_items <- function(x) {
  if (!is_concrete(x) && !is_bundle(x)) x <- run_named("as.list", x)
  if (is_varying(x)) refuse_value(x)
  items_of(x)
}

list_template <- function(x) {
  items <- x$items
  items[] <- lapply(items, function(item) {
    if (is_concrete(item)) {
      item
    } else if (is_bundle(item)) {
      list_template(item)
    } else {
      query_template(item, "")
    }
  })
  if (is.null(x$rows)) items else list2DF(items, x$rows)
}

rearrange_list <- function(rule, args, at) {
  x <- args[[at]]
  args[-at] <- lapply(args[-at], known)
  if (!is.null(x$rows) && rule$name == "as.matrix") {
    return(run_rule(rule_named("cbind"), x$items))
  }
  keeps_rows <- rule$name %in% c("names<-", "setNames")
  if (!is.null(x$rows) && !keeps_rows && rule$name != "as.list") {
    refuse("a data frame that depends on the parameters")
  }
  args[[at]] <- x$items
  result <- fold(rule$name, rule$fn, args)
  if (!is.list(result) || is.object(result) || rule$name == "split") {
    refuse("a list in place of numbers")
  }
  bundle(result, if (keeps_rows) x$rows)
}

extract_items <- function(rule, args) {
  x <- args[[1]]
  rows <- rows_of(x)
  if (!is.null(rows) && length(args) == 3 && is.null(names(args))) {
    return(extract_rows(x, args[[2]], known(args[[3]])))
  }
  indices <- lapply(args[-1], known)
  if (rule$name == "[[" && length(indices[[1]]) != 1) refuse("a recursive index")
  result <- fold(rule$name, rule$fn, c(list(items_of(x)), indices))
  if (rule$name == "[") bundle(result, rows) else settle(result)
}

extract_rows <- function(x, rows, columns) {
  if (is.character(rows)) refuse("row names of a data frame")
  items <- items_of(x)[columns]
  if (any(vapply(items, is.null, NA))) refuse("a column that is not defined")
  items <- lapply(items, function(column) run_named("[", column, rows))
  if (length(items) == 1) items[[1]] else bundle(items, size_of(items[[1]]))
}

replace_items <- function(rule, args) {
  rows <- rows_of(args[[1]])
  if (length(args) != 3 || (!is.null(rows) && rule$name == "[<-")) {
    refuse("an assignment to part of a data frame")
  }
  if (rule$name == "[[<-" && length(known(args[[2]])) != 1) {
    refuse("a recursive index")
  }
  value <- args[[3]]
  if (rule$name == "[<-") value <- as_items(value)
  if (!is.null(rows) && !is.null(value)) value <- as_column(value, rows)
  items <- items_of(args[[1]]) %||% list()
  bundle(do.call(rule$fn, list(items, known(args[[2]]), value = value)), rows)
}

as_column <- function(x, rows) {
  size <- size_of(x)
  if (is_listed(x) || !size %in% c(1, rows) || known(run_named("NCOL", x)) > 1) {
    refuse("a column that is not a vector of the data frame's length")
  }
  run_named("unname", if (size == rows) x else run_named("rep", x, rows))
}

new_frame_bundle <- function(args) {
  options <- c("row.names", "check.names", "check.rows", "stringsAsFactors")
  labels <- rlang::names2(args)
  if (any(labels %in% c("", options)) || any(vapply(args, is_listed, NA))) {
    refuse("an argument that has no translation")
  }
  rows <- max(vapply(args, size_of, 0))
  columns <- lapply(args, function(x) {
    if (is_matrix(x) && !is.null(x$shape[["dimnames"]])) refuse("a named matrix column")
    run_named("drop", as_column(x, rows))
  })
  bundle(stats::setNames(columns, make.names(labels, unique = TRUE)), rows)
}
