# Groups from a lazy dbplyr table, as its data frame would give them.
#
# SQL's arithmetic is R's only on finite doubles. So the database sums the rows
# where it can be seen to have met nothing else, and otherwise R fetches the
# columns. Either way, every number comes from one query.
database_groups <- function(formula, data, quiet) {
  env <- environment(formula)
  table <- database_columns(formula, data)
  first <- suppressWarnings(fetch(utils::head(table, 100)))
  outcome <- deparse1(formula[[2]])
  term <- formula[[3]]
  grouped <- !identical(term, 1)
  parts <- quietly(database_moments(formula, table, first))
  if (is.null(parts)) {
    check_stray_text(formula[[2]], table, first)
    return(formula_groups(formula, fetch(table), quiet))
  }
  values <- if (grouped) formula_column(term, parts$labels, env)
  group <- if (grouped) {
    label_column(values, deparse1(term), quiet)
  } else {
    factor(outcome)
  }
  group <- droplevels(replace(group, parts$n == 0, NA))
  if (nlevels(group) == 0 && any(parts$n > 0)) abort_unlabelled(outcome, term)
  moments <- pool_moments(parts, group)
  check_moments(moments, outcome, grouped)
  inform_dropped(sum(parts$rows) - sum(moments$n), outcome, grouped, quiet)
  groups <- new_groups(
    levels(group), moments$n, moments$mean, moments$squares, outcome,
    group_term = if (grouped) term
  )
  if (grouped) check_group_labels(groups, values)
  groups
}

fetch <- function(query) {
  tryCatch(as.data.frame(dplyr::collect(query)), error = function(error) {
    pass_time_limit(error)
    abort("The database could not read {.arg data}.", parent = error)
  })
}

database_columns <- function(formula, data) {
  for (term in list(formula[[2]], formula[[3]])) {
    named <- outside_names(term)$values
    if (length(named) > 0 && !any(named %in% colnames(data))) {
      abort_unknown("`data` column", named[1], colnames(data))
    }
  }
  used <- intersect(outside_names(formula)$values, colnames(data))
  dplyr::select(dplyr::ungroup(data), !!!rlang::syms(used))
}

# SQLite keeps text in a column of numbers, and sorts it above them all.
check_stray_text <- function(outcome, table, first) {
  for (name in intersect(all.vars(outcome), names(Filter(is.numeric, first)))) {
    highest <- call("max", as.name(name), na.rm = TRUE)
    found <- fetch(dplyr::summarise(table, ergodic_high = !!highest))[[1]]
    if (is.character(found)) abort_text_column(found, name)
  }
}

# The summaries for each value of the grouping column, or NULL if they may not
# be R's. `first` holds the table's first rows.
database_moments <- function(formula, table, first) {
  term <- formula[[3]]
  while (rlang::is_call(term, c("factor", "as.factor", "I"), n = 1)) {
    term <- term[[2]]
  }
  y <- sql_number(formula[[2]], first, environment(formula))
  if (is.null(y) || !is.name(term) && !identical(term, 1)) {
    return(NULL)
  }
  # Squares are summed about a typical value, to keep their digits.
  centre <- eval(formula[[2]], first, environment(formula))
  centre <- c(stats::quantile(centre[is.finite(centre)], 0.5, names = FALSE), 0)
  centre <- centre[!is.na(centre)][1]
  inputs <- rlang::syms(intersect(all.vars(formula[[2]]), names(first)))
  sums <- fetch(database_sums(table, y, term, inputs, centre))
  labels <- if (is.name(term)) stats::setNames(sums[1], as.character(term))
  sums <- lapply(sums[names(sums) != "ergodic_group"], as.double)
  parts <- exact_moments(sums, centre)
  if (!is.null(parts)) c(parts, list(labels = labels))
}

database_sums <- function(table, y, group, inputs, centre) {
  given <- Reduce(
    function(all, input) bquote(.(all) & !is.na(.(input))),
    inputs[-1], bquote(!is.na(.(inputs[[1]])))
  )
  columns <- list(ergodic_y = y, ergodic_given = call("ifelse", given, 1L, 0L))
  if (is.name(group)) columns$ergodic_group <- group
  gap <- bquote((ergodic_y - .(sql_literal(centre))))
  total <- function(x) call("sum", x, na.rm = TRUE)
  sums <- list(
    rows = quote(n()), given = total(quote(ergodic_given)),
    n = total(quote(ifelse(is.na(ergodic_y), 0L, 1L))),
    gaps = total(gap), squares = total(call("*", gap, gap)),
    low = quote(min(ergodic_y, na.rm = TRUE)),
    high = quote(max(ergodic_y, na.rm = TRUE))
  )
  dplyr::transmute(table, !!!columns) |>
    dplyr::group_by(!!!rlang::syms(names(columns)[-(1:2)])) |>
    dplyr::summarise(!!!sums, .groups = "drop")
}

# NULL unless every row that has its inputs gave a finite number, and the
# squares about each group's own mean have digits enough.
exact_moments <- function(sums, centre) {
  n <- replace(sums$n, is.na(sums$n), 0)
  tied <- n == 0 | sums$low == sums$high
  squares <- sums$squares - sums$gaps^2 / n
  sound <- n == 0 | is.finite(sums$squares) & is.finite(sums$high - sums$low) &
    (tied | squares > 1e-7 * sums$squares)
  if (isTRUE(all(sound, n == sums$given))) {
    list(
      rows = sums$rows, n = n, low = sums$low, high = sums$high,
      mean = ifelse(tied, sums$low, centre + sums$gaps / n),
      squares = ifelse(tied, 0, squares)
    )
  }
}

# Labels that differ only in their spaces are one group, and blank ones none.
pool_moments <- function(parts, group) {
  by_group <- function(x, f = sum) {
    vapply(split(x, group), f, 0, USE.NAMES = FALSE)
  }
  n <- by_group(parts$n)
  base <- by_group(parts$mean, min)
  mean <- base + by_group(parts$n * (parts$mean - base[group])) / n
  squares <- by_group(parts$squares + parts$n * (parts$mean - mean[group])^2)
  low <- by_group(parts$low, min)
  high <- by_group(parts$high, max)
  # The squares are at their largest when all values are at the two ends.
  at_ends <- squares >= (1 - 1e-9) * n * (mean - low) * (high - mean)
  list(
    n = n, mean = mean, squares = squares, min = low, max = high,
    extremes = n * at_ends
  )
}
