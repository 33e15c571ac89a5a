# Copies of a user's functions without the columns that they never read.

# `user` holds functions, and `args` for them. Returns a copy, and notes in the
# `state` whether any column is now blank.
capture_user <- function(user, state) {
  user <- capture_globals(user, state)
  # Dots hand data on under any name.
  if (!is.null(user$args) && !"..." %in% state$whole) {
    user$args <- keep_named_fields(user$args, state)
  }
  user
}

# Of each of the variables that code reads only as in `d$y`, just those fields.
keep_named_fields <- function(variables, state) {
  named <- setdiff(names(state$fields), state$whole)
  for (name in intersect(names(variables), named)) {
    x <- variables[[name]]
    if (!rlang::is_bare_list(x) && !is.data.frame(x)) next
    # `$` matches the start of a name.
    fields <- unique(state$fields[names(state$fields) == name])
    read <- Reduce(`|`, lapply(fields, startsWith, x = rlang::names2(x)))
    variables[[name]] <- strip_table(blank_parts(x, which(!read)))
    state$blank <- state$blank || !all(read)
  }
  variables
}

# What the user's functions get as arguments: data, and a space's `shapes`.
given_arguments <- function(user, shapes) {
  if (!is.function(user$f)) {
    return(user$args)
  }
  names(shapes)[names(shapes) == ".x"] <- c(names(formals(user$f)), "x")[1]
  c(user$args, shapes)
}

has_columns <- function(x) {
  typeof(x) == "list" || is.atomic(x) && !is.null(c(dimnames(x), names(x)))
}

# Pares each element of a list. `works(x)` says whether `x` will do for it.
pare_within <- function(x, works, blanks = rep(TRUE, length(x))) {
  for (i in which(vapply(unclass(x), has_columns, TRUE))) {
    pare <- if (blanks[i]) pare_columns else pare_within
    x <- set_parts(x, i, list(pare(.subset2(x, i), function(part) {
      works(set_parts(x, i, list(part)))
    })))
  }
  x
}

# Blanks as many columns as will do, by halving each lot that won't.
pare_columns <- function(x, works) {
  lots <- column_lots(x)
  while (length(lots) > 0) {
    lot <- lots[[1]]
    lots <- lots[-1]
    if (works(blank_columns(x, lot))) {
      x <- blank_columns(x, lot)
    } else if (length(lot) > 1) {
      lots <- c(lots, split(lot, seq_along(lot) > length(lot) / 2))
    }
  }
  if (is.list(x) && !is_series(x)) pare_within(x, works) else x
}

# A list of tables, or of many vectors, holds groups of rows and not columns.
is_series <- function(x) {
  is_table_list(x) || is.list(x) && !is.data.frame(x) && length(x) > 50
}

is_table_list <- function(x) {
  rlang::is_bare_list(x) && length(x) > 1 && all(vapply(x, is.list, TRUE)) &&
    length(unique(lapply(x, names))) == 1 && !is.null(names(x[[1]]))
}

# Text is the likeliest to be both private and unread, so it is tried first.
# Column zero stands for the rows' names, and a table's other attributes.
column_lots <- function(x) {
  if (is_table_list(x)) {
    return(column_lots(x[[1]]))
  }
  labels <- if (!identical(strip_table(x), x)) list(0)
  if (is.atomic(x) || is_series(x)) {
    return(c(labels, if (is.matrix(x) && is.atomic(x)) list(seq_len(ncol(x)))))
  }
  data <- which(!vapply(unclass(x), \(y) is.function(y) || is.null(y), TRUE))
  text <- vapply(unclass(x)[data], \(y) is.character(y) || is.factor(y), TRUE)
  unname(c(labels, rev(split(unname(data), text))))
}

strip_table <- function(x) {
  if (is.data.frame(x)) {
    return(structure(
      lapply(x, identity),
      class = "data.frame", row.names = .set_row_names(nrow(x))
    ))
  }
  labels <- rownames(x) %||% names(x)
  if (is.atomic(x) && !is.object(x) && !are_positions(labels)) {
    if (is.null(dim(x))) names(x) <- NULL else dimnames(x)[1] <- list(NULL)
  }
  x
}

blank_columns <- function(x, at) {
  if (is_table_list(x)) {
    return(lapply(x, blank_columns, at))
  }
  if (identical(at, 0)) {
    return(strip_table(x))
  }
  if (is.atomic(x)) {
    x[, at] <- NA
    return(x)
  }
  blank_parts(x, at)
}

# A sequence keeps a table's shape, and is saved in a few bytes.
blank_parts <- function(x, at) {
  set_parts(x, at, list(if (is.data.frame(x)) seq_len(nrow(x)) else NA))
}

set_parts <- function(x, at, parts) {
  `oldClass<-`(replace(unclass(x), at, parts), oldClass(x))
}
