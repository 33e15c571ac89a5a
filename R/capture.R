# A copy of a value that stands alone: nothing outside can change it, and it
# holds no script text and no more of an environment than its code reads. So it
# gives the same answers later, or in another process.
#
# The copy mirrors a function's chain of environments, so functions that shared
# a variable still share it, but each mirror holds only the names that are used.
capture_globals <- function(x, state = new_capture()) {
  tryCatch(error = abort_capture, {
    copy <- capture_value(x, state)
    capture_methods(state)
    copy
  })
}

abort_capture <- function(error = NULL) {
  pass_time_limit(error)
  abort(
    "Can't copy the variables that your functions read.",
    class = "ergodic_capture", parent = error
  )
}

# What a capture has met so far. `given` holds the values that functions will
# get as arguments of those names.
new_capture <- function(given = list()) {
  list2env(parent = emptyenv(), list(given = given, mirrors = new.env()))
}

# data.table edits vectors in place, so not even those can be shared.
capture_value <- function(x, state) capture(rlang::duplicate(x), state)

capture <- function(x, state) {
  if (is.object(x)) note(state, "classes", class(x))
  x <- switch(typeof(x),
    symbol = return(x),
    environment = return(capture_environment(x, state)),
    closure = return(capture_closure(x, state)),
    list = capture_list(x, state),
    language = ,
    expression = capture_code(x, state),
    x
  )
  if (is.null(attributes(x))) x else capture_attributes(x, state)
}

capture_list <- function(x, state) {
  parts <- unclass(x)
  plain <- function(part) is.atomic(part) && is.vector(part)
  for (i in which(!vapply(parts, plain, TRUE))) {
    parts[i] <- list(capture(parts[[i]], state))
  }
  `oldClass<-`(parts, oldClass(x))
}

capture_attributes <- function(x, state) {
  for (name in setdiff(names(attributes(x)), c("names", "dim", "dimnames"))) {
    value <- attr(x, name, exact = TRUE)
    # A table's pointer leads back to the original.
    outward <- typeof(value) == "externalptr" && is.data.frame(x)
    if (name %in% source_attributes || outward) {
      attr(x, name) <- NULL
    } else if (name == ".Environment" && is.call(x)) {
      attr(x, name) <- capture_scope(x, value, state)
    } else if (is.recursive(value)) {
      attr(x, name) <- capture(value, state)
    }
  }
  x
}

source_attributes <- c("srcref", "srcfile", "wholeSrcref")

# Code may hold the text of its whole script, and values that were put into it.
capture_code <- function(code, state) {
  if (is_plain_code(code)) {
    return(code)
  }
  parts <- as.list(unclass(code))
  if (rlang::is_call(code, "function")) parts[4] <- list(NULL)
  parts <- lapply(parts, function(part) {
    if (typeof(part) != "pairlist") {
      return(capture(part, state))
    }
    as.pairlist(lapply(part, capture, state))
  })
  copy <- if (is.call(code)) as.call(parts) else as.expression(parts)
  `attributes<-`(copy, attributes(code))
}

# Whether all that lies within is names, constants and calls with no source.
is_plain_code <- function(code) {
  level <- as.list(unclass(code))
  while (length(level) > 0) {
    types <- vapply(level, typeof, "")
    nested <- types %in% c("language", "pairlist")
    leaves <- level[!nested & !types %in% c("symbol", "NULL")]
    marks <- lapply(level[types != "pairlist"], attributes)
    plain <- all(
      lengths(marks) == 0, lengths(leaves) == 1, vapply(leaves, is.atomic, TRUE)
    )
    if (!plain) {
      return(FALSE)
    }
    level <- do.call(c, lapply(unname(level[nested]), as.list))
  }
  TRUE
}

# Environments that every R process has its own version of.
is_shared <- function(env) {
  identical(env, globalenv()) || identical(env, baseenv()) ||
    identical(env, emptyenv()) || isNamespace(env) ||
    startsWith(environmentName(env), "package:")
}

# An environment that is itself data is copied whole.
capture_environment <- function(env, state) {
  if (is_shared(env)) {
    return(env)
  }
  for (name in ls(env, all.names = TRUE)) capture_binding(name, env, state)
  note(state, "whole", rlang::obj_address(env))
  `attributes<-`(mirror(env, state), attributes(env))
}

# The function is made anew, because its byte code also holds its source.
capture_closure <- function(f, state) {
  env <- environment(f)
  if (isS4(f) || is_shared(env) && !identical(env, globalenv())) {
    return(f)
  }
  code <- capture_code(call("function", formals(f), body(f)), state)
  copy <- as.function(
    c(as.list(code[[2]]), list(code[[3]])), capture_scope(code, env, state)
  )
  capture_attributes(`attributes<-`(copy, attributes(f)), state)
}

# The mirror of `env`, with what `code` uses there.
capture_scope <- function(code, env, state) {
  if (is_shared(env) && !identical(env, globalenv())) {
    return(env)
  }
  used <- outside_names(code, function(name, is_own) {
    names(if (is_own) state$given[[name]] else quietly(get0(name, env)))
  })
  for (kind in c("functions", "replaced", "modified")) {
    note(state, kind, used[[kind]])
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

class_setters <- c("class<-", "oldClass<-", "attr<-", "structure")

# The user's S3 methods: all those of the user's own generics, and for other
# functions that are called, those of the classes that were met.
capture_methods <- function(state) {
  done <- NULL
  repeat {
    met <- lapply(c("functions", "classes", "generics"), \(kind) {
      unique(state[[kind]])
    })
    if (is.null(state$homes) || identical(met, done)) break
    done <- met
    called <- c(met[[1]], "Ops", "Math", "Summary")
    methods <- outer(called, as.character(met[[2]]), paste, sep = ".")
    for (env in state$homes) {
      names <- users_names(env)
      own <- lapply(paste0(met[[3]], ".", recycle0 = TRUE), \(prefix) {
        names[startsWith(names, prefix)]
      })
      for (name in c(intersect(names, methods), unlist(own))) {
        capture_name(name, env, state, "function")
      }
    }
  }
}

users_names <- function(env) {
  names <- names(globalenv())
  while (!is_shared(env)) {
    if (!exists(".packageName", env, inherits = FALSE)) {
      names <- c(names, ls(env, sorted = FALSE))
    }
    env <- parent.env(env)
  }
  names
}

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
  assign(name, capture_value(value, state), copy)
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

# The global environment's mirror stands on base R's namespace, so that nothing
# defined later can mask a base function.
mirror <- function(env, state) {
  key <- rlang::obj_address(env)
  if (is.null(state$mirrors[[key]])) {
    parent <- if (identical(env, globalenv())) {
      new.env(parent = .BaseNamespaceEnv)
    } else if (is_shared(env)) {
      new.env(parent = env)
    } else {
      mirror(parent.env(env), state)
    }
    state$mirrors[[key]] <- new.env(parent = parent)
  }
  state$mirrors[[key]]
}
