# Users' R functions, as chains call them.

# Describes a call of `f` for src/r/callback.c, which binds a point to the names
# of `shapes`. All go by name, so that an error's call does not spell them out.
new_callback <- function(f, args, shapes) {
  symbols <- lapply(rlang::set_names(c(names(shapes), names(args))), as.name)
  if (!is_by_name(shapes)) names(symbols)[1] <- ""
  list(
    call = as.call(c(quote(.f), symbols)),
    env = list2env(c(args, list(.f = f)), parent = baseenv()), shapes = shapes
  )
}

# The point at which it was last called, or NULL.
callback_point <- function(callback) {
  unlist(mget(names(callback$shapes), callback$env, ifnotfound = list(NULL)))
}

# The same call as an R function.
callback_function <- function(callback) {
  function(x) {
    list2env(fill_shapes(callback$shapes, x), callback$env)
    eval(callback$call, callback$env)
  }
}

# Evaluates `run`, in which chains call users' functions, under one set of
# handlers: a handler for each call would cost more than most functions do.
#
# `rejects(frame)` says whether a frame is that of a log density, for which a
# singular matrix means NaN. `blame(frames)` gives the message for any other
# error.
guard_callbacks <- function(run, rejects, blame) {
  singular <- NULL
  outer <- sys.nframe()
  withCallingHandlers(without_repeats(run), error = function(error) {
    if (inherits(error, "ergodic_error") || is_time_limit(error)) {
      return()
    }
    frames <- seq(outer, sys.nframe())
    density <- Find(rejects, frames)
    singular <<- singular %||% singular_messages()
    if (!is.null(density) && without_digits(error) %in% singular) {
      rlang::return_from(sys.frame(density), NaN)
    }
    message <- blame(frames)
    if (!is.null(message)) abort("{message}", parent = error)
  })
}

# Passes each warning on once, whatever numbers it quotes. NaN has its own.
without_repeats <- function(code) {
  seen <- without_digits(simpleWarning(gettext("NaNs produced", domain = "R")))
  withCallingHandlers(code, warning = function(warning) {
    text <- without_digits(warning)
    if (text %in% seen || length(seen) > 20) tryInvokeRestart("muffleWarning")
    seen <<- c(seen, text)
  })
}

without_digits <- function(error) {
  gsub("[-+.e]*[0-9]+|Inf|NaN|-?nan", "", conditionMessage(error))
}

# R has no class for these errors, and their text varies with its version and
# language, so they are provoked to learn it.
singular_messages <- function() {
  provoke <- function(code) tryCatch(code, error = without_digits)
  zero <- matrix(0)
  c(
    provoke(solve(zero)), provoke(solve(diag(c(1, 1e-20)))),
    provoke(chol(zero)), provoke(chol2inv(zero)), provoke(backsolve(zero, 1)),
    provoke(qr.solve(zero))
  )
}
