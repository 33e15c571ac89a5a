# Grouped data, reduced once to what a normal likelihood depends on:
#
# labels, n, mean, squares   For each group; `squares` is about its mean.
# outcome                    The outcome's name.
# rows                       Where there were rows, a list of parts: each has
#                            `y`, and `group` as a factor or one label.
# group_term                 The right side of the formula, if it has groups.
# term_inputs                Where that is a call, what it reads.
# sources                    For two separate samples, each label's argument.
new_groups <- function(labels, n, mean, squares, outcome = "y", rows = NULL,
                       group_term = NULL) {
  variance <- squares / pmax(n, 1)
  in_range <- abs(mean) < 1e90 & variance < 1e180 &
    (variance > 1e-180 | variance == 0)
  if (!isTRUE(all(in_range))) abort_range(outcome)
  mget(names(formals()))
}

abort_range <- function(name) {
  abort(c(
    "{.arg {name}} is too large or too small to square safely.",
    i = "Change its units, to values below 1e90 with a spread above 1e-90."
  ))
}

# Groups with no observations, for draws from the prior alone.
empty_groups <- function(labels) {
  zeros <- numeric(length(labels))
  new_groups(labels, zeros, zeros, zeros)
}

# From a formula with `data`, a vector, sample_stats() or another fit's groups.
# `arg` is the argument that holds `x`, and the label of a lone sample.
as_groups <- function(x, data, arg, quiet) {
  check_supplied(x, arg)
  if (inherits(x, "ergodic_groups")) {
    return(unclass(x))
  }
  if (inherits(x, "formula")) {
    return(formula_groups(x, data, quiet))
  }
  if (!is.null(data)) {
    abort(c(
      "{.arg data} goes with a formula, and {.arg {arg}} is not one.",
      i = "Write {.code outcome ~ group} or {.code outcome ~ 1}, and give other
           arguments by name."
    ))
  }
  if (inherits(x, "ergodic_sample_stats")) {
    return(stats_groups(x, arg))
  }
  reduce_rows(numeric_column(x, arg), arg, arg, quiet)
}

formula_groups <- function(formula, data, quiet) {
  check_formula(formula)
  if (inherits(data, "tbl_lazy")) {
    return(database_groups(formula, data, quiet))
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    abort_argument("data", "a data frame", data)
  }
  env <- environment(formula)
  outcome <- deparse1(formula[[2]])
  y <- numeric_column(formula_column(formula[[2]], data, env), outcome)
  term <- formula[[3]]
  if (identical(term, 1)) {
    return(reduce_rows(y, outcome, outcome, quiet))
  }
  name <- deparse1(term)
  values <- formula_column(term, data, env)
  group <- label_column(values, name, quiet)
  if (length(group) != length(y)) {
    abort(
      "{.arg {outcome}} has {length(y)} value{?s}, but {.arg {name}} has
       {length(group)}."
    )
  }
  groups <- reduce_rows(y, group, outcome, quiet, term)
  check_group_labels(groups, values)
  groups$term_inputs <- if (is.call(term)) {
    term_inputs(term, data, env, length(y))
  }
  groups
}

# `group` is a factor, or the one label of all rows.
reduce_rows <- function(y, group, outcome, quiet, group_term = NULL) {
  labels <- if (is.factor(group)) levels(group) else group
  moments <- .Call(C_moments, y, if (is.factor(group)) group, length(labels))
  used <- moments[1, ] > 0
  if (!any(used) && !all(is.na(y))) abort_unlabelled(outcome, group_term)
  fields <- c(n = 1, mean = 2, squares = 3, min = 4, max = 5, extremes = 6)
  moments <- lapply(fields, \(field) moments[field, used])
  check_moments(moments, outcome, is.factor(group))
  warn_total_row(y[length(y)], moments, outcome)
  inform_dropped(length(y) - sum(moments$n), outcome, is.factor(group), quiet)
  # Rows' names, and the labels of rows that are not here, may be private.
  if (!is.null(attributes(y))) attributes(y) <- NULL
  if (is.factor(group) && (!all(used) || length(attributes(group)) > 2)) {
    codes <- match(seq_along(labels), which(used))[group]
    group <- structure(codes, levels = labels[used], class = "factor")
  }
  new_groups(
    labels[used], moments$n, moments$mean, moments$squares, outcome,
    list(list(y = y, group = group)), group_term
  )
}

