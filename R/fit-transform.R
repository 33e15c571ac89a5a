#' Add derived variables to a fit
#'
#' Computes new variables from each draw. They then work as any other does: in
#' summaries, plots, later expressions and [extend()].
#'
#' @inheritSection probability Expressions
#' @param _data A fit.
#' @param ... Named expressions, each of which may use those before it. One that
#'   gives a vector or an array adds a variable for each element, labelled by
#'   its names. A name may replace a derived variable, but not the model's own.
#' @return The fit with those variables.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' fit <- transform(fit, cv = sigma / theta, best = max(theta))
#' summary(fit, c("cv", "best"))
#' @export
transform.ergodic_fit <- function(`_data`, ...) { # nolint: object_name.
  fit <- `_data`
  fit <- check_is_fit(fit)
  quosures <- rlang::enquos0(...)
  if (length(quosures) == 0) {
    return(fit)
  }
  check_derived_names(quosures, fit)
  known <- names(fit_scope(fit))
  fit <- mark_constant(derive(fit, quosures))
  fit$transforms <- c(fit$transforms, list(capture_step(quosures, known)))
  judge_derived(fit, names(quosures))
}

check_derived_names <- function(quosures, fit) {
  if (!rlang::is_named(quosures)) {
    abort("Name each new variable, as in {.code cv = sigma / theta}.")
  }
  check_names(quosures, "...")
  names <- names(quosures)
  own <- c(base_names(fit$model$variables), ".chain", ".iteration", ".draw")
  if (any(names %in% own)) {
    abort("{.code {intersect(names, own)}} is taken. Choose another name.")
  }
  odd <- names[grepl("[][#]", names)]
  if (length(odd) > 0) abort("The name {.code {odd[1]}} has a bracket or `#`.")
  absent <- function(x) rlang::quo_is_missing(x) || rlang::quo_is_null(x)
  empty <- names[vapply(quosures, absent, TRUE)]
  if (length(empty) > 0) abort("{.arg {empty[1]}} has no expression.")
}

# Adds the variables of one call to transform(), which share their `y_new`.
derive <- function(fit, quosures) {
  scope <- fit_scope(fit)
  added <- list()
  for (name in names(quosures)) {
    drawn <- evaluate_draws(quosures[[name]], scope, draw_count(fit))
    if (!is.numeric(drawn$first) && !is.logical(drawn$first)) {
      abort("{.arg {name}} must be numbers, not {describe_value(drawn$first)}.")
    }
    labels <- shape_labels(drawn$first)
    columns <- lapply(drawn$columns, as.double)
    names(columns) <- block_names(name, labels)
    scope[[name]] <- columns_entry(name, labels, columns)
    added[[name]] <- list(labels = labels, columns = columns)
  }
  stays <- !base_names(fit_variables(fit)) %in% names(added)
  fit$derived[names(added)] <- NULL
  fit$derived <- c(fit$derived, lapply(added, `[`, "labels"))
  columns <- do.call(c, unname(lapply(added, `[[`, "columns")))
  variables <- c(fit_variables(fit)[stays], names(columns))
  check_memory(draw_count(fit), length(variables))
  old <- if (all(stays)) fit$draws else draw_column(fit, which(stays))
  draws <- .Call(C_interleave, c(list(old), columns), 1)
  dim(draws) <- c(dim(fit$draws)[1:2], length(variables))
  dimnames(draws) <- replace(dimnames(fit$draws), 3, list(variables))
  fit$draws <- draws
  fit
}

columns_entry <- function(name, labels, columns) {
  force(name)
  force(columns)
  list(
    labels = labels,
    read = function(labels) unname(columns[block_names(name, labels)])
  )
}

# Keeps each expression as a function of the fit's variables, with a copy of
# whatever else it names.
capture_step <- function(quosures, known) {
  capture_globals(lapply(seq_along(quosures), function(i) {
    expr <- rlang::quo_get_expr(quosures[[i]])
    own <- intersect(all.names(expr), c(known, names(quosures)[seq_len(i - 1)]))
    arguments <- rlang::rep_named(own, list(NULL))
    as.function(c(arguments, list(expr)), quosure_env(quosures[[i]]))
  }) |> stats::setNames(names(quosures)))
}

# Takes a fit with only the model's own variables through its transforms again.
replay_transforms <- function(fit) {
  if (length(fit$transforms) == 0) {
    return(fit)
  }
  sizes <- function(fit) lapply(fit$derived, function(x) lengths(x$labels))
  before <- sizes(fit)
  fit$derived <- NULL
  for (step in capture_globals(fit$transforms)) {
    fit <- derive(fit, lapply(step, function(f) {
      rlang::new_quosure(body(f), environment(f))
    }))
  }
  if (!identical(sizes(fit), before)) {
    abort("A variable from {.fn transform} changes length in the new draws.")
  }
  fit
}

# A derived variable that never changes is no sign of a stuck chain.
mark_constant <- function(fit) {
  derived <- as.character(derived_variables(fit))
  flat <- is_flat(fit, derived)
  own <- intersect(fit$model$constant, fit$model$variables)
  fit$model["constant"] <- list(c(own, derived[flat]))
  fit
}

# The convergence check, for the new variables alone.
judge_derived <- function(fit, names) {
  if (is.null(fit$problems)) {
    return(fit)
  }
  new <- which(base_names(fit_variables(fit)) %in% names)
  found <- convergence_problems(fit, new)
  if (nrow(fit$problems) == 0) warn_convergence(found)
  stale <- base_names(rownames(fit$problems)) %in% names
  fit$problems <- rbind(fit$problems[!stale, , drop = FALSE], found)
  fit
}
