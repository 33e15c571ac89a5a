format_count <- function(x) {
  format(x, big.mark = ",", scientific = FALSE, trim = TRUE)
}

format_number <- function(x, digits = 4) {
  vapply(x, format, "", digits = digits, USE.NAMES = FALSE)
}

# The first few of a long list, for a message.
shorten <- function(x, most = 5) {
  if (length(x) <= most) {
    return(x)
  }
  c(x[seq_len(most)], paste("...", format_count(length(x) - most), "more"))
}
