# Merges two ways out of a block. Their paths exclude each other.

merge_outcomes <- function(a, b) {
  lanes <- a$path$lanes
  if (!identical(lanes, b$path$lanes)) lanes <- sort(union(lanes, b$path$lanes))
  tape$path["lanes"] <- list(lanes)
  paths <- list(a = a$path, b = b$path)
  paths$apart <- !is.null(lanes) &&
    length(a$path$lanes) + length(b$path$lanes) == length(lanes)
  names <- union(names(a$variables), names(b$variables))
  variables <- lapply(stats::setNames(nm = names), function(name) {
    merge_bindings(a$variables[name], b$variables[name], paths)
  })
  list(
    value = merge_values(a$value, b$value, paths), variables = variables,
    path = merge_paths(paths)
  )
}

merge_paths <- function(paths) {
  a <- paths$a
  b <- paths$b
  live <- if (paths$apart && identical(a$live, b$live)) {
    a$live
  } else {
    combine_conditions("or", in_all_lanes(a$live, a), in_all_lanes(b$live, b))
  }
  shared <- tape$path
  shared$lineage <- intersect(a$lineage, b$lineage)
  shared$facts <- intersect(a$facts, b$facts)
  new_path(live, from = shared)
}

# A flag of one path, and FALSE in the other lanes.
in_all_lanes <- function(flag, path, lanes = tape$path$lanes) {
  if (identical(path$lanes, lanes)) {
    return(flag)
  }
  overlay(flag, path$lanes, FALSE, lanes, lanes)
}

# Each is a list of one binding, with no name if there is none.
merge_bindings <- function(a, b, paths) {
  if (identical(a, b)) {
    return(a[[1]])
  }
  merge_values(bound_value(a, paths$a), bound_value(b, paths$b), paths)
}

bound_value <- function(binding, path) {
  if (!rlang::is_named(binding)) {
    return(unusable())
  }
  binding <- binding[[1]]
  if (inherits(binding, "ergodic_store") && !open_store(binding)) {
    return(unusable())
  }
  if (!inherits(binding, "ergodic_promise")) {
    return(value_of(binding))
  }
  if (is_empty_argument(binding)) {
    return(unusable())
  }
  # R may never force this argument, so it must be unable to fail.
  on_path(path, {
    checks <- list(tape$checks, tape$batch$failures, tape$path)
    value <- force_promise(binding)
    safe <- identical(checks, list(tape$checks, tape$batch$failures, tape$path))
    if (!safe) refuse("an argument that only some paths replace")
    value
  })
}

merge_values <- function(a, b, paths) {
  both <- function(test) test(a) && test(b)
  if (identical(a, b, num.eq = FALSE)) {
    return(a)
  }
  if (paths$apart && both(is_data)) {
    return(merge_data(a, b, paths))
  }
  merged <- if (both(is_numbers)) {
    merge_numbers(a, b, paths)
  } else if (both(is_listed)) {
    merge_lists(a, b, paths)
  }
  merged %||% either(a, b, paths)
}

merge_data <- function(a, b, paths) {
  lanes <- list(paths$a$lanes, paths$b$lanes)
  values <- c(values_by_lane(a, lanes[[1]]), values_by_lane(b, lanes[[2]]))
  varying(values[order(unlist(lanes))])
}

merge_lists <- function(a, b, paths) {
  form <- function(x) {
    list(rows_of(x), length(items_of(x)), attributes(items_of(x)))
  }
  if (identical(form(a), form(b))) {
    items <- items_of(a)
    items[] <- Map(merge_values, items, items_of(b), list(paths))
    bundle(items, rows_of(a))
  }
}

merge_numbers <- function(a, b, paths) {
  x <- on_path(paths$a, numbers(a))
  y <- on_path(paths$b, numbers(b))
  shape <- if (x$size == y$size) common_shape(x$shape, y$shape, x$size)
  if (x$size != y$size || x$size == 0 || isFALSE(shape)) {
    return(NULL)
  }
  logical <- if (identical(x$logical, y$logical)) x$logical else NA
  a <- on_path(paths$a, as_traced(a))
  b <- on_path(paths$b, as_traced(b))
  merged <- if (identical(paths$a$lanes, paths$b$lanes)) {
    select_changed(paths$a$live, a, b)
  } else {
    select_lanes(a, b, paths)
  }
  reshaped(merged, shape, logical, merged$lanes)
}

# A branch that assigns one element of a long vector costs one select.
select_changed <- function(live, a, b) {
  if (!is.null(lanes_of(list(numbers(live), a, b)))) {
    return(over_elements(pick, list(live, a, b), a$size))
  }
  changed <- which(a$cells != b$cells)
  if (length(changed) == 0) {
    return(a)
  }
  selected <- as_traced(pick(live, part(a, changed), part(b, changed)))
  if (length(changed) == a$size) {
    return(selected)
  }
  traced(replace(a$cells, changed, selected$cells))
}

select_lanes <- function(a, b, paths) {
  lanes <- tape$path$lanes
  yes <- overlay(a, paths$a$lanes, b, paths$b$lanes, lanes)
  if (paths$apart) {
    return(yes)
  }
  no <- overlay(b, paths$b$lanes, a, paths$a$lanes, lanes)
  live <- in_all_lanes(paths$a$live, paths$a)
  over_elements(pick, list(live, yes, no), a$size)
}

# `top` in its own lanes, and `under` in the rest.
overlay <- function(top, top_lanes, under, under_lanes, lanes) {
  top <- as_traced(top)
  cells <- matrix(NA_integer_, length(lanes), top$size)
  cells[match(under_lanes, lanes), ] <- cells_in(under, under_lanes)
  cells[match(top_lanes, lanes), ] <- cells_in(top, top_lanes)
  traced(c(cells), lanes = lanes)
}

# Values that no select can merge, such as a matrix and NULL, stay apart until
# a later test shows which it is.
either <- function(a, b, paths) {
  if (is.null(tape$batch) && is_traced(paths$a$live)) {
    return(symbolic("ergodic_either", test = paths$a$live, yes = a, no = b))
  }
  merged <- unusable()
  # What the last iteration leaves behind can still be used after the loop.
  if (paths$apart && last_lane() %in% tape$path$lanes) {
    holder <- if (last_lane() %in% paths$a$lanes) a else b
    merged$last <- list(in_last_lane(holder))
  }
  `attr<-`(merged, "callable", may_be_function(a) || may_be_function(b))
}

settle <- function(x) {
  while (is_either(x) && x$test$cells %in% abs(as.integer(tape$path$facts))) {
    x <- if (x$test$cells %in% tape$path$facts) x$yes else x$no
  }
  x
}

# The answer to a question about an either, such as is.null().
ask_either <- function(x, ask) {
  yes <- ask(x$yes)
  no <- ask(x$no)
  if (identical(yes, no)) {
    yes
  } else if (isTRUE(yes) && isFALSE(no)) {
    x$test
  } else if (isFALSE(yes) && isTRUE(no)) {
    truth_of(`!`, x$test)
  } else {
    refuse_value(x)
  }
}
