# The step's function, made to stop if it reads from outside what it should have
# taken as an argument. A leftover in the workspace would pass for the variable.
watch_globals <- function(step, variables, data) {
  homes <- c(environment(step$f), globalenv())
  own_names <- c(variables, names(data))
  watched <- function(f, is_step = FALSE) {
    outside <- environment(f)
    environment(f) <- guard <- new.env(parent = outside)
    code <- as.expression(c(formals(f), body(f)))
    values <- all.vars(code)
    lapply(unique(all.names(code)), function(name) {
      home <- binding_home(name, outside)
      taken <- name %in% own_names
      found <- peek(name, home, taken || !name %in% values)
      # A helper may well mean R's own `pi` or `T`.
      reads <- is_step || !identical(home, baseenv()) && !isNamespace(home)
      if (is_helper(found, homes)) {
        delayedAssign(name, watched(found), assign.env = guard)
      } else if (taken && reads && is_stale(found, data[[name]])) {
        makeActiveBinding(name, \(value) abort_not_taken(step, name), guard)
      }
    })
    f
  }
  watched(step$f, is_step = TRUE)
}

binding_home <- function(name, env) {
  while (!identical(env, emptyenv()) && !exists(name, env, inherits = FALSE)) {
    env <- parent.env(env)
  }
  env
}

# The value of a name, or NULL for a promise that is not to be forced.
peek <- function(name, home, force) {
  bound <- !identical(home, emptyenv()) && !startsWith(name, "..")
  if (bound && (force || !rlang::env_binding_are_lazy(home, name))) {
    quietly(get(name, home))
  }
}

is_stale <- function(found, given) {
  same <- identical(found, given) ||
    is.numeric(given) && isTRUE(all.equal(found, given, tolerance = 0))
  !is.function(found) && (is.null(given) || !same)
}

# A function made elsewhere may have a variable of its own by any name.
is_helper <- function(f, homes) {
  rlang::is_closure(f) && !is.object(f) &&
    any(vapply(homes, identical, TRUE, environment(f)))
}

abort_not_taken <- function(step, name) {
  abort(c(
    "{step_title(step)} uses {.code {name}}, but does not take it.",
    i = "Add {.arg {name}} to the function's arguments, and pass it to any
         helper that uses it."
  ))
}
