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
  x <- plain_column(x)
  values <- sort_labels(unique(x))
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
  gsub("^\\s+|\\s++(*SKIP)$", "", plain_spaces(labels), perl = TRUE)
}

tidy_labels <- function(labels, name, quiet) {
  check_readable(labels, name, "labels")
  tidy <- trim_labels(labels)
  tidy[tidy == ""] <- NA
  padded <- labels[which(tidy != plain_spaces(labels))]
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

# `values` is the column from which the labels of the `groups` came.
check_group_labels <- function(groups, values) {
  name <- deparse1(groups$group_term)
  warn_doubtful_labels(groups$labels, name)
  if (is.numeric(values) && length(groups$n) >= 5) {
    check_not_measure(groups, name)
  }
}

# Numbers are labels if they are codes, or a few doses. Measurements show in
# many fractions, in means that follow them, or in how they tie.
check_not_measure <- function(groups, name) {
  numbers <- suppressWarnings(as.double(groups$labels))
  count <- length(numbers)
  advice <- "If its values only name groups, write {.code factor({name})}. To
    group by ranges of it, write {.code cut({name}, 4)}."
  many <- count > 10 || 2 * count > sum(groups$n)
  if (many && !all(is_whole(numbers), na.rm = TRUE)) {
    abort(c(
      "{.arg {name}} looks like a measurement, not a label: it has
       {format_count(count)} values such as
       {.val {numbers[which(!is_whole(numbers))[1]]}}.",
      x = "Each would be a group of its own, and their order would be ignored.",
      i = advice
    ))
  }
  codes <- all(diff(numbers) %in% 1) && numbers[1] %in% 0:1
  trend <- quietly(stats::cor(rank(numbers), rank(groups$mean)))
  z <- atanh(min(abs(trend), 1)) * sqrt(count - 3)
  finding <- if (isTRUE(z > 4.5)) {
    "the groups' means follow its values"
  } else if (ties_by_chance(numbers, groups$n)) {
    "its values tie only as often as they would by chance"
  }
  if (count > 10 && !codes && !is.null(finding)) {
    warn(class = "ergodic_measure", c(
      "{.arg {name}} makes {format_count(count)} groups, but may be a
       measurement: {finding}. This model ignores their order.",
      i = advice
    ))
  }
}

# A rounded measurement falls on the whole numbers in its range much as Poisson
# counts do. Identifiers fill a range more evenly, or repeat in a far wider one.
ties_by_chance <- function(numbers, sizes) {
  span <- diff(range(numbers)) + 1
  rate <- sum(sizes) / span
  dispersion <- sum(sizes^2) / sum(sizes) - rate
  isTRUE(all(
    length(sizes) > 30, mean(sizes == 1) >= 0.2, length(sizes) < 0.9 * span,
    dispersion > 0.9, dispersion < 1 + 10 * rate
  ))
}

warn_doubtful_labels <- function(labels, name) {
  plain <- tolower(gsub("\\s+", " ", labels, perl = TRUE))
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

# A number picks its label however that is written: "100000", "1e+05" or "007".
number_labels <- function(index, labels) {
  index <- as.double(index)
  text <- spell_numbers(index)
  absent <- which(!text %in% labels)
  found <- match(index[absent], suppressWarnings(as.double(labels)))
  text[absent] <- ifelse(is.na(found), text[absent], labels[found])
  text[is.na(index)] <- NA
  text
}

# Among labels that are all words, 2 is no name for a new group.
resembles_positions <- function(index, labels) {
  is.numeric(index) && any(index %in% seq_along(labels)) &&
    all(is.na(suppressWarnings(as.double(labels))))
}
