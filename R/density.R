# A user's density: the function, its data, and the shape of its argument.

# `args` are the named dots. `init` is one start, which gives the space.
as_density <- function(f, args, init, log = TRUE) {
  check_function(f)
  check_supplied(init)
  arguments <- names(formals(args(f) %||% function(x) NULL))
  if (length(arguments) == 0) {
    abort("{.arg f} must take the parameters as its first argument.")
  }
  open <- setdiff(arguments, c(names(args), "...", ".f", ".x"))
  by_name <- takes_by_name(init, open)
  check_density_data(args, arguments, by_name)
  if (length(unlist(init, use.names = FALSE)) > 4 * most_parameters) {
    abort_many_parameters()
  }
  space <- start_space(init, by_name, sub("^[.]{3}$", "x", arguments[1]))
  if (length(space$start) > most_parameters) abort_many_parameters()
  given <- if (has_entries(init)) names(init) else space$names
  apart <- intersect(given, setdiff(open, arguments[1]))
  if (!by_name && length(apart) > 0) {
    abort(c(
      "{.code {apart}} {?is/are} both in {.arg init} and
       {?an argument/arguments} of {.arg f}.",
      i = "{by_name_form(given, names(args))}"
    ))
  }
  list(f = f, args = args, log = check_flag(log), space = space)
}

abort_many_parameters <- function() {
  abort("{.arg init} has over {format_count(most_parameters)} parameters.")
}

by_name_form <- function(parameters, data) {
  parameters <- shorten(parameters)
  start <- if (length(parameters) == 1) "parameter(...)" else "..."
  paste0(
    "To take the parameters by name, write `function(",
    toString(c(parameters, data)), ")` with `init = list(",
    toString(paste(parameters, "=", start)), ")`."
  )
}

# A density as its checks and its callers take it. `subject` names it to users.
density_target <- function(density, subject = "`f`") {
  as_model(family = "density", list(
    user = density[c("f", "args")], space = density$space, log = density$log,
    variables = density$space$variables, subject = subject, engine = "r",
    custom = FALSE
  ))
}

check_density_data <- function(args, arguments, by_name) {
  if (length(args) == 0) {
    return(invisible())
  }
  check_data_names(args, c(".f", ".x"))
  if (!by_name && arguments[1] %in% names(args)) {
    abort(
      "{.arg {arguments[1]}} is the first argument of {.arg f}, which receives
       the parameters. It can't be data too."
    )
  }
  unknown <- setdiff(names(args), arguments)
  if (length(unknown) > 0 && !"..." %in% arguments) {
    own <- names(formals(rlang::frame_fn(user_call())))
    abort_unknown("argument", unknown[1], c(arguments[-1], own))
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
