# Messages are cli templates. Users' text enters only through `{}`, so it is
# never read as markup.

abort <- function(message, class = NULL, ..., .envir = parent.frame()) {
  cli::cli_abort(
    message, ...,
    class = c(class, "ergodic_error"), call = user_call(), .envir = .envir
  )
}

warn <- function(message, class = NULL, .envir = parent.frame()) {
  cli::cli_warn(
    message,
    class = c(class, "ergodic_warning"), call = rlang::frame_call(user_call()),
    .envir = .envir
  )
}

inform <- function(message, quiet = FALSE, .envir = parent.frame()) {
  if (!quiet) {
    cli::cli_inform(message, class = "ergodic_message", .envir = .envir)
  }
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
    # A condition handler has no caller, so go on from the frame that made it.
    maker <- if (parents[frame] == 0 && identical(topenv(home), topenv())) {
      which(vapply(sys.frames(), identical, TRUE, home))[1]
    }
    frame <- min(max(parents[frame], maker, na.rm = TRUE), frame - 1)
  }
  sys.frame(entry)
}
