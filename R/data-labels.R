# Group labels, as people type them.

# Returns a factor, perhaps with unused levels. Blank labels are missing.
label_column <- function(x, name, quiet) {
  kinds <- c("logical", "integer", "double", "character")
  if (!typeof(x) %in% kinds || !is_one_column(x)) {
    abort_argument(name, "a vector of group labels", x)
  }
  if (!is.factor(x)) x <- as_factor(x, name)
  tidy <- tidy_labels(levels(x), name, quiet)
  if (!identical(tidy, levels(x)) || anyNA(tidy) || anyDuplicated(tidy)) {
    levels(x) <- tidy
  }
  x
}

# As factor(), which would turn every row into text.
as_factor <- function(x, name) {
  values <- sort_labels(unique(plain_column(x)))
  labels <- if (is.double(x) && !is.object(x)) {
    warn_long_numbers(values, name)
    spell_numbers(values)
  } else {
    as.character(values)
  }
  codes <- if (inherits(x, "integer64")) {
    match(as.character(x), labels)
  } else {
    match(x, values)
  }
  structure(codes, levels = labels, class = "factor")
}

# Sorting text by the locale's rules is slow, and its bytes mostly sort alike.
sort_labels <- function(values) {
  if (!is.character(values)) {
    return(sort(values))
  }
  values <- values[order(enc2utf8(values), method = "radix", na.last = NA)]
  if (is.unsorted(values)) sort(values) else values
}

# as.character() keeps 15 digits, which would merge long identifiers.
spell_numbers <- function(values) {
  exact <- is.finite(values) & is_whole(values) & abs(values) < 2^53
  replace(sprintf("%.0f", values + 0), !exact, as.character(values[!exact]))
}

warn_long_numbers <- function(values, name) {
  if (any(is.finite(values) & abs(values) >= 2^53)) {
    warn(c(
      "{.arg {name}} has numbers too long to hold exactly, so different labels
       may have become one.",
      i = "Read it as text, with {.arg colClasses}."
    ))
  }
}

# Unlike trimws(), it reads a run of spaces within a label only once.
trim_labels <- function(labels) {
  gsub("^[\\h\\v]+|[\\h\\v]++(*SKIP)$", "", labels, perl = TRUE)
}

tidy_labels <- function(labels, name, quiet) {
  check_readable(labels, name, "labels")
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

check_readable <- function(text, name, what) {
  unreadable <- readable(text[!validEnc(text)])
  if (length(unreadable) > 0) {
    abort(c(
      "{.arg {name}} has unreadable {what}: {.val {shorten(unreadable)}}.",
      i = "Read the file with its {.arg fileEncoding}."
    ))
  }
}

warn_doubtful_labels <- function(labels, name) {
  plain <- tolower(gsub("[\\h\\v]+", " ", labels, perl = TRUE))
  similar <- labels[plain %in% plain[duplicated(plain)]]
  if (length(similar) > 0) {
    warn(c(
      "Labels of {.arg {name}} differ only in case or spacing:
       {.val {shorten(similar)}}.",
      i = "They are separate groups. To merge them, write them alike."
    ))
  }
  codes <- labels[plain %in% c("n/a", "#n/a", "<na>", "?", ".")]
  if (length(codes) > 0) {
    warn(c(
      "{.arg {name}} has a group labelled {.val {codes}}.",
      i = "If that means missing, read the file with it in {.arg na.strings}."
    ))
  }
}
