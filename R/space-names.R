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

block_variables <- function(blocks) {
  unlist(Map(block_names, names(blocks), blocks), use.names = FALSE)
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

# Names serve as labels where they tell the elements apart.
shape_labels <- function(shape) {
  if (length(shape) == 1) {
    return(list())
  }
  sizes <- dim(shape) %||% length(shape)
  given <- dimnames(shape) %||% list(names(shape))
  lapply(seq_along(sizes), function(i) {
    labels <- if (i <= length(given)) given[[i]]
    usable <- length(unique(setdiff(labels, c("", NA)))) == sizes[i]
    if (usable) labels else as.character(seq_len(sizes[i]))
  })
}

# A point as a message shows it.
format_point <- function(x, variables) {
  shown <- utils::head(seq_along(x), 12)
  paste0(
    toString(paste(
      format_label(variables[shown]), "=", format_number(x[shown], 7)
    )),
    if (length(x) > 12) ", ..."
  )
}

# A value for each variable: one for all, in order, or by name. A base name
# stands for its block, and variables that no name covers get the `default`.
per_variable <- function(x, variables, arg, default = NA) {
  check_reals(x, arg)
  values <- rlang::rep_named(variables, as.double(default))
  if (is.null(names(x))) {
    x <- as.double(x)
    if (length(x) == 1) x <- rep(x, length(values))
    return(unname(match_values(x, values, arg)))
  }
  check_names(x, arg)
  position <- match(names(x), variables)
  blocks <- x[is.na(position)]
  if (length(blocks) > 0) {
    covered <- select_variables(names(blocks), variables, arg)
    values[covered] <- blocks[base_names(variables[covered])]
  }
  values[position[!is.na(position)]] <- x[!is.na(position)]
  absent <- shorten(variables[is.na(values)])
  if (length(absent) > 0) {
    abort("{.arg {arg}} has no value for {.code {absent}}.")
  }
  unname(values)
}

# The blocks that a summary with room for `room` variables leads with: all of
# them if they fit, and otherwise scalars, then small blocks, then the rest.
leading_blocks <- function(variables, room = 12) {
  bases <- base_names(variables)
  sizes <- c(table(factor(bases, unique(bases))))
  if (length(variables) <= room) {
    return(sizes)
  }
  sizes[order(sizes > 1, pmax(sizes, 4))]
}