abort_unlabelled <- function(outcome, term) {
  abort(
    "{.arg {deparse1(term)}} is missing or blank for every observation of
     {.arg {outcome}}."
  )
}

inform_dropped <- function(dropped, outcome, grouped, quiet) {
  if (dropped > 0) {
    inform(
      "Dropped {dropped} observation{?s} of {.arg {outcome}} with a missing
       {if (grouped) 'value or label' else 'value'}.", quiet
    )
  }
}

check_moments <- function(moments, name, grouped) {
  n <- sum(moments$n)
  if (n == 0) abort("{.arg {name}} has no observations that are not missing.")
  ends <- range(moments$min, moments$max)
  if (!all(is.finite(ends))) {
    abort(c(
      "{.arg {name}} has infinite values.",
      i = "Correct them, or set them to {.code NA} to drop them."
    ))
  }
  if (any(moments$squares == 0 & moments$max > moments$min)) abort_range(name)
  binary <- ends[1] < ends[2] && sum(moments$extremes) == n &&
    all(c(moments$min, moments$max) %in% ends)
  if (binary && n >= (if (all(ends %in% 0:2)) 3 else 8)) {
    warn(class = "ergodic_binary", c(
      "{.arg {name}} takes only the values {.val {ends}}, which a normal
       model describes poorly.",
      i = if (!grouped) codes_advice(),
      i = "For a binary outcome, give {.fn metropolis} a binomial likelihood."
    ))
  }
}

codes_advice <- function() {
  if ("data" %in% names(formals(rlang::frame_fn(user_call())))) {
    "If these are group codes, give {.fn gibbs_compare} the formula
     {.code outcome ~ group}."
  } else {
    "Every column is fitted as an outcome, so leave out any group codes."
  }
}

# Spreadsheets often end in a row of totals.
warn_total_row <- function(last, moments, name) {
  others <- sum(moments$n * moments$mean) - last
  telling <- sum(moments$n) >= 8 && min(moments$min) > 0
  if (telling && isTRUE(abs(last / others - 1) < 1e-4)) {
    warn(class = "ergodic_total", c(
      "The last value of {.arg {name}}, {format_number(last, 7)}, is the sum of
       the others.",
      i = "If that row holds totals, leave it out."
    ))
  }
}

# Two lots of groups as one.
bind_groups <- function(first, second) {
  fields <- c("labels", "n", "mean", "squares", "rows")
  both <- Map(c, first[fields], second[fields])
  if (is.null(first$rows) || is.null(second$rows)) both["rows"] <- list(NULL)
  do.call(new_groups, both)
}

reorder_groups <- function(groups, order) {
  fields <- c("labels", "n", "mean", "squares")
  replace(groups, fields, lapply(groups[fields], `[`, order))
}

# The complete rows, with each one's group as a position among the labels.
group_rows <- function(groups) {
  if (is.null(groups$rows)) {
    abort_summaries("This")
  }
  y <- unlist(lapply(groups$rows, `[[`, "y"), use.names = FALSE)
  group <- unlist(lapply(groups$rows, function(part) {
    group <- as.factor(part$group)
    rep_len(match(levels(group), groups$labels)[group], length(part$y))
  }))
  complete <- !is.na(y) & !is.na(group)
  list(y = as.double(y[complete]), group = group[complete])
}

abort_summaries <- function(subject) {
  abort(c(
    "{subject} needs the rows of the data, and there are only summaries.",
    i = "Give the observations as vectors or in a data frame. Fetch a database's
         with {.fn dplyr::collect}."
  ))
}

# The variance within groups, or 0 where the data show none.
pooled_variance <- function(groups) {
  sum(groups$squares) / max(sum(groups$n) - length(groups$n), 1)
}
