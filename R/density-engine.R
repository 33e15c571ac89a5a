# Whether a user's density runs as a translated program or through R. The choice
# never depends on a clock, and a program's values are checked against R's.

# `with_engine(program)` makes the model, where a NULL program means R.
fit_density <- function(density, engine, with_engine, controls, call) {
  engine <- check_choice(engine, c("auto", "compiled", "r"))
  caught <- function(code) {
    tryCatch(code, ergodic_refusal = identity, ergodic_bug = identity)
  }
  program <- graph <- caught(
    trace_density(density$f, density$args, density$space$shapes, density$log)
  )
  if (inherits(graph, "error")) graph <- NULL
  fit_with <- function(program, refusal = NULL, mistakes = TRUE) {
    model <- with_engine(program)
    model$refusal <- refusal
    model$drops_missing <- length(notes_of(graph, "dropped")) > 0
    model$translated <- if (!is.null(program)) {
      tryCatch(
        capture_translated(density, program), ergodic_capture = \(error) NULL
      )
    }
    starts <- density_starts(model, density, function(start) {
      if (mistakes) check_mistakes(model, start, graph, !"log" %in% names(call))
    })
    fit_model(model, controls, starts, call)
  }
  if (engine == "r") {
    return(fit_with(NULL, "as `engine` asks"))
  }
  if (!is.null(graph)) program <- caught(compile_graph(graph))
  if (inherits(program, "error")) {
    if (engine == "compiled") abort_untranslated(program)
    if (inherits(program, "ergodic_bug")) warn_bug(program)
    return(fit_with(NULL, paste0(
      "because `", format_label(program$expression), "` involves ",
      program$reason
    )))
  }
  if (engine == "compiled") {
    return(fit_with(program))
  }
  tryCatch(fit_with(program), ergodic_mismatch = function(mismatch) {
    refusal <- "because its translation gave another value than R"
    warn("Running {.arg f} through R, {refusal}.")
    fit_with(NULL, refusal, mistakes = FALSE)
  })
}

abort_untranslated <- function(refusal) {
  abort(
    c(
      "{.arg f} can't be translated.",
      x = "{.code {refusal$expression}} involves {refusal$reason}.",
      i = "{.code vignette(\"densities\")} says what translates."
    ),
    class = class(refusal)[1],
    reason = refusal$reason, expression = refusal$expression
  )
}

warn_bug <- function(bug) {
  warn(class = "ergodic_bug", c(
    "Running {.arg f} through R, because {.code {bug$expression}} met
     {bug$reason}.",
    i = "Your code is not at fault. Please report this."
  ))
}

model_program <- function(model) {
  model$inputs$program %||% tryCatch(
    translate_density(
      model$user$f, model$user$args, model$space$shapes, model$log
    ),
    ergodic_refusal = abort_untranslated
  )
}

abort_mismatch <- function(model, point) {
  abort(class = "ergodic_mismatch", c(
    "The translation of {.arg f} and R disagree at
     {format_point(point, model$variables)}.",
    i = "Use {.code engine = \"r\"}."
  ))
}

# `points` has a row for each of the program's `values`.
check_against_r <- function(model, points, values) {
  by_r <- apply(points, 1, density_function(model))
  agree <- abs(by_r - values) <= 1e-8 * (10 + abs(by_r)) & is.finite(by_r)
  if (!all(agree %in% TRUE)) {
    abort_mismatch(model, points[which(!agree %in% TRUE)[1], ])
  }
}

# A rare branch would be at the extremes. After an interrupt, a costly `f` must
# not keep the user waiting.
check_translation <- function(fit) {
  seen <- telling_points(fit, watched = 4)
  rows <- if (fit$interrupted) 1 else seq_along(seen$values)
  withr::with_preserve_seed(check_against_r(
    fit$model, seen$points[rows, , drop = FALSE], seen$values[rows]
  ))
  if (!fit$interrupted) withr::with_seed(1, check_rejections(fit$model, seen))
}

# A density that is wrongly zero leaves no draw there, so the points beyond the
# draws at which the program gives zero are tried in R.
check_rejections <- function(model, seen) {
  points <- t(seen$points)
  space <- model$space
  sizes <- 2^-(seq_len(max(8, min(64, 1e5 %/% nrow(points)))) %% 8)
  bases <- points[, sample(ncol(points), length(sizes), TRUE), drop = FALSE]
  tried <- if (length(space$constraints) == 0) {
    reach <- sqrt(2 * rowSums((points - rowMeans(points))^2)) %o% sizes
    bases + reach * stats::rnorm(length(reach))
  } else {
    step <- 4 * natural_step(space, points[, 1])
    do.call(cbind, lapply(seq_along(sizes), function(i) {
      shift <- stats::rnorm(length(step), 0, sizes[i] * step)
      shift_point(space, bases[, i], shift) %||% bases[, i]
    }))
  }
  tried <- tried[, in_space(space, tried), drop = FALSE]
  found <- .Call(C_evaluate_program, model_program(model), tried, FALSE)
  log_density <- density_function(model)
  for (i in utils::head(which(found$ok & !is.finite(found$value)), 8)) {
    if (isTRUE(log_density(tried[, i]) > min(seen$values) - 20)) {
      abort_mismatch(model, tried[, i])
    }
  }
}
