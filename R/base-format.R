format_count <- function(x) {
  # Looking for places to mark is slow.
  mark <- if (any(abs(x) >= 999, na.rm = TRUE)) "," else ""
  format(x, big.mark = mark, scientific = FALSE, trim = TRUE)
}

format_number <- function(x, digits = 4) {
  vapply(x, format, "", digits = digits, USE.NAMES = FALSE)
}

# The first few of a long list, and the start of a long text, for a message.
shorten <- function(x, most = 5) {
  if (is.character(x)) {
    long <- which(nchar(utils::head(x, most), allowNA = TRUE) > 200)
    x[long] <- paste0(substr(x[long], 1, 200), "...")
  }
  if (length(x) <= most) {
    return(x)
  }
  c(x[seq_len(most)], paste("...", format_count(length(x) - most), "more"))
}

format_seconds <- function(seconds) {
  units <- c(s = 1, min = 60, h = 3600)
  unit <- units[max(1, which(seconds >= 2 * units))]
  paste(ceiling(seconds / unit), names(unit))
}

# Rounds each estimate at the first digit of its Monte Carlo error.
format_estimate <- function(x, error) {
  unlist(Map(x, error, f = function(x, error) {
    if (!is.finite(x) || !is.finite(error) || error == 0) {
      return(format_number(x))
    }
    place <- floor(log10(error))
    if (abs(place) <= 7) {
      return(sprintf("%.*f", max(-place, 0), round(x, -place) + 0))
    }
    sprintf("%.*e", min(max(floor(log10(abs(x))) - place, 0), 15), x)
  }), use.names = FALSE)
}

# Users' names and labels, with control characters made visible.
format_label <- function(x) encodeString(x)

# With digits enough to show its width, however far it is from zero.
format_range <- function(low, high) {
  offset <- floor(log10(abs(low) / (high - low)))
  digits <- min(max(4, 3 + offset[is.finite(offset)]), 15)
  paste(format_number(low, digits), "to", format_number(high, digits))
}

# The start of some code, on one line.
shorten_code <- function(code) {
  lines <- deparse(code, nlines = 2)
  start <- strtrim(lines[1], 60)
  if (identical(start, lines)) start else paste(start, "...")
}

format_percent <- function(x, digits = 3) {
  paste0(format_number(100 * x, digits), "%")
}

# At most `most` evenly spaced positions among `count`.
spaced <- function(count, most) {
  unique(round(seq(1, count, length.out = min(count, most))))
}
