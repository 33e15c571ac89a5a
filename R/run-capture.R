# Copies users' functions together with the variables that they read, so that
# they give the same answers later, or in another process, whatever becomes of
# the originals.
#
# The copy mirrors a function's chain of environments, so functions that shared
# a variable still share it, but each mirror holds only the names that are used.
capture_globals <- function(x) {
  tryCatch(capture(x, new.env()), error = function(error) {
    abort(
      "Can't copy the variables that your functions read.",
      class = "ergodic_capture", parent = error
    )
  })
}

capture <- function(x, mirrors) {
  if (isS4(x) || !is.recursive(x)) {
    return(x)
  }
  if (is.environment(x)) {
    return(if (is_shared(x)) x else capture_environment(x, mirrors))
  }
  if (!is.list(x) && !is.null(environment(x))) {
    return(capture_closure(x, mirrors))
  }
  if (typeof(x) == "list") capture_list(x, mirrors) else x
}

capture_list <- function(x, mirrors) {
  parts <- unclass(x)
  nested <- which(vapply(parts, is.recursive, TRUE))
  for (i in nested) parts[[i]] <- capture(parts[[i]], mirrors)
  if (length(nested) == 0) x else `oldClass<-`(parts, oldClass(x))
}

# Environments that every R process has its own version of.
is_shared <- function(env) {
  identical(env, globalenv()) || identical(env, baseenv()) ||
    identical(env, emptyenv()) || isNamespace(env) ||
    startsWith(environmentName(env), "package:")
}

capture_environment <- function(env, mirrors) {
  for (name in ls(env, all.names = TRUE)) capture_binding(name, env, mirrors)
  copy <- mirror(env, mirrors)
  attributes(copy) <- attributes(env)
  copy
}

# A function or a formula.
capture_closure <- function(f, mirrors) {
  env <- environment(f)
  if (is_shared(env) && !identical(env, globalenv())) {
    return(f)
  }
  used <- if (is.function(f)) used_names(f) else list(free = all.names(f))
  for (name in unique(used$free)) capture_name(name, env, mirrors)
  for (name in c(used$own, method_names(used$free, env))) {
    capture_name(name, env, mirrors, "function")
  }
  environment(f) <- mirror(env, mirrors)
  f
}

# The names in a function. Its `own` are arguments, or are assigned before they
# are read, so they can refer to nothing outside but a function that it calls.
used_names <- function(f) {
  own <- names(formals(f))
  every <- unlist(lapply(formals(f), all.names), use.names = FALSE)
  body <- body(f)
  for (line in if (rlang::is_call(body, "{")) as.list(body) else list(body)) {
    if (rlang::is_call(line, c("<-", "=")) && is.name(line[[2]])) {
      every <- c(every, all.names(line[[3]]))
      own <- c(own, setdiff(as.character(line[[2]]), every))
    } else {
      every <- c(every, all.names(line))
    }
  }
  if (any(every %in% by_name_functions)) {
    text <- deparse1(body)
    strings <- regmatches(text, gregexpr("\"[[:alnum:]._]+\"", text))[[1]]
    every <- c(every, gsub("\"", "", strings))
  }
  list(free = setdiff(every, own), own = intersect(own, every))
}

by_name_functions <- c(
  "get", "get0", "mget", "exists", "do.call", "match.fun", "UseMethod",
  "sapply", "vapply", "lapply", "apply", "mapply", "Map", "Reduce", "outer"
)

# The user's own S3 methods for any of the `generics`.
method_names <- function(generics, env) {
  names <- names(globalenv())
  while (!is_shared(env)) {
    if (!exists(".packageName", env, inherits = FALSE)) {
      names <- c(names, ls(env, sorted = FALSE))
    }
    env <- parent.env(env)
  }
  prefixes <- paste0(c(generics, "Ops", "Math", "Summary"), ".")
  names <- names[grepl(".", names, fixed = TRUE)]
  unlist(lapply(prefixes, function(prefix) names[startsWith(names, prefix)]))
}

# R passes over other values when it looks for a function, so this copies the
# first binding of the name and also the first that is a function.
capture_name <- function(name, env, mirrors, mode = "any") {
  while (!is_shared(env)) {
    if (binds(env, name, mode)) {
      if (is.function(capture_binding(name, env, mirrors))) {
        return()
      }
      mode <- "function"
    }
    env <- parent.env(env)
  }
  if (identical(env, globalenv()) || isNamespace(env)) {
    capture_global(name, env, mirrors, unique(c(mode, "function")))
  }
}

# An argument that is missing, or whose default is an error, has no value.
binds <- function(env, name, mode) {
  exists(name, env, inherits = FALSE) && tryCatch(error = function(e) FALSE, {
    name == "..." || is.function(get(name, env)) || mode == "any"
  })
}

# Returns the original value.
capture_binding <- function(name, env, mirrors) {
  copy <- mirror(env, mirrors)
  fresh <- !exists(name, copy, inherits = FALSE)
  value <- if (name != "..." && binds(env, name, "any")) list(get(name, env))
  if (fresh && name == "...") {
    assign(name, NULL, copy)
    capture_dots(env, copy, mirrors)
  } else if (fresh && !is.null(value)) {
    copy_value(name, value[[1]], copy, mirrors)
  }
  value[[1]]
}

# The first binding stops a function that refers to itself.
copy_value <- function(name, value, copy, mirrors) {
  assign(name, value, copy)
  assign(name, capture(value, mirrors), copy)
}

capture_dots <- function(env, copy, mirrors) {
  dots <- tryCatch(eval(quote(list(...)), env), error = function(e) list())
  frame <- function(...) {
    list(...)
    environment()
  }
  made <- do.call(frame, capture(dots, mirrors), quote = TRUE)
  list2env(as.list(made, all.names = TRUE), copy)
}

# Values on the search path go in the mirror of `top`, and functions in its
# parent. What base R or a namespace provides stays there.
capture_global <- function(name, top, mirrors, modes) {
  for (mode in modes) {
    value <- get0(name, top, mode)
    copy <- mirror(top, mirrors)
    if (is.function(value)) copy <- parent.env(copy)
    fresh <- exists(name, top, mode = mode) &&
      !exists(name, copy, inherits = FALSE) &&
      !identical(value, get0(name, baseenv(), ifnotfound = copy)) &&
      identical(value, get0(name, globalenv(), mode, ifnotfound = copy))
    if (fresh) copy_value(name, value, copy, mirrors)
  }
}

# The global environment's mirror stands on base R's namespace, so that nothing
# defined later can mask a base function.
mirror <- function(env, mirrors) {
  key <- rlang::obj_address(env)
  if (is.null(mirrors[[key]])) {
    parent <- if (identical(env, globalenv())) {
      new.env(parent = .BaseNamespaceEnv)
    } else if (is_shared(env)) {
      new.env(parent = env)
    } else {
      mirror(parent.env(env), mirrors)
    }
    mirrors[[key]] <- new.env(parent = parent)
  }
  mirrors[[key]]
}
