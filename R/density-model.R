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
density_model <- function(density, program, ..., method, description, inputs,
                          user, adaptive, custom = FALSE, notes = NULL,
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
    ..., inputs = c(bounds, inputs, list(program = program)), blocks = blocks,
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

# The `run` hook. `more` holds the callbacks `gradient` or `custom`, if any.
run_density <- function(model, run, more = list()) {
  value <- density_callback(model)
  target <- if (model$engine == "compiled") {
    list(program = model_program(model))
  } else {
    list(value = value, log = model$density$log, gradient = more$gradient)
  }
  callbacks <- c(list(f = value), more)
  callback_in <- function(frame) {
    called <- vapply(callbacks, FUN.VALUE = TRUE, function(callback) {
      identical(sys.function(frame), callback$env$.f)
    })
    names(which(called))[1]
  }
  guard_callbacks(
    run(c(model$inputs, more, list(target = target))),
    rejects = function(frame) callback_in(frame) %in% "f",
    blame = function(frames) {
      name <- c(stats::na.omit(vapply(frames, callback_in, "")), "f")[1]
      point <- callbacks[[name]]$env$.x
      if (!is.null(point)) {
        arg <- sub("custom", "proposal", name)
        paste0("`", arg, "` failed ", at_point(model, point), ".")
      }
    }
  )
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

explain_density <- function(model, point) {
  checked_log_density(model, point)
  if (model$engine == "compiled") abort_mismatch(model, point)
  abort(
    "{.arg f} gave an unusable value at {format_point(point, model$variables)},
     but not when it was called there again."
  )
}

check_density_fit <- function(fit) {
  if (fit$model$engine == "compiled") check_translation(fit)
  if (fit$model$adaptive) check_number_limits(fit)
  warn_not_a_number(fit, "not_a_number", "`f`")
}

# A density that is random may differ from its record, and is let through.
check_same_density <- function(fit) {
  seen <- telling_points(fit, watched = 2)
  log_density <- target_function(fit$model)
  gaps <- abs(log_density(seen$points) - seen$values)
  changed <- utils::head(which(gaps > 1e-6 * (1 + abs(seen$values))), 4)
  points <- seen$points[rep(changed, each = 2), , drop = FALSE]
  tries <- if (length(changed) > 0) matrix(log_density(points), 2)
  if (length(changed) > 0 && identical(tries[1, ], tries[2, ])) {
    withr::with_preserve_seed(checked_log_density(fit$model, points[1, ]))
    abort_changed("`f`", at_point(fit$model, points[1, ], " at"))
  }
}

warn_not_a_number <- function(fit, tally, subject) {
  count <- sum(fit_tallies(fit)[, tally])
  if (count > 0) {
    warn(class = "ergodic_nan", c(
      "{subject} was NaN, or met a singular matrix, at {format_count(count)}
       proposed {cli::qty(count)}point{?s} after warm-up. Those were rejected.",
      i = "The draws are right if the density is zero there. To say so, give
           {.arg lower} and {.arg upper}, or return {.code -Inf}."
    ))
  }
}

# The `points` of a run that are most worth a second look, a row for each, and
# their log densities as `values`. They are where the chains ended and, if all
# variables were kept, the recent draws at which the log density and each of the
# first `watched` variables were lowest and highest.
telling_points <- function(fit, watched) {
  size <- length(fit$model$variables)
  chains <- utils::head(seq_along(fit$chains), 8)
  rows <- lapply(fit$chains[chains], \(chain) chain$state[seq_len(size + 1)])
  columns <- match(fit$model$variables, fit_variables(fit))
  if (!anyNA(columns) && !is.null(fit$draws)) {
    recent <- utils::tail(seq_len(nrow(fit$draws)), 2500)
    extremes <- function(x) c(which.min(x), which.max(x))
    found <- c(
      extremes(fit$notes[recent, chains, "log_density"]),
      sapply(utils::head(columns, watched), function(column) {
        extremes(fit$draws[recent, chains, column])
      })
    )
    at <- arrayInd(unique(found), c(length(recent), length(chains)))
    rows <- c(rows, Map(recent[at[, 1]], at[, 2], f = function(i, chain) {
      c(fit$draws[i, chain, columns], fit$notes[i, chain, "log_density"])
    }))
  }
  rows <- unname(do.call(rbind, rows))
  list(points = rows[, -(size + 1), drop = FALSE], values = rows[, size + 1])
}
