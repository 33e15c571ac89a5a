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
  if (is_varying(x) || is.factor(x)) refuse_value(x)
  items_of(x)
}

rearrange_list <- function(rule, args, at) {
  x <- args[[at]]
  if (!is.null(x$rows)) {
    return(rearrange_frame(rule, x, args[-at]))
  }
  args[-at] <- lapply(args[-at], known)
  args[[at]] <- x$items
  result <- fold(rule$name, rule$fn, args)
  if (!is.list(result) || is.object(result) || rule$name == "split") {
    refuse("a list in place of numbers")
  }
  bundle(result)
}

rearrange_frame <- function(rule, x, args) {
  switch(rule$name,
    as.list = bundle(x$items),
    as.matrix = run_rule(rule_named("cbind"), x$items),
    setNames = ,
    "names<-" = bundle(stats::setNames(x$items, known(args[[1]])), x$rows),
    refuse("a data frame that depends on the parameters")
  )
}

extract_items <- function(rule, args) {
  x <- args[[1]]
  rows <- rows_of(x)
  if (!is.null(rows) && length(args) == 3 && is.null(names(args))) {
    return(extract_rows(x, args[[2]], known(args[[3]])))
  }
  if (rule$name == "[[" && is_item_by_lane(items_of(x), args[-1])) {
    return(extract_by_lane(items_of(x), lane_values(args[[2]])))
  }
  indices <- lapply(args[-1], known)
  if (rule$name == "[[") check_single(indices[[1]])
  result <- fold(rule$name, rule$fn, c(list(items_of(x)), indices))
  if (rule$name == "[") select_items(result, rows) else settle(result)
}

# Whether each iteration of a batch takes a vector of its own, as from split().
is_item_by_lane <- function(items, indices) {
  at <- if (length(indices) == 1 && is_varying(indices[[1]])) {
    lane_values(indices[[1]])
  }
  is_plain <- function(x) is_traced(x) && is.null(x$lanes) && isFALSE(x$logical)
  is_label <- is.character(at) || (is.numeric(at) && isTRUE(all(at >= 1)))
  is_label && all(vapply(items[unique(at)], is_plain, NA))
}

extract_by_lane <- function(items, at) {
  numbering <- new_numbering()
  positions <- lapply(unname(items[unique(at)]), number_cells, numbering)
  take(pool_of(numbering), varying(positions[match(at, unique(at))]))
}

select_items <- function(items, rows) {
  if (!is.null(rows)) check_columns(items)
  bundle(items, rows)
}

check_columns <- function(items) {
  if (any(vapply(items, is.null, NA))) refuse("a column that is not defined")
}

check_single <- function(index) {
  if (length(known(index)) != 1) refuse("a recursive index")
}

extract_rows <- function(x, rows, columns) {
  if (is.character(rows)) refuse("row names of a data frame")
  items <- by_r(items_of(x)[columns])
  check_columns(items)
  items <- lapply(items, function(column) run_named("[", column, rows))
  if (length(items) == 1) items[[1]] else bundle(items, size_of(items[[1]]))
}

replace_items <- function(rule, args) {
  rows <- rows_of(args[[1]])
  if (!is.null(rows) && rule$name == "[<-") {
    return(replace_column(args))
  }
  if (length(args) != 3) refuse("an assignment to part of a list")
  if (rule$name == "[[<-") check_single(args[[2]])
  value <- args[[3]]
  if (rule$name == "[<-") value <- as_items(value)
  if (!is.null(rows) && !is.null(value)) value <- as_column(value, rows)
  items <- items_of(args[[1]]) %||% list()
  args <- list(items, known(args[[2]]), value = value)
  bundle(by_r(do.call(rule$fn, args)), rows)
}

replace_column <- function(args) {
  if (length(args) == 4 && isTRUE(args[[2]])) args <- args[-2]
  if (length(args) != 3 || !rlang::is_string(args[[2]])) {
    refuse("an assignment to part of a data frame")
  }
  run_rule(rule_named("[[<-"), args)
}

as_column <- function(x, rows) {
  size <- size_of(x)
  if (is_listed(x) || !size %in% c(1, rows) || NCOL(stand_in_item(x)) > 1) {
    refuse("a column that is not a vector of the data frame's length")
  }
  run_named("unname", if (size == rows) x else run_named("rep", x, rows))
}

new_frame_bundle <- function(args, repair = TRUE) {
  options <- c("row.names", "check.names", "check.rows", "stringsAsFactors")
  labels <- rlang::names2(args)
  named <- function(x) !is.null(colnames(stand_in_item(x)))
  if (any(labels %in% c("", options)) || any(vapply(args, named, NA))) {
    refuse("an argument that has no translation")
  }
  rows <- max(vapply(args, size_of, 0))
  columns <- lapply(args, function(x) run_named("drop", as_column(x, rows)))
  if (repair) names(columns) <- make.names(labels, unique = TRUE)
  bundle(columns, rows)
}
