# The names of variables, and how a name selects among them. A block is a list
# of the labels along each of its dimensions. A scalar has none.

scalar_blocks <- function(...) rlang::rep_named(c(...), list(list()))

# The names in a block, with the first index varying fastest.
block_names <- function(base, labels) {
  if (length(labels) == 0) {
    return(base)
  }
  indices <- Reduce(function(a, b) outer(a, b, paste, sep = ","), labels)
  paste0(base, "[", indices, "]")
}

base_names <- function(variables) sub("\\[.*", "", variables)

# Names are bare in probability(), so people leave out the quotes elsewhere too.
check_quoted <- function(names, arg = "variables") {
  tryCatch(names, simpleError = function(error) {
    abort("{.arg {arg}} must be names in quotes.", parent = error)
  })
}

# The positions of the wanted variables, where a base name stands for its block.
select_variables <- function(wanted, variables, arg = "variables") {
  if (is.null(check_quoted(wanted, arg))) {
    return(seq_along(variables))
  }
  if (!is.character(wanted) || length(wanted) == 0 || anyNA(wanted)) {
    abort_argument(arg, "names in quotes", wanted)
  }
  found <- as.list(match(spelt_as(wanted, variables), variables))
  if (anyNA(found)) {
    bases <- base_names(variables)
    found[is.na(found)] <- lapply(wanted[is.na(found)], function(base) {
      if (!base %in% bases) {
        kind <- paste0("`", arg, "` choice")
        abort_unknown(kind, base, union(bases, variables))
      }
      which(bases == base)
    })
  }
  unique(unlist(found))
}

# As select_variables(), but all of them where none is among the `preferred`.
preferred_positions <- function(variables, preferred) {
  rank <- pmin(
    match(variables, preferred), match(base_names(variables), preferred),
    na.rm = TRUE
  )
  if (all(is.na(rank))) seq_along(variables) else order(rank, na.last = NA)
}

# Puts the given values, by name or else in order, over the defaults.
match_values <- function(given, defaults, arg) {
  if (is.null(names(given))) {
    if (length(given) != length(defaults)) {
      abort(c(
        "{.arg {arg}} has {length(given)} value{?s}, not {length(defaults)}.",
        i = "The variables are {.code {shorten(names(defaults), 10)}}."
      ))
    }
    return(stats::setNames(given, names(defaults)))
  }
  check_names(given, arg)
  unknown <- setdiff(names(given), names(defaults))
  if (length(unknown) > 0) {
    abort_unknown(paste0("`", arg, "` variable"), unknown[1], names(defaults))
  }
  replace(defaults, names(given), given)
}
