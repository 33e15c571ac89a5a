# A user's density as a model, for metropolis() and nuts().

# What those samplers do with their shared arguments, found in `env`. Returns
# the density with its bounds, and the user's starts in its variables' order.
check_density_call <- function(dots, call, env = parent.frame()) {
  dots <- fill_unnamed(dots, "init", env)
  if (eval(quote(missing(f)), env)) check_function(arg = "f")
  f <- check_function(env$f, "f")
  dots <- yield_checkpoint(dots, list(f), env)
  check_claims(f, call, names(formals(rlang::frame_fn(env))))
  if (eval(quote(missing(init) || is.null(init)), env)) {
    abort("{.arg init} is needed: a point where {.arg f} is finite.")
  }
  controls <- check_controls(env)
  density <- as_density(f, dots, controls$init[[1]], env$log)
  density$space <- narrow_space(density$space, env$lower, env$upper)
  density$init <- controls$init[[1]]
  density$starts <- c(
    list(density$space$start),
    lapply(controls$init[-1], start_point, density$space)
  )
  list(density = density, controls = controls)
}

# `adaptive` samplers work in free coordinates, and disperse a lone start. A
# `custom` proposal calls R, and its states may be discrete.
density_model <- function(density, program, family, ..., method, description,
                          inputs, user, adaptive, custom = FALSE, notes = NULL,
                          tallies = NULL) {
  size <- length(density$space$start)
  space_model(
    density$space, family = c(family, "density"), ...,
    inputs = c(inputs, list(program = program)),
    title = paste0(
      "A density of ", format_count(size), " parameter", if (size > 1) "s",
      ", by ", method
    ),
    description = description, notes = c("log_density", notes),
    tallies = c("accepted", "not_a_number", tallies),
    engine = if (is.null(program)) "r" else "compiled",
    calls_r = is.null(program) || custom, adaptive = adaptive, custom = custom,
    user = c(density[c("f", "args")], user), log = density$log
  )
}

density_callback <- function(model) {
  new_callback(model$user$f, model$user$args, model$space$shapes)
}

gradient_callback <- function(model) {
  new_callback(model$user$gradient, model$user$args, flat_shapes(model$space))
}

# The log density as a function of a plain vector. It is NaN where `f` fails,
# and so is safe to try anywhere.
density_function <- function(model) {
  f <- callback_function(density_callback(model))
  function(x) {
    if (!in_space(model$space, x)) {
      return(-Inf)
    }
    quietly({
      value <- f(x)
      if (is_one_value(value)) {
        as.double(if (model$log) value else log(value))
      }
    }) %||% NaN
  }
}

at_point <- function(model, x, place = "at") {
  paste(place, format_point(x, model$variables))
}

# The log density at `x`, or an error that says what is wrong with `f` there.
checked_log_density <- function(model, x, place = "at") {
  refuse_value <- function(fault, remedy = NULL, ...) {
    abort(c("{.arg f} {fault} {at_point(model, x, place)}.", i = remedy), ...)
  }
  value <- rlang::try_fetch(
    suppressWarnings(callback_function(density_callback(model))(x)),
    error = function(error) {
      refuse_value("failed", parent = error, form_advice(model, error))
    }
  )
  if (!is_one_value(value)) {
    refuse_value(
      paste("must return one number, but gave", describe_value(value)),
      if (length(value) > 1) "Did you forget to {.fn sum} over the data?"
    )
  }
  if (isTRUE(value == Inf)) {
    refuse_value(
      "is `Inf`",
      "Check its sign, and declare any bounds with {.arg lower} and
       {.arg upper}."
    )
  }
  if (!model$log && isTRUE(value < 0)) {
    refuse_value(
      "is negative",
      "If it returns a log density, drop {.code log = FALSE}. Otherwise declare
       its bounds with {.arg lower} and {.arg upper}."
    )
  }
  as.double(if (model$log) value else log(value))
}

# Whether `init` names the argument of `f` that receives all of it.
names_first_argument <- function(model) {
  !is_by_name(model$space$shapes) && length(model$space$names) > 1 &&
    any(names(formals(model$user$f))[1] %in% base_names(model$space$names))
}

# For an `f` that expects its parameters in another form than one vector.
form_advice <- function(model, error) {
  if (is_by_name(model$space$shapes) || is.null(model$space$names)) {
    return(NULL)
  }
  form <- by_name_form(
    unique(base_names(model$variables)), names(model$user$args)
  )
  advice <- if (rlang::is_call(conditionCall(error), "$")) {
    paste0(
      "It receives a named vector, which `$` can't index. Write `p[[",
      deparse(model$variables[1]), "]]`. ", form
    )
  } else if (is_missing_argument(error) || names_first_argument(model)) {
    paste("It receives all the parameters in its first argument.", form)
  }
  if (!is.null(advice)) gsub("([{}])", "\\1\\1", advice)
}

is_one_value <- function(x) (is.numeric(x) || is.logical(x)) && length(x) == 1
