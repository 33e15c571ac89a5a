# The value of an expression at each of `count` draws; see new_drawn().
#
# It means what it would for one draw at a time. fit-vectorise.R gets the same
# answer from whole columns, where it knows every function in the expression.
evaluate_draws <- function(quosure, scope, count, vectorise = TRUE) {
  check_nesting(rlang::quo_get_expr(quosure))
  context <- new_context(quosure, scope, count)
  expr <- resolve_names(rlang::quo_get_expr(quosure), context)
  value <- if (vectorise) try_vectorise(expr, context)
  if (is_drawn(value)) {
    return(value)
  }
  evaluate_each(expr, context, rlang::as_label(quosure))
}

deepest_expression <- 100

check_nesting <- function(expr) {
  level <- list(expr)
  for (depth in 0:deepest_expression) {
    level <- unlist(lapply(Filter(is.call, level), as.list), recursive = FALSE)
    if (is.null(level)) {
      return()
    }
  }
  # abort() would overflow the stack as it recorded the user's call.
  stop(errorCondition(class = "ergodic_error", paste(
    "The expression nests more than", deepest_expression, "calls. Use a",
    "function of a whole vector, such as `sum(theta)`."
  )))
}

# `values` binds each variable, and reads it only if it is used. `local` are
# the names that the expression itself binds.
new_context <- function(quosure, scope, count) {
  env <- quosure_env(quosure)
  values <- new.env(parent = env)
  Map(names(scope), scope, f = function(name, entry) {
    bind_once(name, function() read_drawn(entry), values)
  })
  list(
    scope = scope, count = count, env = env, values = values,
    odd_names = any(make.names(names(scope)) != names(scope)),
    local = outside_names(rlang::quo_get_expr(quosure))$bound
  )
}

# A constant comes with no environment.
quosure_env <- function(quosure) {
  env <- rlang::quo_get_env(quosure)
  if (identical(env, emptyenv())) baseenv() else env
}

# Rewrites `a$theta` as one name, and each index of a variable as its labels.
resolve_names <- function(expr, context) {
  if (is.name(expr)) {
    return(resolve_symbol(expr, context))
  }
  if (!is.call(expr) || rlang::is_call(expr, c("quote", "::", ":::"))) {
    return(expr)
  }
  if (is_printed_name(expr, context)) {
    return(as.name(deparse1(expr)))
  }
  if (names_fit_variable(expr, context)) {
    return(fit_variable_symbol(expr, context))
  }
  resolve_parts(expr, context)
}

# A variable such as `age:lwt` or `(Intercept)` may be typed as it is printed.
# Where R parses that differently, as in `-age:lwt`, it must not be a sequence.
is_printed_name <- function(expr, context) {
  if (!context$odd_names) {
    return(FALSE)
  }
  variables <- names(context$scope)
  printed <- deparse1(expr) %in% variables
  if (!printed && rlang::is_call(expr, ":")) {
    terms <- sub("^.*[$]", "", grep(":", variables, fixed = TRUE, value = TRUE))
    parts <- unlist(strsplit(terms, ":", fixed = TRUE))
    mentions <- function(side) any(all.vars(side) %in% parts)
    if (mentions(expr[[2]]) && mentions(expr[[3]])) {
      abort(c(
        "R reads {.code {deparse1(expr)}} as a sequence.",
        i = "Put a variable's name in backticks, as in `{terms[1]}`."
      ))
    }
  }
  printed
}

resolve_parts <- function(expr, context) {
  # R reads `x<-1` as an assignment, which is meant only where statements stand.
  if (rlang::is_call(expr, c("{", "function"))) context$statements <- TRUE
  if (rlang::is_call(expr, "<-") && is.null(context$statements)) {
    abort(c(
      "{.code {deparse1(expr)}} is an assignment, not a comparison.",
      i = "To compare with a negative number, write {.code < -} with a space.
           To assign, put the statements in braces."
    ))
  }
  if (rlang::is_call(expr, "function")) {
    context$scope[names(expr[[2]])] <- NULL
    expr[2] <- list(as.pairlist(lapply(expr[[2]], resolve_names, context)))
  }
  if (indexes_variable(expr, context)) expr <- quote_labels(expr, context)
  parts <- if (rlang::is_call(expr, c("$", "@"))) 2 else seq_along(expr)
  for (i in parts) expr[i] <- list(resolve_names(expr[[i]], context))
  if (indexes_variable(expr, context)) resolve_index(expr, context) else expr
}

# A name in backticks, such as `theta[a]`, is that element.
resolve_symbol <- function(symbol, context) {
  name <- as.character(symbol)
  entry <- if (!name %in% names(context$scope)) context$scope[base_names(name)]
  entry <- entry[[1]]
  if (is.null(entry)) {
    return(symbol)
  }
  position <- match(name, block_names(base_names(name), entry$labels))
  if (!is.na(position)) {
    labels <- Map(`[`, entry$labels, arrayInd(position, lengths(entry$labels)))
    columns <- entry$read(labels)
    context$values[[name]] <- new_drawn(columns[[1]][1], columns)
  }
  symbol
}

is_name_in <- function(expr, names) {
  is.name(expr) && as.character(expr) %in% names
}

