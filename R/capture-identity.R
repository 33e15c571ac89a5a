# Telling whether code and data are the same as before.

# The same in any process for the same code and data, whichever environments
# they are in. A counter or a cache is not data.
fingerprint <- function(x) {
  state <- new_capture()
  copy <- capture_globals(x, state)
  variables <- captured_variables(state)
  variables <- variables[!is_changing(variables, state)]
  hashes <- paste(names(variables), vapply(variables, hash_value, ""))
  hash_value(list(copy, sort(hashes, method = "radix")))
}

# Version 2 writes equal vectors alike. Its header names the version of R.
hash_value <- function(x) {
  bytes <- serialize(x, NULL, version = 2, refhook = function(env) "")
  bytes[1:14] <- as.raw(0)
  rlang::hash(bytes)
}

# Whether the functions in `x` assign to variables outside themselves.
has_state <- function(x) {
  state <- new_capture()
  capture_globals(x, state)
  any(is_changing(captured_variables(state), state))
}

captured_variables <- function(state) {
  copies <- unname(as.list(state$mirrors))
  copies <- unique(c(copies, lapply(copies, parent.env)))
  copies <- Filter(\(env) !is_shared(env) && !is_footing(env), copies)
  do.call(c, lapply(copies, function(copy) {
    dots <- if ("..." %in% names(copy)) eval(quote(list(...)), copy)
    c(mget(setdiff(names(copy), "..."), copy), if (length(dots)) list(dots))
  }))
}

is_changing <- function(variables, state) {
  names <- rlang::names2(as.list(variables))
  names %in% state$replaced |
    names %in% state$modified & vapply(variables, is.environment, TRUE)
}
