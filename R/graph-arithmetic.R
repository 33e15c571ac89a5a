# Arithmetic on flat values. With these methods a formula is ordinary R.

#' @export
Ops.ergodic_traced <- function(e1, e2) {
  generic <- get(".Generic")
  if (missing(e2)) {
    return(switch(generic,
      "+" = e1,
      "-" = if (isTRUE(e1$logical)) 0 - e1 else -1 * e1,
      "!" = e1 == 0
    ))
  }
  switch(generic,
    "^" = raise(e1, e2),
    ">" = operate("less", e2, e1),
    ">=" = operate("less_equal", e2, e1),
    operate(operator_names[[generic]], e1, e2)
  )
}

operator_names <- c(
  "+" = "add", "-" = "subtract", "*" = "multiply", "/" = "divide",
  "%%" = "modulo", "%/%" = "quotient", "<" = "less", "<=" = "less_equal",
  "==" = "equal", "!=" = "unequal", "&" = "and", "|" = "or"
)

#' @export
Math.ergodic_traced <- function(x, ...) operate(get(".Generic"), x, ...)

raise <- function(x, y) {
  exponents <- if (is_concrete(y)) y else NA
  if (isTRUE(exponents %in% c(-2, 0.5, 1:16))) {
    return(raise_by_products(x, y))
  }
  if (all(exponents %in% 0:1)) {
    return(pick(y, x, 1))
  }
  # Vector exp and log beat pow(), but are not exact for whole exponents.
  whole <- any(exponents == round(exponents), na.rm = TRUE)
  if (whole || max(flat_length(x), flat_length(y)) <= longest_steps) {
    return(operate("power", x, y))
  }
  # A negative base is left to the repair; the cosine gives its slope a sign.
  formula <- exp(y * log(abs(x))) * pick(x < 0, cos(pi * y), 1)
  operate("exact_power", formula + unless_outside(x), x, y)
}

raise_by_products <- function(x, y) {
  switch(as.character(y),
    "-2" = 1 / x^2,
    "0.5" = sqrt(x),
    "1" = x,
    if (y %% 2 == 0) operate("square", x^(y / 2)) else x^(y - 1) * x
  )
}

# Zero inside the range, and otherwise NaN.
unless_outside <- function(x, lowest = 0, highest = Inf) {
  operate("within", x, lowest, highest)
}

# The sum of a flat value, recycled to `count` elements.
sum_of <- function(x, count = flat_length(x)) {
  if (flat_length(x) == 1) {
    as.double(count) * x
  } else if (is_concrete(x)) {
    sum(as.double(x))
  } else {
    record_once("sum", NULL, list(x), size = 1, note = "as written")
  }
}

# A sum that no pass rewrites.
plain_sum <- function(x) {
  if (flat_length(x) == 1) x else record("sum", 1, list(x))
}

# Records `code` so that the machine runs it only if `test` is true.
under_guard <- function(test, code) {
  path <- tape$path
  path$guard <- operate("both", path$guard, test, guard = TRUE)
  on_path(path, code)
}

on_path <- function(path, code) {
  outer <- tape$path
  on.exit(tape$path <- outer)
  tape$path <- path
  code
}
