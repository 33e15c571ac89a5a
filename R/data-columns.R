# Columns as people import them, turned into numbers.

# Returns a plain integer or double vector without a copy.
numeric_column <- function(x, name) {
  if (is.character(x) || is.factor(x)) abort_text_column(x, name)
  if (!(is.numeric(x) || is.logical(x)) || !is_one_column(x)) {
    abort_argument(name, "a numeric vector", x)
  }
  if (is.object(x) || is.logical(x)) as.double(plain_column(x)) else x
}

# Text in which any byte that is no character is spelt out.
readable <- function(text) {
  bad <- !validEnc(text)
  replace(text, bad, iconv(text[bad], "latin1", "ASCII", sub = "byte"))
}

abort_text_column <- function(x, name) {
  values <- if (is.factor(x)) levels(x) else unique(x)
  values <- readable(values[!is.na(values) & nzchar(values)])
  bad <- values[is.na(suppressWarnings(as.double(values)))]
  remedy <- if (length(bad) == 0) {
    "Its values all read as numbers, such as {.val {utils::head(values, 3)}}:
     convert it with {.code as.numeric(as.character(...))}."
  } else if (any(plain_spaces(bad) != bad)) {
    "They hold no-break or other unusual spaces. Remove those with
     {.code as.numeric(gsub(\"\\\\h\", \"\", ..., perl = TRUE))}."
  } else if (all(grepl("^ +NA *$|^NA +$", bad))) {
    "Read the file with {.code strip.white = TRUE}."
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
