# Sums are where a density spends its time, so a pass rewrites them by algebra:
# constants leave the sum, and data reduce to sufficient statistics. The algebra
# holds for finite numbers. If its result is not finite, the machine computes
# the sum as it was written.

rewrite_sums <- function(graph) {
  rewrite_nodes(graph, \(node) is.character(node$note), function(node) {
    x <- node$operands[[1]]
    if (node$kind == "sum") {
      fast_sum(x)
    } else if (is_shortened(x)) {
      x
    }
  })
}

# A mean whose sum the algebra has shortened can't afford the test of a snap.
is_shortened <- function(mean) made_by(producer(mean)$operands[[1]], "repair")

sum_log <- function(x) record("sum_log", 1, list(x))

dot_product <- function(a, b) {
  if (is_concrete(a) && is_concrete(b) || flat_length(a) <= longest_steps) {
    fast_sum(a * b)
  } else {
    record("dot", 1, list(a, b))
  }
}

fast_sum <- function(x) {
  count <- flat_length(x)
  if (is_concrete(x) || count == 1) {
    return(sum_of(x))
  }
  if (count <= longest_steps) {
    return(Reduce(`+`, lapply(seq_len(count), part, x = x)))
  }
  fast <- sum_terms(x, count)
  if (is_literal(producer(fast), x)) {
    return(fast)
  }
  slow <- under_guard(!operate("is_finite", fast), {
    tape$fallbacks <- union(tape$fallbacks, tape$path$guard$cells)
    plain_sum(computed_apart(x))
  })
  operate("repair", fast, slow)
}

# A node is skipped only if one guard covers all its readers, so the fallback
# of each subset repeats the last few operations for itself.
computed_apart <- function(x, depth = 4) {
  node <- if (depth > 0 && is_scattered_subset(x)) origin(x)
  if (is.null(node$op)) {
    return(x)
  }
  record_once("map", node$op, lapply(node$operands, computed_apart, depth - 1))
}

# Whether the rewritten sum reads the same numbers as the written one.
is_literal <- function(node, x) {
  sources <- c(list(x$cells), producer(x)$args)
  is_source <- function(cells) any(vapply(sources, identical, NA, cells))
  isTRUE(node$kind %in% c("sum", "dot", "sum_log")) &&
    all(vapply(node$args, is_source, NA)) && !is_repair(producer(x))
}

is_repair <- function(node) {
  isTRUE(startsWith(node$op %||% "", "exact_"))
}

# `splits` limits the work on expressions that share their parts.
sum_terms <- function(x, count, splits = list2env(list(left = 40))) {
  if (flat_length(x) == 1 || is_concrete(x)) {
    return(sum_of(x, count))
  }
  node <- origin(x)
  splits$left <- splits$left - 1
  inner <- function(x) sum_terms(x, count, splits)
  rewritten <- if (!is.null(node$op) && splits$left > 0) {
    op <- if (is_repair(node)) "repair" else node$op
    sum_operation(op, node$operands[[1]], node$operands[2][[1]], inner)
  }
  if (is.null(node) && count > 32) rewritten <- sum_repeats(x)
  rewritten %||% plain_sum(x)
}

sum_repeats <- function(x) {
  distinct <- sort(unique(x$cells))
  if (length(distinct) <= length(x$cells) / 2) {
    dot_product(tabulate(match(x$cells, distinct)), traced(distinct))
  }
}

sum_operation <- function(op, a, b, inner) {
  if (op %in% c("add", "subtract")) {
    return(if (is_worth_splitting(a, b)) operate(op, inner(a), inner(b)))
  }
  switch(op,
    repair = inner(a),
    multiply = sum_product(a, b, inner),
    divide = if (flat_length(b) == 1) inner(a) / b,
    square = sum_squares(a),
    log = sum_log(a),
    log1p = if (identical(origin(a)$op, "exp")) sum_log(1 + a),
    lgamma = sum_lgamma(a)
  )
}

# Data less a mean can be far smaller than either, so that is summed as it is.
is_worth_splitting <- function(a, b) {
  !is.null(origin(a)$op) || !is.null(origin(b)$op)
}

sum_product <- function(a, b, inner) {
  if (flat_length(a) == 1) {
    a * inner(b)
  } else if (flat_length(b) == 1) {
    inner(a) * b
  } else if (is_concrete(a)) {
    sum_weighted(a, b)
  } else if (is_concrete(b)) {
    sum_weighted(b, a)
  } else {
    dot_product(a, b)
  }
}

# With counts, lgamma(y + size) has few distinct terms.
sum_lgamma <- function(x) {
  operands <- if (made_by(x, "add")) producer(x)$operands
  data <- Find(is_concrete, operands)
  shift <- Find(is_traced, operands)
  if (length(data) > 1 && flat_length(shift) == 1) {
    distinct <- unique(data)
    times <- tabulate(match(data, distinct))
    dot_product(times, lgamma(distinct + shift))
  }
}
