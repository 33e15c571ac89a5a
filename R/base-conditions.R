# Messages are cli templates. Users' text enters only through `{}`, so it is
# never read as markup.

abort <- function(message, class = NULL, ..., .envir = parent.frame()) {
  rlang::abort(
    fill_in(message, .envir), c(class, "ergodic_error"), ...,
    call = user_call(), .frame = .envir
  )
}

warn <- function(message, class = NULL, .envir = parent.frame()) {
  rlang::warn(
    fill_in(message, .envir), c(class, "ergodic_warning"),
    call = rlang::frame_call(user_call())
  )
}

inform <- function(message, quiet = FALSE, .envir = parent.frame()) {
  if (!quiet) rlang::inform(fill_in(message, .envir), "ergodic_message")
}

# The value of `code` without its warnings, or NULL if it fails.
quietly <- function(code) {
  suppressWarnings(tryCatch(code, error = pass_time_limit))
}

# The error or the interrupt that cuts `code` short, or NULL.
stopped_by <- function(code) {
  tryCatch(error = identity, interrupt = identity, {
    code
    NULL
  })
}

pass_on <- function(ending) {
  if (inherits(ending, "error")) rlang::cnd_signal(ending)
  rlang::interrupt()
}

# setTimeLimit() raises its error in whatever code is running, which is not at
# fault. R gives it no class.
is_time_limit <- function(error) {
  limits <- paste0(
    "reached ", c("", "session "), rep(c("elapsed", "CPU"), each = 2),
    " time limit"
  )
  isTRUE(error$message[1] %in% gettext(limits, domain = "R"))
}

pass_time_limit <- function(error) if (is_time_limit(error)) stop(error)

# Lines are left for the console to wrap: cli's own layout would take ten times
# as long as a default fit.
fill_in <- function(templates, env) {
  templates[] <- gsub("\\s*\n\\s*", " ", templates)
  marked <- grepl("[{}]", templates)
  templates[marked] <- vapply(templates[marked], FUN.VALUE = "", \(template) {
    cli::format_inline(template, .envir = env)
  })
  templates
}

# The call by which the user entered the package: the outermost of the
# package's own frames among the callers of this one.
user_call <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  entry <- frame
  while (frame > 0) {
    home <- environment(sys.function(frame))
    if (identical(home, topenv())) entry <- frame
    # R itself calls a condition handler, so go on from the frame that made it.
    maker <- if (identical(topenv(home), topenv())) {
      Position(\(other) identical(other, home), sys.frames())
    }
    frame <- min(c(maker[!is.na(maker)], parents[frame])[1], frame - 1)
  }
  sys.frame(entry)
}

# R has no class for this error in every version.
is_missing_argument <- function(error) {
  absent <- gettextf(
    "argument \"%s\" is missing, with no default", "", domain = "R"
  )
  identical(sub("\".*\"", "\"\"", conditionMessage(error)), absent)
}
