# A space says what the unknowns of a user's model are. A point of it is one
# flat vector, with a value for each variable.
#
# blocks, variables  See R/space-names.R.
# lower, upper       A bound for each variable.
# types              The type of each block; see parameter().
# constraints        Those that are not real, for src/samplers/space.c.
# start              A point.
# shapes             The arguments that a point fills, with their attributes.
#                    One named `.x` is the function's first, whatever its name.
# names              The names of a point where a function takes it flat.
new_space <- function(declared) {
  starts <- lapply(declared, `[[`, "start")
  blocks <- lapply(starts, shape_labels)
  sizes <- lengths(starts)
  types <- vapply(declared, `[[`, "", "type")
  each <- function(part) {
    values <- Map(\(x, size) rep_len(x[[part]], size), declared, sizes)
    as.double(unlist(values, use.names = FALSE))
  }
  codes <- rbind(
    match(types, constraint_types) - 1, cumsum(sizes) - sizes,
    ifelse(types %in% matrix_types, sqrt(sizes), sizes)
  )
  variables <- block_variables(blocks)
  list(
    blocks = blocks, variables = variables, lower = each("lower"),
    upper = each("upper"), types = types,
    constraints = c(codes[, types != "real"]), start = each("start"),
    shapes = starts, names = variables
  )
}

# What C reads of a space.
space_inputs <- function(space) {
  list(
    lower = space$lower, upper = space$upper, constraints = space$constraints
  )
}

# Whether each column of `x` is a point of the space.
in_space <- function(space, x) {
  .Call(C_in_space, c(space_inputs(space), list(x = as.double(x))))
}

# `x` moved in its free coordinates, or NULL if that takes it onto an edge.
shift_point <- function(space, x, shift) {
  .Call(C_shift_point, c(space_inputs(space), list(x = x, shift = shift)))
}

variable_types <- function(space) {
  rep(unname(space$types), vapply(space$blocks, \(x) prod(lengths(x)), 0))
}

# Whether each variable follows from the others in its block.
is_implied <- function(space) {
  unlist(use.names = FALSE, Map(space$types, space$blocks, f = \(type, labels) {
    size <- prod(lengths(labels))
    switch(type,
      simplex = seq_len(size) == size,
      covariance = , correlation = {
        upper.tri(diag(sqrt(size)), diag = type == "correlation")
      },
      logical(size)
    )
  }))
}

# How far each free coordinate may sensibly move, when nothing more is known.
natural_step <- function(space, x) {
  plain <- is.infinite(space$lower) & is.infinite(space$upper) &
    variable_types(space) == "real"
  ifelse(plain, pmax(abs(x), 1), 1)[!is_implied(space)]
}

# The variables that are the same at every point: a correlation's diagonal.
fixed_variables <- function(space) {
  if (!"correlation" %in% space$types) {
    return(character())
  }
  space$variables[variable_types(space) == "correlation" & space$start == 1]
}

# A point as the arguments that `shapes` describes.
fill_shapes <- function(shapes, x) {
  at <- 0
  lapply(shapes, function(shape) {
    shape[] <- as.vector(x[at + seq_along(shape)], typeof(shape))
    at <<- at + length(shape)
    shape
  })
}

flat_shapes <- function(space) {
  list(.x = stats::setNames(space$start, space$names))
}

is_by_name <- function(shapes) !identical(names(shapes), ".x")

# The space within further bounds, given as per_variable() takes them.
narrow_space <- function(space, lower, upper) {
  each <- function(x, ...) per_variable(x, space$variables, ...)
  space$lower <- pmax(space$lower, each(lower, "lower", -Inf))
  space$upper <- pmin(space$upper, each(upper, "upper", Inf))
  check_bounds(space)
}

check_bounds <- function(space) {
  crossed <- space$variables[space$lower >= space$upper]
  if (length(crossed) > 0) {
    abort(
      "{.arg lower} must be below {.arg upper} for {.code {shorten(crossed)}}."
    )
  }
  space
}

check_bounded <- function(x, space, arg, strictly = TRUE) {
  outside <- x < space$lower | x > space$upper |
    strictly & (x == space$lower | x == space$upper)
  if (any(outside)) {
    abort(
      "{.arg {arg}} must lie {if (strictly) 'strictly ' else ''}between
       {.arg lower} and {.arg upper}, but has
       {format_point(x[outside], space$variables[outside])}."
    )
  }
}

check_within <- function(x, space, strictly = TRUE) {
  check_bounded(x, space, "init", strictly)
  if (!in_space(space, x)) {
    abort(c(
      "A start in {.arg init} is not of the type that the first declares.",
      i = "{describe_types(space)}"
    ))
  }
}

describe_space <- function(space) {
  c(describe_bounds(space), describe_types(space))
}

describe_bounds <- function(space) {
  bounded <- which(is.finite(space$lower) | is.finite(space$upper))
  if (length(bounded) == 0) {
    return(NULL)
  }
  lower <- space$lower[bounded]
  upper <- space$upper[bounded]
  text <- paste0(
    ifelse(is.finite(lower), paste(signif(lower, 7), "< "), ""),
    format_label(space$variables[bounded]),
    ifelse(is.finite(upper), paste(" <", signif(upper, 7)), "")
  )
  paste0("Bounds: ", toString(shorten(text)), ".")
}

describe_types <- function(space) {
  types <- space$types[space$types != "real"]
  if (length(types) > 0) {
    text <- paste0(format_label(names(types)), " (", types, ")")
    paste0("Constrained: ", toString(shorten(text)), ".")
  }
}
