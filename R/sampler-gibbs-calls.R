# How the conditionals of gibbs() get their arguments, and are called.

most_conditionals <- 1000

# A step for each variable: its function `f`, its kind and its bounds.
check_conditionals <- function(conditionals) {
  if (!rlang::is_bare_list(conditionals) || length(conditionals) == 0) {
    abort_argument("conditionals", "a named list of functions", conditionals)
  }
  if (length(conditionals) > most_conditionals) {
    abort(c(
      "{.arg conditionals} has over {format_count(most_conditionals)} entries.",
      i = "One function can draw a whole vector."
    ))
  }
  check_names(conditionals, "conditionals")
  Map(names(conditionals), conditionals, f = function(name, step) {
    if (make.names(name) != name || startsWith(name, ".")) {
      abort(
        "{.arg conditionals} needs plain names, such as {.code theta}, not
         {.val {name}}."
      )
    }
    if (inherits(step, "ergodic_step")) {
      return(unclass(step))
    }
    if (!rlang::is_closure(step)) {
      expected <- "a function that you wrote, or a `step_metropolis()`"
      abort_argument(paste0("conditionals$", name), expected, step)
    }
    list(f = step, metropolis = FALSE, lower = -Inf, upper = Inf)
  })
}

# `controls` names the run controls that were supplied.
check_gibbs_data <- function(user, controls) {
  variables <- names(user$conditionals)
  taken <- unlist(lapply(user$conditionals, \(f) names(formals(f))))
  shared <- setdiff(intersect(controls, taken), variables)
  if (length(shared) > 0) {
    abort(c(
      "{.arg {shared}} could be meant for a conditional or for the sampler.",
      i = "Rename it in the conditional."
    ))
  }
  if (length(user$args) == 0) {
    return(invisible())
  }
  check_data_names(user$args, paste0(".", variables))
  both <- intersect(names(user$args), variables)
  if (length(both) > 0) {
    abort(c(
      "{.arg {both[1]}} has a conditional, so it can't be data too.",
      i = "Give its starting value in {.arg init}."
    ))
  }
  for (name in setdiff(names(user$args), taken)) {
    # Dots would swallow a misspelt control.
    misspelt <- nchar(name) > 3 && any(utils::adist(name, control_names) == 1)
    if (misspelt || !"..." %in% taken) {
      known <- c(setdiff(taken, variables), names(formals(gibbs)))
      abort_unknown("argument", name, known)
    }
  }
}

# Adds `arguments`: the variable or data that each argument of `f` receives.
wire_step <- function(name, step, variables, data) {
  formals <- as.list(formals(step$f))
  parameters <- setdiff(rlang::names2(formals), "...")
  known <- c(variables, names(data))
  arguments <- rlang::set_names(intersect(parameters, known))
  if (step$metropolis && !name %in% arguments) {
    if (length(parameters) == 0 || parameters[1] %in% known) {
      abort("The log conditional of {.code {name}} must take {.arg {name}}.")
    }
    arguments[parameters[1]] <- name
  }
  spare <- setdiff(parameters, names(arguments))
  unmet <- spare[vapply(formals[spare], rlang::is_missing, TRUE)]
  if (length(unmet) > 0) {
    abort(c(
      "The conditional of {.code {name}} takes {.arg {unmet[1]}}, which is
       neither a variable nor data.",
      i = "Data go to {.fn gibbs} by name, as in {.code {unmet[1]} = ...}.",
      i = "The variables are {.code {shorten(variables, 10)}}."
    ))
  }
  if ("..." %in% names(formals)) {
    # A name that begins a spare argument's would match it in part.
    rest <- setdiff(known, c(name, arguments))
    rest <- Filter(\(other) !any(startsWith(spare, other)), rest)
    arguments[rest] <- rest
  }
  # R matches arguments sooner by position than by name.
  if (identical(names(arguments), names(formals))) names(arguments) <- NULL
  c(step, list(name = name, arguments = arguments))
}

# Holds the data, the variables as they are bound, and the functions. These have
# a dot before their names, which tells an error's handler which one failed.
gibbs_env <- function(user, values = list()) {
  functions <- user$conditionals
  names(functions) <- paste0(".", names(functions))
  list2env(c(user$args, values, functions), parent = baseenv())
}

step_call <- function(step) {
  as.call(c(as.name(paste0(".", step$name)), lapply(step$arguments, as.name)))
}

step_title <- function(step) {
  kind <- if (step$metropolis) "log conditional" else "conditional"
  paste0("The ", kind, " of `", step$name, "`")
}

# The values that a step was given, for a message.
given_values <- function(step, env, variables) {
  values <- mget(intersect(variables, step$arguments), env)
  if (length(values) == 0) {
    return("")
  }
  names <- block_variables(lapply(values, shape_labels))
  paste(" at", format_point(unlist(values, use.names = FALSE), names))
}

guard_steps <- function(code, steps, env) {
  step_in <- function(frame) {
    head <- sys.call(frame)[[1]]
    if (is.name(head)) {
      steps[[match(as.character(head), paste0(".", names(steps)))]]
    }
  }
  guard_callbacks(
    code,
    rejects = function(frame) isTRUE(step_in(frame)$metropolis),
    blame = function(frames) {
      step <- Find(Negate(is.null), lapply(frames, step_in))
      if (!is.null(step)) {
        at <- given_values(step, env, names(steps))
        paste0(step_title(step), " failed", at, ".")
      }
    }
  )
}

try_step <- function(step, steps, env) {
  suppressWarnings(guard_steps(eval(step_call(step), env), steps, env))
}

# Refuses what a step can't use. `shape` is NULL until the variable has one.
check_result <- function(step, value, shape, at) {
  check_result_size(step, value, shape, at)
  bad <- if (step$metropolis) value %in% Inf else !is.finite(value)
  if (any(bad)) {
    abort(c(
      "{step_title(step)} gave {.code {format(value[bad][1])}}{at}.",
      i = if (step$metropolis) {
        "Check its sign, and give {.fn step_metropolis} any bounds."
      } else {
        "Draws must be finite. Look for a negative variance or rate, a missing
         value in the data, or an improper posterior."
      }
    ))
  }
  if (is.logical(shape) && !is.logical(value)) {
    abort("{step_title(step)} gave logical values at first, but numbers{at}.")
  }
}

check_result_size <- function(step, value, shape, at) {
  size <- if (step$metropolis) 1 else length(shape)
  numbers <- is.numeric(value) || is.logical(value)
  if (numbers && length(value) > 0 && size %in% c(0, length(value))) {
    return(invisible())
  }
  hint <- if (step$metropolis) {
    "Did you forget to {.fn sum} over the data?"
  } else {
    "A variable keeps the length of its start, or else of its first draw."
  }
  abort(c(
    "{step_title(step)} must return {count_numbers(size)}, but{at} it gave
     {describe_value(value)}.",
    i = if (numbers && length(value) > 0) hint
  ))
}

count_numbers <- function(size) {
  if (size == 0) "numbers" else cli::pluralize("{size} number{?s}")
}

check_standing <- function(step, value, at) {
  if (!is.finite(value)) {
    abort(c(
      "{step_title(step)} is {.code {format(value)}}{at}, where the chain
       stands.",
      i = "Give an {.arg init} where the density is positive, and check that the
           conditionals agree on which values are possible."
    ))
  }
}