names_fit_variable <- function(expr, context) {
  fits <- setdiff(attr(context$scope, "fits"), context$local)
  rlang::is_call(expr, c("$", "[["), n = 2) && is_name_in(expr[[2]], fits)
}

fit_variable_symbol <- function(expr, context) {
  variable <- expr[[3]]
  if (rlang::is_call(expr, "[[")) variable <- eval(variable, context$env)
  name <- paste0(as.character(expr[[2]]), "$", as.character(variable)[1])
  if (!base_names(name) %in% names(context$scope)) {
    abort_unknown("variable", name, names(context$scope))
  }
  resolve_symbol(as.name(name), context)
}

# Likewise a label, as in `b[age:lwt]`. One such as `1:2` stays as R reads it.
quote_labels <- function(expr, context) {
  labels <- unlist(context$scope[[as.character(expr[[2]])]]$labels)
  for (i in which(vapply(as.list(expr), is.call, TRUE))) {
    text <- deparse1(expr[[i]])
    if (text %in% labels && length(all.vars(expr[[i]])) > 0) expr[[i]] <- text
  }
  expr
}

indexes_variable <- function(expr, context) {
  rlang::is_call(expr, c("[", "[[")) && length(expr) > 2 &&
    is_name_in(expr[[2]], names(context$scope))
}

# Indices that are the same at every draw read only the elements that they pick,
# so the others need not have been kept.
resolve_index <- function(expr, context) {
  name <- as.character(expr[[2]])
  entry <- context$scope[[name]]
  at <- which(!rlang::names2(expr) %in% c("drop", "exact"))[-(1:2)]
  if (length(at) != length(entry$labels)) {
    return(expr)
  }
  picked <- entry$labels
  for (i in which(!vapply(as.list(expr)[at], rlang::is_missing, TRUE))) {
    index <- bare_label(expr[[at[i]]], picked[[i]], context)
    read <- index_reader(index, picked[[i]], name, context)
    fixed <- fixed_index(index, read, isTRUE(entry$open), context)
    expr[[at[i]]] <- fixed %||% as.call(list(read, index))
    picked[i] <- list(unique(fixed))
  }
  if (all(lengths(picked) > 0) && !name %in% context$local) {
    part <- paste0(name, "#", length(context$values))
    bind_once(part, function() read_drawn(entry, picked), context$values)
    expr[[2]] <- as.name(part)
  }
  expr
}

# NULL where the index may change from draw to draw, or is in error.
fixed_index <- function(index, read, open, context) {
  if (any(all.names(index) %in% context$local)) {
    return(NULL)
  }
  value <- try_vectorise(index, context)
  if (!is.null(value) && !is_drawn(value)) {
    tryCatch(read(value, open), error = function(error) NULL)
  }
}

# R itself evaluates the expression, with each variable bound to one draw.
evaluate_each <- function(expr, context, label) {
  draw <- 0L
  mask <- new.env(parent = context$env)
  lapply(names(context$values), function(name) {
    delayedAssign("drawn", context$values[[name]])
    delayedAssign("first", drawn$first)
    delayedAssign("rows", do.call(rbind, drawn$columns))
    makeActiveBinding(name, function() `[<-`(first, rows[, draw]), mask)
  })
  at_draw <- as.function(list(call("(", expr)), mask)
  values <- vector("list", context$count)
  tryCatch(
    warn_once(for (draw in seq_along(values)) {
      values[draw] <- list(at_draw())
      if (draw == 1L) check_memory(context$count, 4 * length(values[[1]]))
    }),
    error = function(error) {
      if (inherits(error, "ergodic_error")) rlang::cnd_signal(error)
      check_known_names(expr, context, error)
      abort("Can't evaluate {.code {label}} at draw {draw}.", parent = error)
    }
  )
  gather_draws(values, label)
}

# Lets through the first of each of a few different warnings.
warn_once <- function(code) {
  seen <- character()
  withCallingHandlers(code, warning = function(warning) {
    text <- conditionMessage(warning)
    if (text %in% seen || length(seen) >= 5) tryInvokeRestart("muffleWarning")
    seen <<- c(seen, text)
  })
}

check_known_names <- function(expr, context, error) {
  for (name in setdiff(all.vars(expr), context$local)) {
    blamed <- grepl(name, conditionMessage(error), fixed = TRUE)
    if (blamed && !exists(name, context$values)) {
      abort_unknown("variable", name, names(context$scope))
    }
  }
}

gather_draws <- function(values, label) {
  first <- values[[1]]
  sizes <- range(lengths(values))
  if (sizes[1] != sizes[2]) {
    abort(
      "{.code {label}} must have one length, not from {sizes[1]} to {sizes[2]}."
    )
  }
  flat <- unlist(values, recursive = FALSE, use.names = FALSE)
  if (!is.atomic(first) || !is.atomic(flat) || length(flat) == 0) {
    abort("{.code {label}} must give numbers, not {describe_value(first)}.")
  }
  if (is.object(first)) flat <- if (is.numeric(first)) flat else format(flat)
  # The names of sort(theta) change from draw to draw, so they label nothing.
  if (sizes[1] > 1 && length(unique(lapply(values, attributes))) > 1) {
    first <- unname(first)
  }
  rows <- matrix(flat, sizes[1])
  new_drawn(first, lapply(seq_len(sizes[1]), function(i) rows[i, ]))
}
