# From the `init` of a user's density to its space, and back.

most_parameters <- 1e5

has_entries <- function(init) is.list(init) && !is_declared(init)

# Whether each entry of `init` goes to its own one of a function's `arguments`.
takes_by_name <- function(init, arguments) {
  has_entries(init) && rlang::is_named(init) &&
    all(names(init) %in% arguments) &&
    (length(init) > 1 || is_declared(init[[1]]))
}

# The space of one start. Where that has no names, its variables take `base`.
start_space <- function(init, by_name = FALSE, base = "x") {
  if (!has_entries(init)) {
    declared <- as_declaration(init, "init")
    if (!is_declared(init)) declared <- flattened(declared)
    return(vector_space(declared, base))
  }
  if (length(init) == 0 || !rlang::is_named(init)) {
    abort("Each value of a start in {.arg init} needs a name.")
  }
  check_names(init, "init")
  declared <- Map(as_declaration, init, paste0("init$", names(init)))
  space <- new_space(if (by_name) declared else lapply(declared, flattened))
  check_names(rlang::set_names(space$variables), "init")
  if (!by_name) space$shapes <- flat_shapes(space)
  space
}

flattened <- function(declared) {
  if (declared$type == "real") declared$start <- c(declared$start)
  declared
}

vector_space <- function(declared, base) {
  start <- declared$start
  space <- new_space(rlang::set_names(list(declared), base))
  space[c("shapes", "names")] <- list(list(.x = start), names(start))
  if (!is.null(names(start))) {
    check_names(start, "init")
    space$variables <- names(start)
  }
  space
}

# The blocks of the draws. The names of a vector are variables of their own.
drawn_blocks <- function(space) {
  own <- identical(space$variables, block_variables(space$blocks))
  if (own) space$blocks else scalar_blocks(space$variables)
}

# One start as a plain vector, in which `list(b = 1:2)` is `b[1]` and `b[2]`.
flatten_start <- function(init) flat_shapes(start_space(init))$.x

# A further start, as a point of the space of the first.
start_point <- function(init, space) {
  own <- start_space(init, is_by_name(space$shapes))
  given <- flat_shapes(own)$.x
  point <- match_values(given, rlang::rep_named(space$variables, 0), "init")
  if (length(given) < length(point)) {
    abort("Each start in {.arg init} needs a value for every parameter.")
  }
  at <- match(names(given) %||% space$variables, space$variables)
  narrower <- own$lower > space$lower[at] | own$upper < space$upper[at] |
    variable_types(own) != "real" &
      variable_types(own) != variable_types(space)[at]
  if (any(narrower)) abort_redeclared(space$variables[at][narrower])
  unname(point)
}

abort_redeclared <- function(variables) {
  abort(c(
    "The starts in {.arg init} declare different values for
     {.code {shorten(variables)}}.",
    i = "All chains share the {.fn parameter} of the first start."
  ))
}

# A point in the form of the start `like`, so that it can serve as `init` again.
as_init <- function(x, space, like) {
  if (!has_entries(like)) {
    return(restarted(like, fill_shapes(space$shapes, x)$.x))
  }
  if (!is_by_name(space$shapes) && !has_declarations(like)) {
    return(stats::setNames(x, space$names))
  }
  shapes <- lapply(like, \(entry) as_declaration(entry, "init")$start)
  Map(restarted, like, fill_shapes(shapes, x))
}

has_declarations <- function(init) {
  is_declared(init) || is.list(init) && any(vapply(init, is_declared, NA))
}
