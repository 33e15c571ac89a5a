# A value is either known, and is then an ordinary R object, or symbolic:
#
#   traced   numbers that depend on the parameters, as cells of the graph
#   varying  a known value for each iteration of a batched loop
#   view     a variable that a batched loop changes, at one point in its body
#   bundle   a list or data frame with symbolic items
#   masked   the elements of a vector that a traced condition picks
#   either   one of two unlike values, depending on a traced condition
#
# A batched loop runs its iterations side by side, as `lanes`. The cells of a
# traced value with lanes form a matrix with a row for each.

symbolic <- function(kind, ...) {
  `class<-`(list(...), c(kind, "ergodic_symbolic"))
}

# `rows` is given for a data frame.
bundle <- function(items, rows = NULL) {
  if (!all_concrete(items)) {
    symbolic("ergodic_bundle", items = items, rows = rows)
  } else if (is.null(rows)) {
    items
  } else {
    list2DF(items, rows)
  }
}

# A variable that may have no value here.
unusable <- function() symbolic("ergodic_unusable")

is_varying <- function(x) inherits(x, "ergodic_varying")
is_view <- function(x) inherits(x, "ergodic_view")
is_bundle <- function(x) inherits(x, "ergodic_bundle")
is_masked <- function(x) inherits(x, "ergodic_masked")
is_either <- function(x) inherits(x, "ergodic_either")
is_data <- function(x) is_concrete(x) || is_varying(x)
any_of_kind <- function(values, kinds) {
  for (x in values) {
    if (inherits(x, kinds)) {
      return(TRUE)
    }
  }
  FALSE
}
all_data <- function(values) {
  for (x in values) {
    if (is.object(x) && !is_data(x)) {
      return(FALSE)
    }
  }
  TRUE
}
is_listed <- function(x) is_bundle(x) || (is_concrete(x) && is.list(x))

# Classes whose arithmetic is that of the numbers inside.
plain_classes <- c(
  "ts", "mts", "table", "xtabs", "matrix", "array", "AsIs", "dist", "bs", "ns",
  "basis", "poly"
)

is_numbers <- function(x) {
  if (is_varying(x)) x <- x$values[[1]]
  if (!is_concrete(x)) {
    return(is_traced(x) || is_view(x))
  }
  (is.numeric(x) || is.logical(x)) && all(oldClass(x) %in% plain_classes)
}

known <- function(x) {
  if (is_varying(x)) {
    refuse_unlike("an argument that differs between iterations", lane_values(x))
  }
  if (!is_concrete(x)) refuse("an argument that depends on the parameters")
  x
}

refuse_value <- function(x) {
  refuse(switch(class(x)[1],
    ergodic_masked = "a vector whose length depends on the parameters",
    ergodic_either = ,
    ergodic_unusable = "a value whose form depends on the parameters",
    ergodic_bundle = "a list in place of numbers",
    ergodic_varying = "values that are not numbers",
    paste("a value of class", class(x)[1])
  ))
}

# Numbers of any kind in one form: `size`, `shape`, `logical` and `lanes`, with
# `values` if they are known, and otherwise `cells` or a `store`.
numbers <- function(x) {
  if (is_traced(x) || is_view(x)) {
    return(x)
  }
  if (!is.null(x) && !is_numbers(x)) refuse_value(x)
  if (is_varying(x)) {
    return(stack_lanes(x))
  }
  list(
    values = as.vector(x) %||% logical(), size = length(x),
    shape = attributes(x), logical = !is.numeric(x)
  )
}

size_of <- function(x) {
  if (is_concrete(x)) length(x) else numbers(x)$size
}

as_traced <- function(x) {
  if (is_traced(x)) {
    return(x)
  }
  if (is_view(x)) {
    return(read_whole(x))
  }
  x <- numbers(x)
  reshaped(constant(x$values), x$shape, x$logical, x$lanes)
}

reshaped <- function(x, shape = NULL, logical = FALSE, lanes = NULL) {
  traced(x$cells, shape, logical, lanes, x$node)
}

