# Checks of single arguments. Each returns its argument in plain form.

# A value as an error message shows it.
describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) encodeString(shorten(x), quote = "\"") else format(x)
  } else {
    describe_kind(x)
  }
}

describe_kind <- function(x) {
  if (is.function(x)) {
    "a function"
  } else if (inherits(x, "ergodic_prior")) {
    "a prior"
  } else if (is.data.frame(x)) {
    "a data frame"
  } else {
    kind <- class(x)[1]
    if (is.atomic(x) && is.vector(x)) kind <- paste(kind, "vector")
    article <- if (grepl("^[aeiou]", kind)) "an" else "a"
    paste(article, kind, "of length", length(x))
  }
}

abort_argument <- function(arg, expected, x) {
  abort("{.arg {arg}} must be {expected}, not {describe_value(x)}.")
}

check_supplied <- function(x, arg = deparse(substitute(x))) {
  if (missing(x)) abort("{.arg {arg}} is missing, and has no default.")
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && is.finite(x)

check_number <- function(x, arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  if (!is_number(x)) abort_argument(arg, "a finite number", x)
  as.double(x)
}

check_positive <- function(x, arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  if (!is_number(x) || x <= 0) abort_argument(arg, "a positive number", x)
  as.double(x)
}

check_fraction <- function(x, arg = deparse(substitute(x))) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    abort_argument(arg, "a number between 0 and 1", x)
  }
  as.double(x)
}

check_count <- function(x, min = 1, max = .Machine$integer.max,
                        arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  if (!is_number(x) || x != round(x) || x < min || x > max) {
    range <- paste(format_count(min), "to", format_count(max))
    abort_argument(arg, paste("a whole number from", range), x)
  }
  as.double(x)
}

# Keeps names and dimensions.
check_numbers <- function(x, positive = FALSE, arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  expected <- if (positive) "positive numbers" else "finite numbers"
  if (!is.numeric(x) || length(x) == 0) abort_argument(arg, expected, x)
  values <- as.double(plain_column(x))
  bad <- !is.finite(values) | (positive & values <= 0)
  if (any(bad)) abort_argument(arg, expected, values[bad][1])
  structure(values, dim = dim(x), dimnames = dimnames(x)) |>
    stats::setNames(names(x))
}

check_flag <- function(x, arg = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) abort_argument(arg, "TRUE or FALSE", x)
  isTRUE(x)
}

check_function <- function(x, arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  if (!is.function(x)) abort_argument(arg, "a function", x)
  x
}

# As in match.arg(), the whole set of choices stands for the first.
check_choice <- function(x, choices, arg = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!rlang::is_string(x) || !x %in% choices) {
    abort_argument(arg, cli::format_inline("{.or {.val {choices}}}"), x)
  }
  x
}

# Refuses whatever reached the calling function's dots.
check_no_dots <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- rlang::names2(as.list(substitute(list(...)))[-1])
  if (!nzchar(given[1])) {
    abort(c("There are too many unnamed arguments.", i = "Give them by name."))
  }
  # A plot's own function takes the fit under a name that users don't see.
  known <- setdiff(names(formals(sys.function(-1))), "fit")
  abort_unknown("argument", given[1], known)
}

# For methods of other packages' generics, whose callers may pass anything.
warn_unused <- function(...) {
  given <- rlang::names2(as.list(substitute(list(...)))[-1])
  if (length(given) > 0) {
    given[!nzchar(given)] <- "..."
    warn(
      "This method for a fit has no {.arg {unique(given)}}, and ignored
       {?it/them}.", class = "ergodic_unused"
    )
  }
}

# Names what is unknown, and suggests the nearest known name or lists them all.
abort_unknown <- function(kind, name, known) {
  known <- setdiff(known, "...")
  distance <- utils::adist(strtrim(name, 100), known, ignore.case = TRUE)
  hint <- if (any(distance <= min(2, nchar(name) / 2), na.rm = TRUE)) {
    "Did you mean {.code {known[which.min(distance)]}}?"
  } else if (length(known) > 0) {
    "Choose from {.code {shorten(known, 20)}}."
  }
  abort(c("There is no {kind} {.code {shorten(name)}}.", i = hint))
}

check_names <- function(x, arg) {
  if (!rlang::is_named(x)) abort("Each element of {.arg {arg}} needs a name.")
  repeated <- unique(names(x)[duplicated(names(x))])
  if (length(repeated) > 0) {
    abort("{.arg {arg}} names {.code {shorten(repeated)}} more than once.")
  }
}

is_whole <- function(x) x == round(x)

`%||%` <- function(x, y) if (is.null(x)) y else x

# Numbers, which may be infinite.
check_reals <- function(x, arg = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0) abort_argument(arg, "numbers", x)
  if (anyNA(x)) abort_argument(arg, "numbers", unname(x[is.na(x)][1]))
  x
}
