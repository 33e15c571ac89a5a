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
  template <- stats::setNames(density$init, density$variables)
  density$starts <- lapply(controls$init, function(start) {
    start <- flatten_start(start)
    ordered <- match_values(start, template, "init")
    if (length(start) < length(template)) {
      abort("Each start in {.arg init} needs a value for every parameter.")
    }
    unname(ordered)
  })
  density$lower <- per_parameter(env$lower, density, "lower", -Inf)
  density$upper <- per_parameter(env$upper, density, "upper", Inf)
  crossed <- density$variables[density$lower >= density$upper]
  if (length(crossed) > 0) {
    abort(
      "{.arg lower} must be below {.arg upper} for {.code {shorten(crossed)}}."
    )
  }
  list(density = density, controls = controls)
}

# Numbers, which may be infinite.
check_reals <- function(x, arg = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0) abort_argument(arg, "numbers", x)
  if (anyNA(x)) abort_argument(arg, "numbers", unname(x[is.na(x)][1]))
  x
}

# A value for each parameter: one for all, in order, or by name. A base name
# stands for its block, and parameters that no name covers get the `default`.
per_parameter <- function(x, density, arg, default = NA) {
  variables <- density$variables
  check_reals(x, arg)
  values <- rlang::rep_named(variables, as.double(default))
  if (is.null(names(x))) {
    x <- as.double(x)
    if (length(x) == 1) x <- rep(x, length(values))
    return(unname(match_values(x, values, arg)))
  }
  check_names(x, arg)
  position <- match(names(x), variables)
  blocks <- x[is.na(position)]
  if (length(blocks) > 0) {
    covered <- select_variables(names(blocks), variables, arg)
    values[covered] <- blocks[base_names(variables[covered])]
  }
  values[position[!is.na(position)]] <- x[!is.na(position)]
  absent <- shorten(variables[is.na(values)])
  if (length(absent) > 0) {
    abort("{.arg {arg}} has no value for {.code {absent}}.")
  }
  unname(values)
}

# `adaptive` samplers work in free coordinates, and disperse a lone start. A
# `custom` proposal calls R, and its states may be discrete.
density_model <- function(density, program, family, ..., method, description,
                          inputs, user, adaptive, custom = FALSE, notes = NULL,
                          tallies = NULL) {
  bounds <- density[c("lower", "upper")]
  size <- length(density$init)
  blocks <- if (!is.null(names(density$init)) || size == 1) {
    scalar_blocks(density$variables)
  } else {
    base <- base_names(density$variables[1])
    rlang::rep_named(base, list(list(as.character(seq_len(size)))))
  }
  new_model(
    c(family, "density"), ...,
    inputs = c(bounds, inputs, list(program = program)), blocks = blocks,
    title = paste0(
      "A density of ", format_count(size), " parameter", if (size > 1) "s",
      ", by ", method
    ),
    description = c(description, describe_bounds(density)),
    notes = c("log_density", notes),
    tallies = c("accepted", "not_a_number", tallies),
    engine = if (is.null(program)) "r" else "compiled",
    calls_r = is.null(program) || custom, adaptive = adaptive, custom = custom,
    user = c(density[c("f", "args")], user),
    density = c(bounds, list(log = density$log, names = names(density$init)))
  )
}

describe_bounds <- function(density) {
  bounded <- which(is.finite(density$lower) | is.finite(density$upper))
  if (length(bounded) == 0) {
    return(NULL)
  }
  lower <- density$lower[bounded]
  upper <- density$upper[bounded]
  text <- paste0(
    ifelse(is.finite(lower), paste(signif(lower, 7), "< "), ""),
    format_label(density$variables[bounded]),
    ifelse(is.finite(upper), paste(" <", signif(upper, 7)), "")
  )
  paste0("Bounds: ", toString(shorten(text)), ".")
}

density_callback <- function(model, f = model$user$f) {
  new_callback(f, model$user$args, model$density$names)
}

# The log density as a function of a plain vector. It is NaN where `f` fails,
# and so is safe to try anywhere.
density_function <- function(model) {
  f <- callback_function(density_callback(model))
  function(x) {
    if (any(x < model$density$lower | x > model$density$upper)) {
      return(-Inf)
    }
    quietly({
      value <- f(x)
      if (is_one_value(value)) {
        as.double(if (model$density$log) value else log(value))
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
      refuse_value("failed", parent = error, if (is_dollar_error(error)) {
        "It receives a named vector, which {.code $} can't index. Write
         {.code p[[{deparse(model$density$names[1] %||% 1)}]]}."
      })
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
  if (!model$density$log && isTRUE(value < 0)) {
    refuse_value(
      "is negative",
      "If it returns a log density, drop {.code log = FALSE}. Otherwise declare
       its bounds with {.arg lower} and {.arg upper}."
    )
  }
  as.double(if (model$density$log) value else log(value))
}

is_dollar_error <- function(error) rlang::is_call(conditionCall(error), "$")

is_one_value <- function(x) (is.numeric(x) || is.logical(x)) && length(x) == 1
