# Formulas, and the columns of `data` that they name.

check_formula <- function(formula) {
  term <- formula[[length(formula)]]
  operators <- c("+", "-", "*", ":", "/", "|", "^", "%in%", "(")
  constant <- !vapply(as.list(formula), is.language, TRUE)
  if (length(formula) != 3 || rlang::is_call(term, operators) ||
        identical(term, quote(.)) || sum(constant) > identical(term, 1)) {
    abort(c(
      "The formula must be {.code outcome ~ group} or {.code outcome ~ 1}, not
       {.code {deparse1(formula)}}.",
      i = if (any(constant)) {
        "Write the columns' names without quotes."
      } else {
        "To group by several columns, use {.code interaction(a, b)}."
      }
    ))
  }
}

# Evaluates one side of a formula.
formula_column <- function(term, data, env) {
  # Arithmetic would turn a code for missing values into a number.
  value <- function() {
    if (is.environment(data)) env <- data
    eval(term, if (is.call(term)) plain_inputs(term, data, env) else data, env)
  }
  column <- rlang::try_fetch(value(), error = function(error) {
    absent <- setdiff(all.vars(term), names(data))
    absent <- absent[!vapply(absent, exists, TRUE, envir = env)]
    if (length(absent) > 0) abort_absent_column(absent[1], data)
    abort(
      "Can't evaluate {.code {deparse1(term)}} in the formula.", parent = error
    )
  })
  # R has functions called `class`, `time` and `weights`.
  if (is.function(column) && is.name(term)) {
    abort_absent_column(as.character(term), data)
  }
  column
}

# The variables that a term reads, and the columns that it names within them.
plain_inputs <- function(term, data, env) {
  names <- all.vars(term)
  plain <- function(x) {
    if (!is.data.frame(x)) {
      return(plain_column(x))
    }
    named <- which(names(x) %in% names)
    set_parts(x, named, lapply(unclass(x)[named], plain_column))
  }
  inputs <- as.list(data)
  for (name in outside_names(term)$values) {
    value <- if (name %in% names(inputs)) inputs[[name]] else get0(name, env)
    if (is.object(value)) inputs[[name]] <- plain(value)
  }
  inputs
}

abort_absent_column <- function(name, data) {
  if (is.null(data)) {
    abort(c(
      "There is no variable {.code {name}}.",
      i = "If it is a column, give its data frame as {.arg data}."
    ))
  }
  columns <- names(data)
  # read.csv() turns the separators in a header into dots.
  if (length(columns) == 1 && grepl("[.;|\t]", columns, useBytes = TRUE) &&
        grepl(name, columns, fixed = TRUE, useBytes = TRUE)) {
    abort(c(
      "{.arg data} has no column {.code {name}}, only {.val {columns}}.",
      i = "If that is several columns in one, read the file with its separator,
           such as {.code sep = \";\"} or {.code sep = \"\\t\"}."
    ))
  }
  # It calls a column with a blank header X.
  if ("X" %in% columns[-1] && !tolower(name) %in% tolower(columns)) {
    abort(c(
      "{.arg data} has no column {.code {name}}, only
       {.val {shorten(columns, 20)}}.",
      i = "If lines stand above the file's header, read it with {.arg skip}."
    ))
  }
  abort_unknown("`data` column", name, columns)
}

# Evaluates a sampler's argument `x`, which the user wrote as `expr`, perhaps
# taking the columns of `data` to be in reach. `term` ends the right formula.
check_not_column <- function(x, expr, data, term) {
  if (missing(x)) {
    return(invisible())
  }
  withCallingHandlers(x, simpleError = function(error) {
    column <- intersect(all.vars(expr), colnames(data))[1]
    if (!is.na(column)) {
      abort(c(
        "{.code {column}} is a column of {.arg data}, which only a formula can
         name.",
        i = "Write {.code {deparse1(expr, backtick = TRUE)} ~ {term}}, or give
             vectors without {.arg data}."
      ))
    }
  })
}
