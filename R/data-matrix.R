# Several outcomes for each row, as a matrix of doubles with named columns.

most_columns <- 300

outcome_matrix <- function(y, arg = "y") {
  check_supplied(y, arg)
  if (inherits(y, "tbl_lazy")) y <- fetch(y)
  if (!is.data.frame(y) && (!is.atomic(y) || length(dim(y)) > 2)) {
    abort_argument(arg, "a numeric vector, matrix or data frame", y)
  }
  if (length(y) == 0 || NROW(y) == 0) abort("{.arg {arg}} is empty.")
  labels <- outcome_labels(y, arg)
  values <- if (is.data.frame(y)) {
    check_text_columns(y, labels, arg)
    unlist(Map(numeric_column, y, labels), use.names = FALSE)
  } else {
    numeric_column(if (is.matrix(y)) c(y) else y, arg)
  }
  values <- as.double(values)
  attributes(values) <- list(
    dim = c(NROW(y), length(labels)), dimnames = list(NULL, labels)
  )
  values
}

# Text that is not misread numbers: whole lines of a file, or labels.
check_text_columns <- function(y, labels, arg) {
  for (j in which(vapply(y, \(x) is.character(x) || is.factor(x), TRUE))) {
    values <- readable(setdiff(as.character(y[[j]]), NA))
    remedy <- if (ncol(y) == 1 && any(grepl("[;\t]", values))) {
      "If that is several columns, read the file with its own {.arg sep}."
    } else if (all(grepl("^[^0-9]*$|^[[:alpha:]]", values))) {
      "Every column of {.arg {arg}} is an outcome, so leave out any labels."
    }
    if (!is.null(remedy)) {
      abort(c(
        "{.arg {labels[j]}} must be numeric, not {.val {shorten(values, 3)}}.",
        i = remedy
      ))
    }
  }
}

outcome_labels <- function(y, arg) {
  if (length(dim(y)) < 2) "y" else column_labels(colnames(y), ncol(y), arg)
}

check_column_count <- function(p, arg) {
  if (p > most_columns) {
    abort(
      "{.arg {arg}} has {format_count(p)} columns, and the limit is
       {most_columns}."
    )
  }
}

# A column with no name goes by its position.
column_labels <- function(names, p, arg) {
  check_column_count(p, arg)
  labels <- as.character(seq_len(p))
  named <- which(!is.na(names) & nzchar(names))
  labels[named] <- names[named]
  check_readable(labels, arg, "column names")
  check_names(rlang::set_names(labels), arg)
  labels
}

# New rows for a fit: by name where both have names, and otherwise by position.
new_outcomes <- function(newdata, columns) {
  if (length(columns) > 1 && is.atomic(newdata) && is.vector(newdata)) {
    newdata <- t(newdata)
  }
  y <- outcome_matrix(named_columns(newdata, columns), "newdata")
  if (ncol(y) != length(columns)) {
    abort("{.arg newdata} has {ncol(y)} column{?s}, not {length(columns)}.")
  }
  if (any(abs(y) > 1e90, na.rm = TRUE)) {
    abort("{.arg newdata} has values that are infinite, or beyond 1e90.")
  }
  structure(y, dimnames = list(NULL, columns))
}

named_columns <- function(newdata, columns) {
  labels <- if (length(dim(newdata)) == 2) colnames(newdata)
  absent <- setdiff(columns, labels)
  if (length(absent) == 0) {
    return(newdata[, columns, drop = FALSE])
  }
  if (!is.null(labels) && !are_positions(columns) && !identical(columns, "y")) {
    abort("{.arg newdata} has no column {.val {shorten(absent)}}.")
  }
  newdata
}

# Each column's count, mean and variance, with the checks of a single sample.
describe_columns <- function(y) {
  samples <- lapply(colnames(y), function(name) {
    reduce_rows(y[, name], name, name, quiet = TRUE)
  })
  each <- function(f) stats::setNames(vapply(samples, f, 0), colnames(y))
  list(
    n = each(\(x) x$n), mean = each(\(x) x$mean),
    variance = each(pooled_variance)
  )
}

# write.csv() saves the rows' numbers, which readers then name X or ...1.
warn_row_numbers <- function(y) {
  first <- colnames(y)[1]
  if (ncol(y) > 1 && first %in% c("X", "...1", "id", "ID") &&
        nrow(y) >= 8 && isTRUE(all(y[, 1] == seq_len(nrow(y))))) {
    warn(c(
      "The column {.val {first}} of {.arg y} only numbers the rows.",
      i = "Every column is fitted as an outcome, so leave it out."
    ))
  }
}

drop_rows <- function(y, keep, reason, quiet) {
  if (all(keep)) {
    return(y)
  }
  inform("Dropped {sum(!keep)} row{?s} of {.arg y} with {reason}.", quiet)
  y[keep, , drop = FALSE]
}

# The positions of the columns that are constant, or else of those that take
# part in a linear relation which holds to a millionth of their spread.
dependent_columns <- function(covariance) {
  constant <- which(!diag(covariance) > 0)
  if (length(constant) > 0) {
    return(constant)
  }
  parts <- eigen(stats::cov2cor(covariance), symmetric = TRUE)
  which(rowSums(parts$vectors[, parts$values < 1e-12, drop = FALSE]^2) > 1e-9)
}

# `remedy` says what else the user can do, besides dropping a column.
abort_dependent <- function(columns, constant, remedy = NULL) {
  abort(c(
    if (constant) {
      "{.arg y} has no spread in {cli::qty(length(columns))}column{?s}
       {.val {shorten(columns, 10)}}."
    } else {
      "The columns {.val {shorten(columns, 10)}} of {.arg y} are collinear."
    },
    i = paste0(
      if (constant) "Drop every such column" else "Drop one of them",
      remedy, "."
    ),
    i = if (!constant) {
      "A wild row, such as a code for missing values, can also cause this."
    }
  ))
}

# Groups equal rows: their `order`, and the size of each run in that order.
equal_rows <- function(x) {
  columns <- lapply(seq_len(ncol(x)), \(j) x[, j])
  order <- do.call(order, columns)
  changes <- Reduce(\(so_far, y) so_far | diff(y[order]) != 0, columns, FALSE)
  list(order = order, sizes = diff(c(0, which(changes), nrow(x))))
}
