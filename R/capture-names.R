# What code reaches outside itself, by R's rules of scope:
#
# values      The variables that it may read.
# functions   The functions that it may call.
# replaced    The variables that it assigns with `<<-`.
# modified    Those that it assigns a part of, which changes an environment.
# assigned    Those that it assigns in its own frame.
# bound       Those that it or its functions assign, or take as arguments.
# strings     Its text constants, and `numbers` its numeric ones.
# fields      For each variable that is read only as in `d$y`, those names.
# whole       The variables, its own too, that are read in any other way.
#
# `value_of(name, is_own)` gives a variable's value where that is known, because
# `with(d, y)` reads no `y` outside if `d` has one.
outside_names <- function(code, value_of = function(name, is_own) NULL) {
  found <- new.env(parent = emptyenv())
  found$value_of <- value_of
  if (is.function(code)) code <- call("function", formals(code), body(code))
  walk_code(code, character(), found)
  noted <- function(kind) unique(as.character(found[[kind]]))
  # A name that is computed is likely to be one of the strings.
  computed <- function(kind) if (length(noted(kind)) > 0) noted("strings")
  if (any(noted("functions") %in% c("environment", "parent.env"))) {
    note(found, "values", c(noted("strings"), noted("members")))
  }
  values <- union(noted("values"), computed("any_value"))
  list(
    values = union(values, noted("tables")), fields = found$fields,
    whole = union(values, noted("own_values")),
    # R passes over a number when it looks for a function.
    functions = unique(c(
      noted("functions"), computed("any_function"),
      intersect(noted("own_functions"), noted("own_values"))
    )),
    replaced = noted("replaced"), modified = noted("modified"),
    assigned = noted("assigned"), bound = noted("bound"),
    strings = noted("strings"), numbers = found$numbers
  )
}

note <- function(found, kind, names) found[[kind]] <- c(found[[kind]], names)

note_use <- function(found, kind, name, own) {
  if (grepl("^[.][.][0-9]+$", name)) name <- "..."
  if (name %in% own) kind <- paste0("own_", kind)
  if (nzchar(name)) note(found, kind, name)
}

# Notes what `code` uses, and returns the names that are its `own` afterwards.
walk_code <- function(code, own, found) {
  head <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]])
  if (!isTRUE(head %in% names(scope_rules))) {
    walk_arguments(list(code), own, found)
    return(own)
  }
  scope_rules[[head]](code, own, found)
}

# A stack, since a sum of many terms nests as many calls.
walk_arguments <- function(stack, own, found) {
  top <- length(stack)
  while (top > 0) {
    parts <- switch(typeof(stack[[top]]),
      symbol = note_use(found, "values", as.character(stack[[top]]), own),
      character = note(found, "strings", stack[[top]]),
      double = note(found, "numbers", utils::head(c(stack[[top]]), 1)),
      language = walk_call(stack[[top]], own, found)
    )
    top <- top - 1
    if (is.list(parts)) {
      stack[top + seq_along(parts)] <- parts
      top <- top + length(parts)
    }
  }
}

# Returns the parts that are still to be walked.
walk_call <- function(code, own, found) {
  if (!is.name(code[[1]])) {
    name <- if (rlang::is_call(code[[1]], "::")) as.character(code[[1]][[3]])
    return(walk_by_name(name %||% "", as.list(code), own, found))
  }
  name <- as.character(code[[1]])
  if (name %in% names(scope_rules)) {
    scope_rules[[name]](code, own, found)
    return(NULL)
  }
  note_use(found, "functions", name, own)
  if (name == "[[" && length(code) == 3 && is.character(code[[3]])) {
    walk_field(code, own, found)
    return(NULL)
  }
  walk_by_name(name, as.list(code)[-1], own, found)
}

# For calls that take the name of a variable or a function as text, and those
# that look for variables among the columns of their data.
walk_by_name <- function(name, parts, own, found) {
  text <- function(parts) unlist(Filter(is.character, parts))
  computed <- function() !is.character(parts[1][[1]])
  if (name %in% c("get", "get0", "mget", "exists")) {
    note(found, "values", text(parts[1]))
    if (computed()) note(found, "any_value", name)
  } else if (name %in% takes_function) {
    note(found, "functions", text(parts))
    if (name %in% takes_function[1:2] && computed()) {
      note(found, "any_function", name)
    }
  }
  masked <- masked_names(name, parts, own, found)
  if (length(masked) == 0) {
    return(parts)
  }
  is_data <- vapply(parts, is.name, TRUE) & rlang::names2(parts) %in% "data"
  is_data[1] <- is_data[1] || name %in% c(takes_columns, "[")
  walk_arguments(parts[!is_data], c(own, masked), found)
  parts[is_data]
}

