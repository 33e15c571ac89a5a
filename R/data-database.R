# Groups from a lazy dbplyr table. The database reduces the rows, and sends R
# one row for each label.
database_groups <- function(formula, data, quiet) {
  outcome <- deparse1(formula[[2]])
  term <- formula[[3]]
  grouped <- !identical(term, 1)
  rows <- database_rows(formula, data)
  whole <- fetch(database_total(rows))
  if (is.character(whole$high)) abort_text_column(whole$high, outcome)
  numeric_column(whole$high, outcome)
  parts <- fetch(database_moments(rows))
  group <- if (grouped) {
    label_column(parts$ergodic_group, deparse1(term), quiet)
  } else {
    factor(rep(outcome, nrow(parts)))
  }
  group <- droplevels(group)
  if (nlevels(group) == 0 && !is.na(whole$high)) abort_unlabelled(outcome, term)
  parts <- lapply(parts[names(parts) != "ergodic_group"], as.double)
  moments <- pool_moments(parts, group)
  check_moments(moments, outcome)
  inform_dropped(as.double(whole$n) - sum(moments$n), outcome, grouped, quiet)
  if (grouped) warn_doubtful_labels(levels(group), deparse1(term))
  new_groups(
    levels(group), moments$n, moments$mean, moments$squares, outcome,
    group_term = if (grouped) term
  )
}

fetch <- function(query) in_database(as.data.frame(dplyr::collect(query)))

in_database <- function(code) {
  tryCatch(code, error = function(error) {
    abort("The database could not summarise {.arg data}.", parent = error)
  })
}

# The two sides of the formula, which dbplyr translates and quotes.
database_rows <- function(formula, data) {
  env <- environment(formula)
  side <- function(term) {
    while (rlang::is_call(term, c("factor", "as.factor", "I"), n = 1)) {
      term <- term[[2]]
    }
    absent <- setdiff(all.vars(term), colnames(data))
    if (length(absent) == length(all.vars(term)) && length(absent) > 0) {
      abort_unknown("`data` column", absent[1], colnames(data))
    }
    rlang::new_quosure(term, env)
  }
  columns <- list(
    ergodic_y = side(formula[[2]]), ergodic_group = side(formula[[3]])
  )
  in_database(dplyr::transmute(dplyr::ungroup(data), !!!columns))
}

# SQLite keeps text in any column, and sorts it above all numbers.
database_total <- function(rows) {
  totals <- expression(n = n(), high = max(ergodic_y, na.rm = TRUE))
  dplyr::summarise(rows, !!!as.list(totals))
}

# Two passes: the second sums about the mean from the first, so a large offset
# costs no accuracy. Multiplying by 1.0 keeps integers from integer arithmetic,
# where a cast would round in some databases.
database_moments <- function(rows) {
  first <- expression(
    centre = mean(ergodic_y, na.rm = TRUE),
    low = min(ergodic_y, na.rm = TRUE), high = max(ergodic_y, na.rm = TRUE)
  )
  second <- expression(
    n = n(), gaps = sum(gap, na.rm = TRUE),
    squares = sum(gap * gap, na.rm = TRUE),
    extremes = sum(
      ifelse(ergodic_y == low | ergodic_y == high, 1L, 0L), na.rm = TRUE
    )
  )
  complete <- rows |>
    dplyr::filter(!!quote(!is.na(ergodic_y) & !is.na(ergodic_group))) |>
    dplyr::mutate(ergodic_y = !!quote(ergodic_y * 1))
  centres <- complete |>
    dplyr::group_by(!!quote(ergodic_group)) |>
    dplyr::summarise(!!!as.list(first))
  dplyr::inner_join(complete, centres, by = "ergodic_group") |>
    dplyr::mutate(gap = !!quote(ergodic_y - centre)) |>
    dplyr::group_by(!!!rlang::syms(c("ergodic_group", names(first)))) |>
    dplyr::summarise(!!!as.list(second), .groups = "drop")
}

# Labels that differ only in their spaces are one group, and blank ones none.
pool_moments <- function(parts, group) {
  by_group <- function(x, f = sum) {
    vapply(split(x, group), f, 0, USE.NAMES = FALSE)
  }
  tied <- parts$low == parts$high
  means <- ifelse(tied, parts$low, parts$centre + parts$gaps / parts$n)
  squares <- ifelse(tied, 0, pmax(parts$squares - parts$gaps^2 / parts$n, 0))
  n <- by_group(parts$n)
  base <- by_group(means, min)
  mean <- base + by_group(parts$n * (means - base[group])) / n
  list(
    n = n, mean = mean,
    squares = by_group(squares + parts$n * (means - mean[group])^2),
    min = by_group(parts$low, min), max = by_group(parts$high, max),
    extremes = by_group(parts$extremes)
  )
}
