# A user's density: the function, its data, and the shape of its argument.

most_parameters <- 1e5

# `args` are the named dots. `init` is one start, which names the parameters.
as_density <- function(f, args, init, log = TRUE) {
  check_function(f)
  check_supplied(init)
  parameters <- names(formals(args(f) %||% function(x) NULL))
  if (length(parameters) == 0) {
    abort("{.arg f} must take the parameters as its first argument.")
  }
  check_density_data(args, parameters)
  if (sum(lengths(init)) > most_parameters) {
    abort("{.arg init} has over {format_count(most_parameters)} parameters.")
  }
  init <- flatten_start(init)
  if (!is.null(names(init))) check_names(init, "init")
  apart <- intersect(names(init), setdiff(parameters[-1], names(args)))
  if (length(apart) > 0) {
    abort(c(
      "{.code {apart}} is both in {.arg init} and an argument of {.arg f}.",
      i = "{.arg f} takes all the parameters as one vector, in its first
           argument."
    ))
  }
  base <- if (parameters[1] == "...") "x" else parameters[1]
  labels <- if (length(init) > 1) list(seq_along(init))
  list(
    f = f, args = args, log = check_flag(log), init = init,
    variables = names(init) %||% block_names(base, labels)
  )
}

check_density_data <- function(args, parameters) {
  if (length(args) == 0) {
    return(invisible())
  }
  check_data_names(args, c(".f", ".x"))
  if (parameters[1] %in% names(args)) {
    abort(
      "{.arg {parameters[1]}} is the first argument of {.arg f}, which receives
       the parameters. It can't be data too."
    )
  }
  unknown <- setdiff(names(args), parameters)
  if (length(unknown) > 0 && !"..." %in% parameters) {
    own <- names(formals(rlang::frame_fn(user_call())))
    abort_unknown("argument", unknown[1], c(parameters[-1], own))
  }
}

# `reserved` are the names that a callback's environment needs for itself.
check_data_names <- function(args, reserved) {
  if (!rlang::is_named(args)) {
    abort(c(
      "There are too many unnamed arguments.",
      i = "Give the data, and every other argument, by name."
    ))
  }
  check_names(args, "...")
  taken <- intersect(names(args), reserved)
  if (length(taken) > 0) abort("Data can't be named {.arg {taken}}.")
}

# Unnamed dots fill those of the arguments `after` the dots that are missing, in
# order. Returns the other dots.
fill_unnamed <- function(dots, after, env = parent.frame()) {
  absent <- Filter(\(arg) eval(call("missing", as.name(arg)), env), after)
  unnamed <- which(!nzchar(rlang::names2(dots)))
  used <- unnamed[seq_len(min(length(absent), length(unnamed)))]
  for (i in seq_along(used)) assign(absent[i], dots[[used[i]]], envir = env)
  dots[!seq_along(dots) %in% used]
}

# Refuses a supplied argument that both the sampler and `f` claim.
check_claims <- function(f, call, own) {
  claimed <- intersect(names(call), setdiff(own, c("f", "...", "checkpoint")))
  shared <- intersect(claimed, names(formals(f))[-1])
  if (length(shared) > 0) {
    abort(c(
      "{.arg {shared}} could be meant for {.arg f} or for the sampler.",
      i = "Rename it in {.arg f}, or wrap {.arg f} in a function of the
           parameters alone, such as {.code function(x) dnorm(x, log = TRUE)}."
    ))
  }
}
