# Labels and columns, in the plain form that every layer relies on.

# A column in which all that its class calls missing is NA. Only a class's own
# package can read it: bit64 keeps integers in the bits of doubles, and haven
# keeps codes for missing values.
plain_column <- function(x) {
  if (!is.object(x) || !is.atomic(x) || is.factor(x) || !is_one_column(x)) {
    return(x)
  }
  readers <- c(integer64 = "bit64", haven_labelled_spss = "haven")
  lapply(readers[intersect(class(x), names(readers))], loadNamespace)
  coded <- which(is.na(x) & !is.na(unclass(x)))
  if (length(coded) > 0) x[coded] <- NA
  x
}

# A survival time has two columns, though its length() counts rows.
is_one_column <- function(x) prod(dim(x)[-1]) == 1

are_positions <- function(labels) all(labels == seq_along(labels))

# Text in which Unicode's other spaces are plain ones, or gone if they have no
# width. Text of no declared encoding is UTF-8 if it can be, in any locale.
plain_spaces <- function(text) {
  odd <- which(grepl("[^ -~]", text, useBytes = TRUE) & validEnc(text))
  some <- text[odd]
  unmarked <- Encoding(some) == "unknown" & validUTF8(some)
  if (any(unmarked)) Encoding(some)[unmarked] <- "UTF-8"
  spaces <- "[\u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
  plain <- gsub("[\u200b\u2060\ufeff]", "", some, perl = TRUE)
  plain <- gsub(spaces, " ", plain, perl = TRUE)
  changed <- plain != some
  replace(text, odd[changed], plain[changed])
}

# Labels as the `known` ones spell them, where they differ only in such spaces.
spelt_as <- function(labels, known) {
  absent <- which(!labels %in% known)
  if (length(absent) > 0) {
    found <- match(plain_spaces(labels[absent]), plain_spaces(known))
    labels[absent[!is.na(found)]] <- known[found[!is.na(found)]]
  }
  labels
}
