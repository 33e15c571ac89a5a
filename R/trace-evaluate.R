# The interpreter: variables, promises and calls, by R's rules. Its frames are
# environments that R's own evaluator never sees.

trace_expr <- function(expr, env) {
  if (is.symbol(expr)) {
    read_variable(expr, env)
  } else if (is.call(expr)) {
    trace_call(expr, env)
  } else {
    expr
  }
}

new_frame <- function(parent, blamed = attr(parent, "blamed")) {
  structure(new.env(parent = parent), traced = TRUE, blamed = blamed)
}

# Notes the code that a refusal would show: inside a package's function, the
# user's call to it.
blame <- function(code, env) tape$call <- attr(env, "blamed") %||% code

is_frame <- function(env) !is.null(attr(env, "traced"))

# The nearest environment that binds `name`, or NULL.
home_of <- function(name, env) {
  while (!identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      return(env)
    }
    env <- parent.env(env)
  }
}

read_binding <- function(name, env) {
  if (bindingIsActive(name, env)) refuse("an active binding")
  if (is_frame(env)) env[[name]] else by_r(get(name, env))
}

read_variable <- function(symbol, env) {
  name <- as.character(symbol)
  home <- home_of(name, env)
  if (is.null(home)) {
    blame(symbol, env)
    refuse("a variable that is not defined")
  }
  value_of(read_binding(name, home))
}

value_of <- function(binding) {
  if (inherits(binding, "ergodic_promise")) {
    force_promise(binding)
  } else if (inherits(binding, "ergodic_store")) {
    view_store(binding)
  } else {
    settle(binding)
  }
}

find_function <- function(name, env) {
  while (is_frame(env)) {
    binding <- env[[name]]
    if (inherits(binding, "ergodic_store")) {
      binding$called <- TRUE
      binding <- binding$before[[1]]
    }
    value <- if (!is.null(binding)) value_of(binding)
    if (is.function(value)) {
      return(value)
    }
    if (may_be_function(value)) refuse("a function that is not always the same")
    env <- parent.env(env)
  }
  get0(name, env, mode = "function") %||%
    refuse("a function that is not defined")
}

may_be_function <- function(x) {
  if (is_either(x)) {
    may_be_function(x$yes) || may_be_function(x$no)
  } else if (is_varying(x)) {
    is.list(x$values) && any(vapply(x$values, is.function, NA))
  } else {
    is.function(x) || isTRUE(attr(x, "callable"))
  }
}

# As match.fun() does.
as_function <- function(x) {
  if (rlang::is_string(x)) x <- find_function(x, tape$caller)
  if (!is.function(x)) refuse("a function that is not always the same")
  x
}

new_promise <- function(expr, env, default = FALSE) {
  promise <- list(expr = expr, env = env, default = default, born = tape$clock)
  `class<-`(list2env(promise, parent = emptyenv()), "ergodic_promise")
}

as_promises <- function(values) {
  lapply(lapply(values, as_literal), new_promise, baseenv())
}

is_empty_argument <- function(x) is.environment(x) && rlang::is_missing(x$expr)

# A value holds only on the path that forced it, and another forces it again.
force_promise <- function(promise) {
  if (is_empty_argument(promise)) refuse("an argument that is missing")
  if (!is.language(promise$expr)) {
    return(settle(promise$expr))
  }
  if (!any(promise$path == tape$path$lineage)) {
    check_same_inputs(promise)
    value <- trace_expr(promise$expr, promise$env)
    if (promise$born < (tape$batch$id %||% 0) && has_lanes(value)) {
      refuse("an argument that is first used inside a loop")
    }
    promise$value <- value
    promise$path <- tape$path$lineage[1]
  }
  settle(promise$value)
}

check_same_inputs <- function(promise) {
  if (!is_frame(promise$env)) {
    return()
  }
  inputs <- mget(all.vars(promise$expr), promise$env, ifnotfound = list(NULL))
  if (!is.null(promise$path) && !identical(inputs, promise$inputs)) {
    refuse("an argument whose value depends on when it is first used")
  }
  promise$inputs <- inputs
}

trace_call <- function(call, env) {
  spend("calls")
  head <- call[[1]]
  written <- !is.function(head)
  if (written) blame(call, env)
  name <- if (is.symbol(head) || is.character(head)) as.character(head)
  fn <- if (is.null(name)) trace_expr(head, env) else find_function(name, env)
  if (!is.function(fn)) refuse("a function that is not always the same")
  if (is.call(head)) blame(call, env)
  rule <- rule_for(fn, name)
  if (is.null(rule)) {
    return(trace_closure(fn, promise_arguments(call, env), env))
  }
  if (!is.null(rule$syntax)) {
    return(rule$syntax(call, env))
  }
  args <- trace_arguments(call, env, rule$name)
  if (written) blame(call, env)
  tape$caller <- env
  blamed <- tape$call
  value <- run_rule(rule, args)
  if (rule$logarithm) note_cells("logarithm")
  if (!is.null(rule$distribution)) note_distribution(rule, args, value, blamed)
  value
}

# Calls a function on values, which stand for themselves in a call.
call_function <- function(fn, args, env = tape$caller) {
  trace_call(as.call(c(list(fn), lapply(args, as_literal))), env)
}

