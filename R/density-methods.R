# What a run and a fit ask of a user's density.

# Runs a density. `more` holds the callbacks `gradient` or `custom`, if any.
run_density <- function(model, run, more = list()) {
  value <- density_callback(model)
  target <- if (model$engine == "compiled") {
    list(program = model_program(model))
  } else {
    list(value = value, log = model$log, gradient = more$gradient)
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
      point <- callback_point(callbacks[[name]])
      if (!is.null(point)) {
        arg <- sub("custom", "proposal", name)
        paste0("`", arg, "` failed ", at_point(model, point), ".")
      }
    }
  )
}

warn_not_a_number <- function(fit, tally, subject) {
  count <- sum(fit_tallies(fit)[, tally])
  # A rare proposal is a declared matrix too near singular for solve().
  proposed <- sampling_iterations(fit) * length(fit$chains)
  if (count > any(fit$model$space$types %in% matrix_types) * proposed / 50) {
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

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
explain_failure.density_model <- function(model, point) {
  checked_log_density(model, point)
  if (model$engine == "compiled") abort_mismatch(model, point)
  abort(
    "{.arg f} gave an unusable value at {format_point(point, model$variables)},
     but not when it was called there again."
  )
}

#' @export
check_run.density_model <- function(fit) {
  if (fit$model$engine == "compiled") check_translation(fit)
  if (isTRUE(fit$model$drops_missing)) check_dropped(fit)
  if (fit$model$adaptive) check_number_limits(fit)
  warn_not_a_number(fit, "not_a_number", "`f`")
}

# A density that is random may differ from its record, and is let through.
#' @export
check_unchanged.density_model <- function(fit) {
  seen <- telling_points(fit, watched = 2)
  log_density <- exact_target(fit$model)
  gaps <- abs(log_density(seen$points) - seen$values)
  changed <- utils::head(which(gaps > 1e-6 * (1 + abs(seen$values))), 4)
  points <- seen$points[rep(changed, each = 2), , drop = FALSE]
  tries <- if (length(changed) > 0) matrix(log_density(points), 2)
  if (length(changed) > 0 && identical(tries[1, ], tries[2, ])) {
    withr::with_preserve_seed(checked_log_density(fit$model, points[1, ]))
    abort_changed("`f`", at_point(fit$model, points[1, ], " at"))
  }
}

#' @export
ready_model.density_model <- function(model) {
  if (model$engine == "compiled") model$inputs$program <- model_program(model)
  model
}

#' @export
report_lines.density_model <- function(fit) {
  if (fit$engine == "compiled") {
    "The density was translated, and ran as native operations."
  } else {
    paste0("The density ran through R, ", fit$model$refusal, ".")
  }
}

# It calls a copy, since the function may change its own variables.
#' @export
exact_target.density_model <- function(model) {
  model$user <- capture_globals(model$user)
  log_density <- density_function(model)
  function(points) {
    values <- withr::with_preserve_seed(apply(unname(points), 1, log_density))
    replace(values, is.na(values), -Inf)
  }
}
# nolint end
