# Functions that combine a vector's elements.

# The rows of a matrix, `rows` to a lane, each combined by one operation.
combine_rows <- function(op, x, rows = 1L) {
  lanes <- lanes_of(list(x))
  flat <- flatten(x, x$size, lanes)
  count <- rows * max(length(lanes), 1L)
  columns <- x$size %/% rows
  single <- rows == 1 && is.null(lanes)
  if (op %in% c("and", "or") && !isTRUE(x$logical)) flat <- flat != 0
  result <- if (single && op == "add") {
    sum_of(flat)
  } else if (single && op == "multiply" && columns > 1) {
    record("product", 1, list(flat))
  } else {
    reduce_columns(op, flat, count, columns)
  }
  unflatten(result, rows, lanes, logical = op %in% c("and", "or"))
}

without_na <- function(x, fill) {
  x <- as_traced(x)
  summed <- is.double(fill) && is.finite(fill) && !isTRUE(x$logical)
  formula <- function(x) {
    missing <- operate("is_na", x)
    if (summed) note_dropped(missing)
    pick(missing, fill, x)
  }
  over_elements(formula, list(x), x$size, x$shape, x$logical)
}

# `empty` is the summary of no numbers.
summary_by <- function(op, empty) {
  one <- function(x, na_rm) {
    if (is_masked(x)) x <- fill_masked(x, empty)
    if (size_of(x) == 0) {
      return(empty)
    }
    combine_rows(op, if (known(na_rm)) without_na(x, empty) else as_traced(x))
  }
  function(dots, na_rm = FALSE) {
    Reduce(function(a, b) {
      combine <- function(a, b) operate(op, a, b)
      over_elements(combine, list(a, b), logical = is.logical(empty))
    }, lapply(dots, one, na_rm))
  }
}

# R's mean of equal numbers is exactly that number, and `x > mean(x)` turns on
# it. A pass may drop the test from a long one.
mean_of <- function(x, na_rm = FALSE) {
  whole <- !known(na_rm) && !is_masked(x)
  total <- run_named("sum", x, na.rm = na_rm)
  present <- if (na_rm) run_named("!", run_named("is.na", x))
  count <- if (na_rm) run_named("sum", present) else run_named("length", x)
  mean <- run_named("/", total, count)
  if (whole && x$size == 0) {
    return(mean)
  }
  one <- if (whole) take(x, 1L) else run_named("max", x, na.rm = TRUE)
  others <- run_named("sum", run_named("!=", x, one), na.rm = na_rm)
  snap(mean, one, others, whole && x$size > 100 && !is.null(origin(x)$op))
}

# Each mean is exactly `one` of its numbers where no `others` differ from that.
snap <- function(means, one, others, long = FALSE) {
  formula <- function(mean, one, others) {
    operands <- list(mean, one, others == 0)
    record_once("map", "snap", operands, note = if (long) "long mean")
  }
  over_elements(formula, list(means, one, others), means$size, means$shape)
}

cumulative_by <- function(op) {
  function(x) {
    x <- as_traced(x)
    if (x$size == 0) {
      return(double())
    }
    lanes <- lanes_of(list(x))
    totals <- running(op, flatten(x, x$size, lanes), max(length(lanes), 1L))
    unflatten(totals, x$size, lanes, attributes(cumsum(template(x))))
  }
}

margin_sums <- function(fn, by_rows) {
  function(x, na_rm = FALSE, dims = 1) {
    if (is_bundle(x)) x <- run_named("as.matrix", x)
    x <- if (known(na_rm)) without_na(x, 0) else as_traced(x)
    if (x$size == 0) refuse("an empty matrix")
    dims <- known(dims)
    shape <- attributes(by_r(fn(zeros_like(x), dims = dims)))
    rows <- prod(x$shape[["dim"]][seq_len(dims)])
    columns <- x$size / rows
    sums <- if (by_rows) {
      combine_rows("add", x, rows)
    } else if (is.null(x$lanes) && rows > longest_steps) {
      flat_product(rep(1, rows), x, 1, rows, columns)
    } else {
      combine_rows("add", run_named("t", run_named("matrix", x, rows)), columns)
    }
    reshaped(sums, shape, lanes = sums$lanes)
  }
}

# `groups` numbers each element of x from 1 to `count`.
group_sums <- function(x, groups, count, shape) {
  lanes <- lanes_of(list(x))
  width <- max(length(lanes), 1L)
  index <- c(outer(seq_len(width) - 1L, (groups - 1L) * width, `+`))
  sums <- record(
    "scatter", count * width, list(flatten(x, x$size, lanes)),
    dims = c(length(index), count * width, 0), values = as.integer(index)
  )
  unflatten(sums, count, lanes, shape)
}

means_by_group <- function(x, groups, counts) {
  sums <- function(x) group_sums(x, groups, length(counts), attributes(counts))
  one <- take(x, match(seq_along(counts), groups))
  others <- sums(run_named("!=", retype(x, identity), take(one, groups)))
  snap(run_named("/", sums(x), counts), one, others)
}

row_sums_by_group <- function(x, group, reorder = TRUE) {
  x <- as_traced(x)
  args <- list(stand_in(x), known(group), known(reorder))
  sums <- by_r(do.call(rowsum, args))
  distinct <- unique(group)
  if (reorder) distinct <- sort(distinct, na.last = TRUE, method = "quick")
  offsets <- (seq_len(ncol(sums)) - 1L) * nrow(sums)
  groups <- outer(match(group, distinct), offsets, `+`)
  group_sums(x, c(groups), length(sums), attributes(sums))
}

# By odd-even transposition, which has no branches.
sort_values <- function(x, decreasing = FALSE) {
  x <- as_traced(x)
  if (x$size > 100) refuse("a sort of more than 100 numbers")
  decline_if(run_named("anyNA", x))
  named <- !is.null(c(x$shape[["names"]], x$shape[["dimnames"]]))
  x <- retype(x, identity)
  for (round in seq_len(x$size)) {
    low <- which(seq_len(x$size - 1) %% 2 == round %% 2)
    if (length(low) == 0) next
    a <- run_named("[", x, low)
    b <- run_named("[", x, low + 1)
    x <- run_named("[<-", x, low, run_named("pmin", a, b))
    x <- run_named("[<-", x, low + 1, run_named("pmax", a, b))
  }
  if (named) x$shape <- list(names = rep(vague_name, x$size))
  if (known(decreasing)) run_named("rev", x) else x
}

first_extreme <- function(name) {
  function(x) {
    x <- as_traced(x)
    best <- run_named("==", x, run_named(name, x, na.rm = TRUE))
    at <- select_elements(is_true(best), seq_len(x$size), Inf)
    at <- run_named("min", at)
    decline_if(run_named("==", at, Inf))
    if (!is.null(x$shape[["names"]])) at$shape <- list(names = vague_name)
    at
  }
}

summary_handlers <- function() {
  list(
    sum = summary_by("add", 0), prod = summary_by("multiply", 1),
    max = summary_by("pmax", -Inf), min = summary_by("pmin", Inf),
    any = summary_by("or", FALSE), all = summary_by("and", TRUE),
    cumsum = cumulative_by("add"), cumprod = cumulative_by("multiply"),
    cummax = cumulative_by("pmax"), cummin = cumulative_by("pmin"),
    rowSums = margin_sums(rowSums, TRUE), colSums = margin_sums(colSums, FALSE),
    mean = mean_of, rowsum = row_sums_by_group, sort = sort_values,
    which.max = first_extreme("max"), which.min = first_extreme("min")
  )
}
