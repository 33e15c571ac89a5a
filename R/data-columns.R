# Columns as people import them, turned into numbers and group labels.

# bit64 keeps its integers in the bits of doubles, which only it can read.
plain_column <- function(x) {
  if (inherits(x, "integer64")) loadNamespace("bit64")
  x
}

# Returns a plain integer or double vector without a copy.
numeric_column <- function(x, name) {
  if (is.character(x) || is.factor(x)) abort_text_column(x, name)
  if (!(is.numeric(x) || is.logical(x)) || length(x) != NROW(x)) {
    abort_argument(name, "a numeric vector", x)
  }
  if (is.object(x) || is.logical(x)) as.double(plain_column(x)) else x
}

abort_text_column <- function(x, name) {
  values <- if (is.factor(x)) levels(x) else unique(x)
  values <- encodeString(values[!is.na(values) & nzchar(values)])
  bad <- values[is.na(suppressWarnings(as.double(values)))]
  remedy <- if (length(bad) == 0) {
    "Its values all read as numbers, such as {.val {utils::head(values, 3)}}:
     convert it with {.code as.numeric(as.character(...))}."
  } else if (any(grepl("[0-9],[0-9]{3}([^0-9]|$)", bad))) {
    "If the commas separate thousands, remove them with
     {.code as.numeric(gsub(\",\", \"\", ...))}. If they are decimal marks, read
     the file with {.code dec = \",\"}."
  } else if (any(grepl("[0-9],[0-9]", bad))) {
    "If the commas are decimal marks, read the file with {.code dec = \",\"}."
  } else {
    "Correct them, or read codes for missing values with {.arg na.strings}."
  }
  abort(c(
    "{.arg {name}} must be numeric, not {if (is.factor(x)) 'a factor' else
     'text'}.",
    x = if (length(bad) > 0) "These are not numbers: {.val {shorten(bad)}}.",
    i = remedy
  ))
}

# Returns a factor, perhaps with unused levels. Blank labels are missing.
label_column <- function(x, name, quiet) {
  if (!is.atomic(x) || is.null(x) || length(x) != NROW(x)) {
    abort_argument(name, "a vector of group labels", x)
  }
  if (!is.factor(x)) x <- as_factor(x)
  tidy <- tidy_labels(levels(x), name, quiet)
  if (!identical(tidy, levels(x)) || anyNA(tidy) || anyDuplicated(tidy)) {
    levels(x) <- tidy
  }
  x
}

# As factor(), which would turn every row into text.
as_factor <- function(x) {
  values <- sort(unique(plain_column(x)))
  labels <- as.character(values)
  codes <- if (inherits(x, "integer64")) {
    match(as.character(x), labels)
  } else {
    match(x, values)
  }
  structure(codes, levels = labels, class = "factor")
}

trim_labels <- function(labels) trimws(labels, whitespace = "[\\h\\v]")

tidy_labels <- function(labels, name, quiet) {
  unreadable <- encodeString(labels[!validEnc(labels)])
  if (length(unreadable) > 0) {
    abort(c(
      "{.arg {name}} has unreadable labels: {.val {shorten(unreadable)}}.",
      i = "Read the file with its {.arg fileEncoding}."
    ))
  }
  tidy <- trim_labels(labels)
  tidy[tidy == ""] <- NA
  padded <- labels[which(tidy != labels)]
  if (length(padded) > 0) {
    inform(
      "Removed the spaces around labels of {.arg {name}}:
       {.val {shorten(padded)}}.", quiet
    )
  }
  tidy
}

warn_similar_labels <- function(labels, name) {
  lower <- tolower(labels)
  similar <- labels[lower %in% lower[duplicated(lower)]]
  if (length(similar) > 0) {
    warn(c(
      "Labels of {.arg {name}} differ only in case: {.val {shorten(similar)}}.",
      i = "They are separate groups. Use {.fn tolower} to merge them."
    ))
  }
}

# Evaluates one side of a formula.
formula_column <- function(term, data, env) {
  rlang::try_fetch(eval(term, data, env), error = function(error) {
    absent <- setdiff(all.vars(term), names(data))
    absent <- absent[!vapply(absent, exists, TRUE, envir = env)]
    if (length(absent) > 0) abort_absent_column(absent[1], data)
    abort(
      "Can't evaluate {.code {deparse1(term)}} in the formula.", parent = error
    )
  })
}

abort_absent_column <- function(name, data) {
  if (is.null(data)) {
    abort(c(
      "There is no variable {.code {name}}.",
      i = "If it is a column, give its data frame as {.arg data}."
    ))
  }
  columns <- names(data)
  # read.csv() turns the separators in a header into dots.
  if (length(columns) == 1 && grepl("[.;|\t]", columns, useBytes = TRUE) &&
        grepl(name, columns, fixed = TRUE, useBytes = TRUE)) {
    abort(c(
      "{.arg data} has no column {.code {name}}, only {.val {columns}}.",
      i = "If that is several columns in one, read the file with its separator,
           such as {.code sep = \";\"} or {.code sep = \"\\t\"}."
    ))
  }
  abort_unknown("`data` column", name, columns)
}

# Evaluates a sampler's argument `x`, which the user wrote as `expr`, perhaps
# taking the columns of `data` to be in reach. `term` ends the right formula.
check_not_column <- function(x, expr, data, term) {
  if (missing(x)) {
    return(invisible())
  }
  withCallingHandlers(x, simpleError = function(error) {
    column <- intersect(all.vars(expr), colnames(data))[1]
    if (!is.na(column)) {
      abort(c(
        "{.code {column}} is a column of {.arg data}, which only a formula can
         name.",
        i = "Write {.code {deparse1(expr, backtick = TRUE)} ~ {term}}, or give
             vectors without {.arg data}."
      ))
    }
  })
}