# A stand-in with the attributes of x, on which R works out a result's own.
template <- function(x, values = rep(NA_real_, x$size)) {
  attributes(values) <- x$shape
  values
}

# Stands for names, or a 1 x 1 dimension, that differ from path to path. R's
# rules carry it along, and whatever would read it is refused.
vague_name <- "\001vague"

is_vague <- function(shape) {
  labels <- unlist(Filter(Negate(is.numeric), shape), use.names = FALSE)
  any(grepl(vague_name, labels, fixed = TRUE))
}

check_not_vague <- function(shape) {
  if (is_vague(shape)) refuse("names or dimensions that vary")
}

# A shape that stands for both, or FALSE if none does.
common_shape <- function(a, b, size) {
  if (identical(a, b)) {
    return(a)
  }
  labels <- c("names", "dimnames")
  rest <- a[!names(a) %in% labels]
  other <- b[!names(b) %in% labels]
  if (size == 1 && is.null(c(a[["class"]], b[["class"]]))) {
    list(names = vague_name)
  } else if (length(rest) + length(other) == 0) {
    list(names = rep(vague_name, size))
  } else if (identical(rest, other) && !is.null(rest[["dim"]])) {
    c(rest, list(dimnames = lapply(rest[["dim"]], rep, x = vague_name)))
  } else {
    FALSE
  }
}

# The lanes of a result: those of the path, if any operand has lanes.
lanes_of <- function(operands) {
  for (x in operands) {
    if (!is.null(x$lanes)) {
      return(tape$path$lanes %||% refuse("a value that outlives its loop"))
    }
  }
}

lane_rows <- function(x, lanes) {
  rows <- match(lanes, x$lanes)
  if (anyNA(rows)) refuse("a value that only some iterations have")
  rows
}

# The values or cells of x, for `size` elements in each of `lanes`.
spread_over <- function(content, x, size, lanes) {
  count <- max(length(lanes), 1L)
  if (is.null(x$lanes)) {
    if (length(content) != size) content <- rep_len(content, size)
    if (count > 1) content <- rep(content, each = count)
    return(content)
  }
  if (!identical(x$lanes, lanes)) {
    content <- c(matrix(content, length(x$lanes))[lane_rows(x, lanes), ])
  }
  if (x$size == size) content else rep_len(content, size * count)
}

cells_in <- function(x, lanes, size = NULL) {
  x <- as_traced(x)
  size <- size %||% x$size
  check_budget("elements", 20 * size * length(lanes))
  spread_over(x$cells, x, size, lanes)
}

# Numbers as the formulas of graph-build.R take them: one number, or `size`
# for each lane, with no shape.
flatten <- function(x, size, lanes) {
  if (is_view(x)) x <- read_whole(x)
  if (x$size == 1 && is.null(x$lanes)) {
    if (is_traced(x)) x else x$values
  } else if (is_traced(x)) {
    traced(cells_in(x, lanes, size), logical = x$logical, node = x$node)
  } else {
    spread_over(x$values, x, size, lanes)
  }
}

# The reverse of flatten().
unflatten <- function(x, size, lanes, shape = NULL, logical = FALSE) {
  count <- size * max(length(lanes), 1L)
  if (is_concrete(x)) x <- constant(x)
  if (length(x$cells) != count) x$cells <- rep_len(x$cells, count)
  reshaped(x, shape, logical, lanes)
}

# Applies a formula to numbers of any kind, recycled to `size` in each lane.
over_elements <- function(formula, operands, size = 1L, shape = NULL,
                          logical = FALSE) {
  operands <- lapply(operands, numbers)
  lanes <- lanes_of(operands)
  result <- do.call(formula, lapply(operands, flatten, size, lanes))
  unflatten(result, size, lanes, shape, logical)
}

# A formula for one logical value.
truth_of <- function(formula, ...) {
  over_elements(formula, list(...), logical = TRUE)
}
