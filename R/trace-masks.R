# Indices that depend on the parameters. x[test] has no fixed length, so it is
# kept as all of x and a mask, until a sum or an assignment consumes it.

masked <- function(value, mask, positions = FALSE) {
  symbolic("ergodic_masked", value = value, mask = mask, positions = positions)
}

# Applies an elementwise function to vectors of one mask, and single numbers.
under_mask <- function(args, apply) {
  is <- vapply(args, is_masked, NA)
  mask <- args[is][[1]]$mask
  alike <- vapply(args[is], function(x) identical(x$mask$cells, mask$cells), NA)
  if (!all(alike) || any(vapply(args[!is], size_of, 0) != 1)) {
    refuse_value(args[is][[1]])
  }
  args[is] <- lapply(args[is], function(x) x$value)
  masked(apply(args), mask)
}

# An NA in a mask picks an element too, which is NA.
picked_by <- function(mask) {
  over_elements(function(x) x | operate("is_na", x), list(mask), mask$size)
}

fill_masked <- function(x, fill) {
  value <- as_traced(x$value)
  operands <- list(picked_by(x$mask), value, fill)
  over_elements(pick, operands, x$mask$size, NULL, value$logical)
}

count_masked <- function(x) run_named("sum", picked_by(x$mask))

is_true <- function(x) {
  formula <- function(x) operate("both", x, TRUE)
  over_elements(formula, list(x), size_of(x), logical = TRUE)
}

which_true <- function(x) {
  if (!isTRUE(numbers(x)$logical)) refuse("a test that is not logical")
  masked(seq_len(size_of(x)), is_true(x), positions = TRUE)
}

# from:to, which can serve only as an index.
span <- function(from, to) {
  if (size_of(from) != 1 || size_of(to) != 1) refuse("a range of vectors")
  fail_if(truth_of(function(a, b) !operate("is_finite", a - b), from, to))
  symbolic("ergodic_span", from = from, to = to)
}

span_mask <- function(span, size) {
  ends <- list(span$from, span$to)
  # It takes whole steps from its start, and an index loses its fraction.
  last <- function(from, to) floor(from) + floor(to - from + 1e-10)
  # Going backwards, or beyond the vector, is left to R.
  decline_if(truth_of(function(from, to) {
    from < 1 | to < from | last(from, to) > size
  }, span$from, span$to))
  inside <- function(at, from, to) at >= floor(from) & at <= last(from, to)
  over_elements(inside, c(list(seq_len(size)), ends), size, NULL, TRUE)
}

# The mask that an index amounts to, or NULL if it is a vector of positions.
mask_from <- function(index, size) {
  if (inherits(index, "ergodic_span")) {
    return(span_mask(index, size))
  }
  if (is_masked(index) && index$positions) index <- index$mask
  index <- as_traced(index)
  if (is.na(index$logical)) refuse("a type that is not always the same")
  if (index$logical && index$size != size) refuse("a test of another length")
  if (index$logical) index
}

extract_by_parameters <- function(rule, args) {
  if (length(args) != 2) refuse("rows or columns that depend on the parameters")
  x <- as_traced(args[[1]])
  mask <- mask_from(args[[2]], x$size)
  if (is.null(mask)) {
    return(look_up(x, as_traced(args[[2]]), rule$name))
  }
  if (rule$name != "[") refuse("a test as an index of [[")
  masked(over_elements(pick, list(mask, x, x), x$size, NULL, x$logical), mask)
}

check_lookup <- function(table, index, name) {
  if (any(!is.null(table$lanes), is_matrix(index), index$size == 0) ||
        (name == "[[" && index$size != 1)) {
    refuse("an index that depends on the parameters")
  }
  if (made_by(index, "multiply") && is_scalar(owner(index)$operands[[1]], -1)) {
    refuse("a negative index that depends on the parameters")
  }
}

look_up <- function(table, index, name) {
  check_lookup(table, index, name)
  # Zero and negative indices change the length, and are left to R.
  most <- if (name == "[") Inf else table$size + 1
  decline_if(over_elements(function(at) {
    !(at >= 1 & at < most) | operate("is_na", at)
  }, list(index), index$size, NULL, TRUE))
  named <- !is.null(c(table$shape[["names"]], table$shape[["dimnames"]]))
  shape <- if (named) list(names = rep(vague_name, index$size))
  formula <- function(at) {
    count <- flat_length(at)
    record("lookup", count, list(at, table), dims = c(count, table$size, 0))
  }
  over_elements(formula, list(index), index$size, shape, table$logical)
}

replace_by_parameters <- function(rule, args) {
  if (length(args) != 3 || rule$name != "[<-") {
    refuse("an index that depends on the parameters")
  }
  x <- as_traced(args[[1]])
  mask <- mask_from(args[[2]], x$size) %||%
    refuse("an assignment at a position that depends on the parameters")
  value <- args[[3]]
  if (is_masked(value)) {
    value <- under_mask(list(masked(x, mask), value), function(x) x[[2]])$value
    decline_if(run_named("anyNA", mask))
  } else if (size_of(value) != 1) {
    refuse("a vector whose length depends on the parameters")
  }
  logical <- x$logical && numbers(value)$logical
  over_elements(pick, list(is_true(mask), value, x), x$size, x$shape, logical)
}