takes_function <- c(
  "do.call", "match.fun", "sapply", "vapply", "lapply", "apply", "tapply",
  "mapply", "Map", "Reduce", "Filter", "outer", "sweep", "Vectorize",
  "integrate"
)

takes_columns <- c(
  "with", "within", "subset", "transform", "filter", "mutate", "summarise",
  "summarize", "pull"
)

masked_names <- function(name, parts, own, found) {
  is_formula <- function(part) is.call(part) && identical(part[[1]], quote(`~`))
  table <- function(code) known_table(code, own, found)
  if (name %in% takes_columns) {
    names(table(parts[1][[1]]))
  } else if (name == "[" && inherits(table(parts[[1]]), "data.table")) {
    names(table(parts[[1]]))
  } else if (length(parts) > 1 && is_formula(parts[[1]])) {
    names(table(parts[["data"]] %||% parts[[2]]))
  }
}

# The value of code such as `d`, `study$d` or `as.list(c(p, d))`, if known.
known_table <- function(code, own, found) {
  if (is.name(code)) {
    name <- as.character(code)
    return(if (nzchar(name)) found$value_of(name, name %in% own))
  }
  if (rlang::is_call(code, "$")) {
    table <- known_table(code[[2]], own, found)
    return(if (is.list(table)) .subset2(table, as.character(code[[3]])))
  }
  if (rlang::is_call(code, c("as.list", "c"))) {
    parts <- lapply(unname(as.list(code)[-1]), known_table, own, found)
    rlang::rep_named(as.character(unlist(lapply(parts, names))), 0)
  }
}

walk_in_turn <- function(parts, own, found) {
  for (i in seq_along(parts)) own <- walk_code(parts[[i]], own, found)
  own
}

walk_assignment <- function(code, own, found) {
  target <- code[[2]]
  own <- walk_code(code[[3]], own, found)
  partial <- is.call(target)
  if (partial) walk_code(target, own, found)
  while (is.call(target)) {
    note(found, "functions", paste0(deparse1(target[[1]]), "<-"))
    target <- target[[2]]
  }
  name <- setdiff(as.character(target), own)
  outward <- identical(code[[1]], quote(`<<-`))
  note_bound(found, as.character(target), outward)
  if (outward) {
    note(found, "values", name)
    note(found, "replaced", name)
    return(own)
  }
  if (partial) note(found, "modified", name)
  c(own, name)
}

note_bound <- function(found, names, elsewhere = FALSE) {
  note(found, "bound", names)
  if (!elsewhere && !isTRUE(found$nested)) note(found, "assigned", names)
}

walk_if <- function(code, own, found) {
  own <- walk_code(code[[2]], own, found)
  branches <- c(as.list(code)[-(1:2)], list(NULL))[1:2]
  after <- lapply(branches, walk_code, own, found)
  leaves <- function(branch) {
    if (rlang::is_call(branch, "{")) branch <- branch[[length(branch)]]
    rlang::is_call(branch, c("return", "stop", "next", "break"))
  }
  Reduce(intersect, after[!vapply(branches, leaves, TRUE)]) %||% own
}

walk_function <- function(code, own, found) {
  inner <- c(own, names(code[[2]]))
  nested <- found$nested
  found$nested <- TRUE
  note_bound(found, names(code[[2]]))
  walk_arguments(as.list(code[[2]]), inner, found)
  walk_code(code[[3]], inner, found)
  found$nested <- nested
  own
}

walk_field <- function(code, own, found) {
  note(found, "functions", as.character(code[[1]]))
  note(found, "members", as.character(code[[3]])[1])
  if (!is.name(code[[2]])) {
    return(walk_code(code[[2]], own, found))
  }
  name <- as.character(code[[2]])
  note(found, "fields", rlang::set_names(as.character(code[[3]])[1], name))
  note(found, "tables", setdiff(name, own))
  own
}

walk_statements <- function(code, own, found) {
  walk_in_turn(as.list(code)[-1], own, found)
}

scope_rules <- list(
  `{` = walk_statements, `repeat` = walk_statements,
  # The body of a loop may never run.
  `while` = function(code, own, found) {
    walk_statements(code, own, found)
    own
  },
  `for` = function(code, own, found) {
    own <- c(walk_code(code[[3]], own, found), as.character(code[[2]]))
    note_bound(found, as.character(code[[2]]))
    walk_code(code[[4]], own, found)
    own
  },
  `<-` = walk_assignment, `=` = walk_assignment, `<<-` = walk_assignment,
  `if` = walk_if, `function` = walk_function,
  `$` = walk_field, `@` = walk_field,
  `::` = function(code, own, found) own, `:::` = function(code, own, found) own
)