# Code that is data, such as a formula, must not be evaluated again.
as_literal <- function(x) if (is.language(x)) as.call(list(quote, x)) else x

dots_in <- function(env) {
  home <- home_of("...", env) %||% refuse("dots that are not defined")
  if (is_frame(home)) {
    return(home[["..."]])
  }
  values <- by_r(eval(quote(list(...)), home))
  as_promises(values)
}

promise_arguments <- function(call, env) {
  exprs <- as.list(call)[-1]
  promises <- lapply(exprs, new_promise, env)
  for (at in rev(which(vapply(exprs, identical, NA, quote(...))))) {
    promises <- append(promises[-at], dots_in(env), at - 1)
  }
  promises
}

trace_arguments <- function(call, env, name) {
  exprs <- as.list(call)[-1]
  labelled <- any(name == c("cbind", "rbind", "data.frame"))
  if (!labelled && !has_dots_or_gaps(exprs)) {
    for (i in seq_along(exprs)) exprs[i] <- list(trace_expr(exprs[[i]], env))
    return(exprs)
  }
  promises <- promise_arguments(call, env)
  if (name %in% c("[", "[<-")) promises <- fill_empty_indices(promises)
  args <- lapply(promises, force_promise)
  if (labelled) label_columns(args, promises, name) else args
}

has_dots_or_gaps <- function(exprs) {
  for (i in seq_along(exprs)) {
    if (is.symbol(exprs[[i]]) && any(as.character(exprs[i]) == c("", "..."))) {
      return(TRUE)
    }
  }
  FALSE
}

# An empty index means all, as TRUE does, except that x[] keeps its shape.
fill_empty_indices <- function(promises) {
  empty <- vapply(promises, is_empty_argument, NA)
  promises[empty] <- list(new_promise(TRUE, NULL))
  indices <- sum(!rlang::names2(promises) %in% c("value", "drop")) - 1
  if (indices == 1 && is.null(promises$value)) promises[!empty] else promises
}

# These functions name columns after the expressions that gave them.
label_columns <- function(args, promises, name) {
  labels <- rlang::names2(args)
  for (i in which(labels == "")) {
    expr <- promises[[i]]$expr
    named <- is.symbol(expr) || (name == "data.frame" && is.call(expr))
    if (named && is_column(args[[i]])) labels[i] <- deparse1(expr)
  }
  if (any(labels != "")) names(args) <- labels
  args
}

is_column <- function(x) {
  if (is_varying(x)) x <- x$values[[1]]
  !is_listed(x) && !is_matrix(x)
}

# Matches by R's own rules. What falls into dots is in the item "...".
match_arguments <- function(fn, args) {
  formal <- names(formals(fn))
  if (is.null(names(args)) && length(args) < match("...", c(formal, "..."))) {
    return(`names<-`(args, formal[seq_along(args)]))
  }
  positions <- as.list(`names<-`(seq_along(args), names(args)))
  call <- as.call(c(quote(f), positions))
  matched <- as.list(by_r(match.call(fn, call, expand.dots = FALSE)))[-1]
  Map(function(at, name) {
    if (name == "...") lapply(at, function(i) args[[i]]) else args[[at]]
  }, matched, rlang::names2(matched))
}

trace_closure <- function(fn, promises, caller = tape$caller) {
  if (is.primitive(fn) || isS4(fn)) refuse("a function that has no translation")
  if (is_vectorized(fn)) {
    args <- lapply(promises, force_promise)
    tape$caller <- caller
    return(trace_vectorized(fn, args))
  }
  count_recursion(fn, caller)
  note_methods(environment(fn))
  env <- new_frame(environment(fn))
  if (is_packaged(fn) && !identical(environment(fn), tape$home)) {
    attr(env, "blamed") <- tape$call
  }
  given <- match_arguments(fn, promises)
  given <- given[!vapply(given, is_empty_argument, NA)]
  defaults <- formals(fn)
  for (name in setdiff(names(defaults), names(given))) {
    env[[name]] <- if (name != "...") new_promise(defaults[[name]], env, TRUE)
  }
  list2env(given, env)
  trace_body(body(fn), env, list(fn = fn, promises = promises, caller = caller))
}

# If a function calls itself in both arms of a branch, R runs one call where the
# trace doubles with each level.
count_recursion <- function(fn, caller) {
  context <- tape$context
  if (identical(caller, context$env) && identical(fn, context$fn)) {
    lineage <- tape$path$lineage
    if (!all(context$exit$recursed %in% lineage)) spend("recursions")
    context$exit$recursed <- lineage[1]
  }
}

# Runs code from which return() leaves.
trace_body <- function(body, env, call = NULL) {
  outer <- tape$context
  check_budget("depth", outer$depth + 1)
  block <- open_block()
  tape$context <- c(call, list(
    env = env, exit = block, catch = outer$catch, depth = outer$depth + 1
  ))
  until_halt(leave(block, trace_expr(body, env)))
  tape$context <- outer
  close_block(block)
}

is_packaged <- function(fn) is.primitive(fn) || isNamespace(environment(fn))
