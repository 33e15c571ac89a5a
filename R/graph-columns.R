# Products and running totals of flat matrices, stored by column.

flat_product <- function(a, b, n, k, m) {
  if (n * m <= longest_steps && k <= 2 && is.null(tape$batch)) {
    return(product_by_elements(a, b, n, k, m, 1L))
  }
  record_once("matmul", NULL, list(a, b), c(n, k, m), n * m)
}

# The products of `lanes` pairs of matrices, as elementwise operations.
product_by_elements <- function(a, b, n, k, m, lanes) {
  check_budget("elements", 50 * n * k * m * lanes)
  at <- function(positions) outer(seq_len(lanes), (positions - 1L) * lanes, `+`)
  inner <- rep(seq_len(k), each = n * m)
  left <- at(rep(seq_len(n), m * k) + (inner - 1L) * n)
  right <- at(inner + rep(rep(seq_len(m) - 1L, each = n), k) * k)
  reduce_columns("add", part(a, c(left)) * part(b, c(right)), n * m * lanes, k)
}

# Combines the columns of a flat matrix by halves, which keeps them contiguous.
reduce_columns <- function(op, x, rows, columns) {
  of <- function(from, count) part(x, (from * rows + 1):((from + count) * rows))
  half <- columns %/% 2
  product <- if (op == "add" && columns > 2) as_matrix_product(x, rows, columns)
  if (!is.null(product)) {
    product
  } else if (columns == 1) {
    x
  } else if (columns %% 2 == 1) {
    rest <- reduce_columns(op, of(0, columns - 1), rows, columns - 1)
    operate(op, rest, of(columns - 1, 1))
  } else {
    reduce_columns(op, operate(op, of(0, half), of(half, half)), rows, half)
  }
}

# The row sums of data times one coefficient for each column.
as_matrix_product <- function(x, rows, columns) {
  if (!identical(owner(x)$op, "multiply") || rows <= longest_steps) {
    return(NULL)
  }
  operands <- operands_at(x)
  data <- Find(is_concrete, operands)
  cells <- Find(is_traced, operands)$cells
  firsts <- cells[(seq_len(columns) - 1) * rows + 1]
  if (length(data) > 1 && identical(cells, rep(firsts, each = rows))) {
    flat_product(data, traced(firsts), rows, columns, 1)
  }
}

# Running totals of a flat matrix along its rows: a node that reads itself.
running <- function(op, x, rows = 1L) {
  cells <- cells_of(x)
  first <- seq_len(rows)
  if (length(cells) == rows) {
    return(traced(cells))
  }
  own <- tape$cells + seq_len(length(cells) - rows)
  before <- c(cells[first], own)[seq_along(own)]
  operands <- list(traced(before), traced(cells[-first]))
  rest <- record("map", length(own), operands, op)
  traced(c(cells[first], rest$cells))
}
