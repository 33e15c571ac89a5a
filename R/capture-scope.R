# A copy mirrors a function's chain of environments, so functions that shared a
# variable still share it, but each mirror holds only the names that are used.

# Environments that every R process has its own version of.
is_shared <- function(env) {
  identical(env, globalenv()) || identical(env, baseenv()) ||
    identical(env, emptyenv()) || isNamespace(env) ||
    startsWith(environmentName(env), "package:")
}

is_library <- function(env) is_shared(env) && !identical(env, globalenv())

# The mirror of `env`, with what `code` uses there.
capture_scope <- function(code, env, state) {
  if (is_library(env)) {
    return(env)
  }
  value_of <- function(name, is_own) {
    if (is_own) state$given[[name]] else quietly(get0(name, env))
  }
  used <- outside_names(code, value_of)
  for (kind in c("functions", "replaced", "modified", "fields", "whole")) {
    note(state, kind, used[[kind]])
  }
  if (any(c("eval", "evalq") %in% used$functions)) {
    stored <- c(lapply(used$values, value_of, FALSE), state$given)
    for (x in code_within(stored)) capture_scope(call("{", x), env, state)
  }
  if (any(used$functions %in% class_setters)) {
    note(state, "classes", used$strings)
  }
  if ("UseMethod" %in% used$functions) note(state, "generics", used$strings)
  state$homes[[rlang::obj_address(env)]] <- env
  for (name in used$values) capture_name(name, env, state, "any")
  for (name in used$functions) capture_name(name, env, state, "function")
  mirror(env, state)
}

# The calls among some values. Those that call eval() in turn would never end.
code_within <- function(values) {
  nested <- Filter(\(x) is.expression(x) || rlang::is_bare_list(x), values)
  values <- c(values, do.call(c, lapply(nested, as.list)))
  code <- Filter(\(x) is.call(x) || is.name(x), values)
  Filter(\(x) !any(c("eval", "evalq") %in% all.names(x)), code)
}

class_setters <- c("class<-", "oldClass<-", "attr<-", "structure")

# Copies the first binding of the name that has this `mode`.
capture_name <- function(name, env, state, mode) {
  while (!is_shared(env)) {
    if (binds(env, name, mode)) {
      return(capture_binding(name, env, state))
    }
    env <- parent.env(env)
  }
  if (identical(env, globalenv()) || isNamespace(env)) {
    capture_global(name, env, state, mode)
  }
}

# An argument that is missing, or whose default is an error, has no value.
binds <- function(env, name, mode) {
  exists(name, env, inherits = FALSE) && isTRUE(quietly(
    name == "..." || is.function(get(name, env)) || mode == "any"
  ))
}

capture_binding <- function(name, env, state) {
  copy <- mirror(env, state)
  if (exists(name, copy, inherits = FALSE)) {
    return()
  }
  if (name == "...") {
    assign(name, NULL, copy)
    capture_dots(env, copy, state)
  } else if (binds(env, name, "any")) {
    copy_value(name, get(name, env), copy, state)
  }
}

# The first binding stops a function that refers to itself.
copy_value <- function(name, value, copy, state) {
  assign(name, value, copy)
  # An object's hidden link to the scope that it was made in is not its data.
  scope <- if (is.environment(value) && !isS4(value) && startsWith(name, ".")) {
    state$mirrors[[rlang::obj_address(value)]]
  }
  assign(name, scope %||% capture_value(value, state), copy)
}

capture_dots <- function(env, copy, state) {
  dots <- quietly(eval(quote(list(...)), env)) %||% list()
  frame <- function(...) {
    list(...)
    environment()
  }
  made <- do.call(frame, capture_value(dots, state), quote = TRUE)
  list2env(as.list(made, all.names = TRUE), copy)
}

# Values on the search path go in the mirror of `top`, and functions in its
# parent. What base R or a namespace provides stays there.
capture_global <- function(name, top, state, mode) {
  value <- get0(name, top, mode, ifnotfound = state)
  stays <- identical(value, state) ||
    identical(value, get0(name, baseenv(), ifnotfound = state)) ||
    !identical(value, get0(name, globalenv(), mode, ifnotfound = state))
  if (stays) {
    return()
  }
  copy <- mirror(top, state)
  if (is.function(value)) copy <- parent.env(copy)
  if (!exists(name, copy, inherits = FALSE)) {
    copy_value(name, value, copy, state)
  }
}

mirror <- function(env, state) {
  key <- rlang::obj_address(env)
  if (is.null(state$mirrors[[key]])) {
    parent <- if (is_footing(env)) {
      return(footing(state))
    } else if (identical(env, globalenv())) {
      new.env(parent = footing(state))
    } else if (is_shared(env)) {
      new.env(parent = env)
    } else {
      mirror(parent.env(env), state)
    }
    state$mirrors[[key]] <- new.env(parent = parent)
  }
  state$mirrors[[key]]
}

# The global environment's mirror stands on base R's namespace, so that nothing
# defined later can mask a base function. A `.packageName` keeps code there from
# passing for base R's own, which data.table treats differently.
footing <- function(state) {
  state$footing <- state$footing %||%
    list2env(list(.packageName = ".GlobalEnv"), parent = .BaseNamespaceEnv)
}

is_footing <- function(env) {
  identical(get0(".packageName", env, inherits = FALSE), ".GlobalEnv") &&
    identical(parent.env(env), .BaseNamespaceEnv)
}
