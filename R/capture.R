# A copy of a value that stands alone: nothing outside can change it, and it
# holds no script text and no more of an environment than its code reads. So it
# gives the same answers later, or in another process.
capture_globals <- function(x, state = new_capture()) {
  tryCatch(error = abort_capture, {
    copy <- capture_value(x, state)
    capture_methods(state)
    load_methods_with(state)
    for (home in as.list(state$mirrors)) {
      tables <- intersect(names(home), as.character(names(state$fields)))
      list2env(keep_named_fields(mget(tables, home), state), home)
    }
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
  state <- list(given = given, mirrors = new.env(), blank = FALSE)
  list2env(state, parent = emptyenv())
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
    outward <- all(typeof(value) == "externalptr", is.data.frame(x))
    if (any(name %in% source_attributes, outward)) {
      attr(x, name) <- NULL
    } else if (name == ".Environment" && is.call(x)) {
      attr(x, name) <- capture_scope(x, value, state)
    } else if (is.recursive(value) || isS4(value)) {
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

# An environment that is itself data is copied whole.
capture_environment <- function(env, state) {
  if (is_shared(env)) {
    return(env)
  }
  for (name in ls(env, all.names = TRUE)) capture_binding(name, env, state)
  note(state, "environments", rlang::obj_address(env))
  `attributes<-`(mirror(env, state), attributes(env))
}

# The function is made anew, because its byte code also holds its source.
capture_closure <- function(f, state) {
  env <- environment(f)
  # An S4 generic keeps its methods in its environment.
  generic <- isS4(f) && inherits(f, "genericFunction")
  packaged <- generic && !identical(attr(f, "package"), ".GlobalEnv")
  if (packaged || is_library(env)) {
    return(f)
  }
  if (generic) capture_environment(env, state)
  code <- capture_code(call("function", formals(f), body(f)), state)
  copy <- as.function(
    c(as.list(code[[2]]), list(code[[3]])), capture_scope(code, env, state)
  )
  capture_attributes(asS4(`attributes<-`(copy, attributes(f)), isS4(f)), state)
}
