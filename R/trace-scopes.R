# Special forms that make a scope or look into one.

frame_of <- function(data, env) {
  if (is_varying(data) && is.list(data$values[[1]])) {
    labels <- known(run_named("names", data))
    data <- bundle(lapply(stats::setNames(nm = labels), function(label) {
      run_named("[[", data, label)
    }))
  }
  if (!is_listed(data)) refuse("data that are not a list")
  check_methods("with", list(data))
  items <- items_of(data)
  check_not_vague(list(names = names(items)))
  labels <- rlang::names2(items)
  list2env(unclass(items)[labels != "" & !duplicated(labels)], new_frame(env))
}

trace_with <- function(call, env) {
  call <- by_r(match.call(with, call))
  trace_body(call$expr, frame_of(trace_expr(call$data, env), env))
}

trace_subset <- function(call, env) {
  call <- by_r(match.call(subset.data.frame, call))
  x <- trace_expr(call$x, env)
  if (length(call) != 3 || is.null(call$subset) || is_varying(x)) {
    refuse("an argument that has no translation")
  }
  keep <- trace_body(call$subset, if (is_listed(x)) frame_of(x, env) else env)
  if (!is_concrete(x) || !is_data(keep)) refuse("a subset by the parameters")
  fold("subset", function(keep_) do.call(subset, list(x, keep_)), list(keep))
}

trace_missing <- function(call, env) {
  binding <- env[[as.character(call[[2]])]]
  if (inherits(binding, "ergodic_store") || !is_concrete(binding)) {
    refuse("missing() after an assignment")
  }
  if (!inherits(binding, "ergodic_promise")) {
    return(length(binding) == 0 && identical(call[[2]], quote(...)))
  }
  passed_on <- is.symbol(binding$expr) && is_frame(binding$env)
  binding$default || rlang::is_missing(binding$expr) ||
    (passed_on && trace_missing(list(NULL, binding$expr), binding$env))
}

trace_match_arg <- function(call, env) {
  check_own_frame(env)
  call <- by_r(match.call(match.arg, call))
  call$choices <- call$choices %||%
    formals(tape$context$fn)[[as.character(call$arg)]]
  args <- lapply(lapply(as.list(call)[-1], trace_expr, env), known)
  by_r(do.call(match.arg, args))
}

# A formula over known values, for model.matrix().
trace_formula <- function(call, env) {
  scope <- list2env(formula_functions(call, env), parent = baseenv())
  for (name in all.vars(call)) {
    if (!is.null(home_of(name, env))) {
      scope[[name]] <- known(read_variable(as.name(name), env))
    }
  }
  eval(call, scope)
}

trace_library <- function(call, env) {
  if (length(call) != 2 || !paste0("package:", call[[2]]) %in% search()) {
    refuse("a package that is not attached yet")
  }
  TRUE
}

# Dispatches as R would, to a method that is then interpreted or has a rule.
trace_use_method <- function(call, env) {
  check_own_frame(env)
  context <- tape$context
  generic <- known(trace_expr(call[[2]], env))
  first <- names(formals(context$fn))[1]
  x <- if (length(call) == 2 && first != "...") value_of(env[[first]])
  if (is.null(x)) refuse("an S3 method that it can't follow")
  if (!is_concrete(x)) x <- stand_in(x)
  registered <- topenv(environment(context$fn))[[".__S3MethodsTable__."]]
  for (name in paste0(generic, ".", c(.class2(x), "default"))) {
    home <- home_of(name, context$caller) %||% registered
    if (exists(name, home %||% emptyenv(), inherits = FALSE)) {
      method <- find_function(name, home)
      value <- trace_closure(method, context$promises, context$caller)
      leave(context$exit, value)
      halt()
    }
  }
  refuse("an S3 method that it can't follow")
}
