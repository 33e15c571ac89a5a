# Paired observations, reduced to one sample of differences.

check_pairing <- function(paired, id, unequal) {
  if (!paired && !rlang::quo_is_null(id)) {
    abort("{.arg id} identifies pairs, so it needs {.code paired = TRUE}.")
  }
  if (paired && unequal) {
    abort(c(
      "{.arg variance} does not apply with {.code paired = TRUE}.",
      i = "The differences are one sample, whatever each side's variance is."
    ))
  }
  paired
}

paired_differences <- function(x, y, data, id, reference, quiet) {
  check_supplied(x)
  if (inherits(x, "ergodic_groups")) {
    return(unclass(x))
  }
  if (inherits(x, "formula")) {
    data <- formula_data(x, y, data)
    return(pair_by_id(x, data, id, reference, quiet))
  }
  if (!rlang::quo_is_null(id)) {
    abort("{.arg id} goes with a formula. Two vectors pair by position.")
  }
  if (inherits(x, "ergodic_sample_stats") && is.null(y) && is.null(reference)) {
    groups <- as_groups(x, data, "difference", quiet)
    if (length(groups$n) == 1) {
      return(replace(groups, c("labels", "outcome"), "difference"))
    }
  }
  pair_by_position(x, y, data, reference, quiet)
}

abort_unpaired_summaries <- function() {
  abort(c(
    "{.code paired = TRUE} needs the rows of the data, and there are only
     summaries of each side.",
    i = "Give the rows, or one {.fn sample_stats} of the differences."
  ))
}

pair_by_position <- function(x, y, data, reference, quiet) {
  if (inherits(x, "ergodic_sample_stats")) abort_unpaired_summaries()
  if (is.null(y)) abort("Pairs need a second sample, {.arg y}.")
  sides <- both_sides(x, y, data, reference)
  values <- list(x = numeric_column(x, "x"), y = numeric_column(y, "y"))
  if (length(x) != length(y)) {
    abort(
      "Paired samples must be of one length, but {.arg x} has {length(x)}
       value{?s} and {.arg y} has {length(y)}."
    )
  }
  if (!identical(names(x), names(y)) && setequal(names(x), names(y))) {
    warn(c(
      "{.arg x} and {.arg y} pair by position, but their names are in different
       orders.",
      i = "To pair by name, give {.code y[names(x)]}."
    ))
  }
  difference_groups(values[sides$labels], quiet)
}

# The two sides, checked as any two groups are. What is said of missing and
# binary values is said of the differences instead.
both_sides <- function(x, y, data, reference) {
  sides <- suppressWarnings(
    two_groups(x, y, data, quiet = TRUE), classes = "ergodic_binary"
  )
  if (is.null(sides$rows)) abort_unpaired_summaries()
  put_reference_second(sides, reference)
}

pair_by_id <- function(formula, data, id, reference, quiet) {
  sides <- both_sides(formula, NULL, data, reference)
  rows <- sides$rows[[1]]
  id <- pair_ids(id, data, length(rows$y), quiet)
  if (anyNA(id) || anyNA(rows$group)) {
    inform(
      "Dropped {sum(is.na(id) | is.na(rows$group))} row{?s} with a missing
       {.arg id} or group.", quiet
    )
  }
  codes <- as.integer(id)
  present <- which(tabulate(codes[!is.na(rows$group)], nlevels(id)) > 0)
  values <- lapply(stats::setNames(nm = sides$labels), function(label) {
    own <- which(rows$group == label & !is.na(codes))
    repeated <- levels(id)[unique(codes[own][duplicated(codes[own])])]
    if (length(repeated) > 0) {
      abort(c(
        "{.arg id} must occur once in each group, but group {.val {label}}
         repeats {.val {shorten(repeated)}}.",
        i = "Average repeated measurements first."
      ))
    }
    rows$y[own[match(present, codes[own])]]
  })
  difference_groups(values, quiet)
}

# `id` is a quosure of a column, of its name, of `~ column`, or of a vector.
pair_ids <- function(id, data, count, quiet) {
  env <- rlang::quo_get_env(id)
  id <- formula_column(rlang::quo_squash(id), data, env)
  if (is.null(id)) {
    abort(c(
      "A formula with {.code paired = TRUE} needs {.arg id}.",
      i = "Name the column that identifies each pair, as in
           {.code id = subject}. The order of the rows is never used."
    ))
  }
  if (rlang::is_formula(id, lhs = FALSE)) {
    id <- formula_column(id[[2]], data, environment(id))
  } else if (rlang::is_string(id)) {
    if (!id %in% names(data)) abort_unknown("`id` column", id, names(data))
    id <- data[[id]]
  }
  id <- label_column(id, "id", quiet)
  if (length(id) != count) {
    abort("{.arg id} has {length(id)} value{?s}, but there are {count} rows.")
  }
  id
}

# `sides` holds two vectors, named by their labels.
difference_groups <- function(sides, quiet) {
  name <- paste(names(sides), collapse = " - ")
  differences <- as.double(sides[[1]]) - as.double(sides[[2]])
  complete <- !is.na(differences)
  if (!any(complete)) {
    abort(c(
      "{.arg {name}} has no complete pairs.",
      i = "A pair is a value from each side, with one {.arg id} or position."
    ))
  }
  if (!all(complete)) {
    inform("Dropped {sum(!complete)} pair{?s} with a missing value.", quiet)
  }
  differences <- differences[complete]
  # Rounding in the subtraction is no spread.
  size <- max(abs(sides[[1]][complete]), abs(sides[[2]][complete]))
  if (diff(range(differences)) <= 4 * .Machine$double.eps * size) {
    differences[] <- stats::median(differences)
  }
  reduce_rows(differences, "difference", name, quiet)
}
