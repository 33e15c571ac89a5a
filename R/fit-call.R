#' Fit again with changes
#'
#' Repeats the call that made a fit, with some arguments changed, where you call
#' `update()`. Variables from `transform()` are not carried over.
#'
#' [do.call()] puts the data themselves in a call. A fit leaves them out of it,
#' and `update()` then uses what the fit [holds][ergodic_fit]. That may lack
#' columns, so give the data again to change the formula or the density.
#'
#' @param object A fit.
#' @param ... Arguments to set, by name; `NULL` restores the default. One
#'   unnamed formula, such as `log(.) ~ .`, updates the fit's own.
#' @param evaluate `FALSE` returns the new call without running it.
#' @return A fit, or a call.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' update(fit, prior = list(difference = prior_normal(0, 2)))
#' @exportS3Method stats::update ergodic_fit
update.ergodic_fit <- function(object, ..., evaluate = TRUE) {
  object <- check_is_fit(object)
  evaluate <- check_flag(evaluate)
  env <- parent.frame()
  check_sampler_known(object$call, env)
  before <- call <- name_after_dots(object$call, object$model)
  changes <- lapply(rlang::enquos0(...), rlang::quo_get_expr)
  for (i in seq_along(changes)) {
    name <- rlang::names2(changes)[i]
    if (name %in% c("", "formula", "formula.") && !name %in% names(call)[-1]) {
      call[[2]] <- updated_formula(call[[2]], ...elt(i), env)
    } else if (!is.null(changes[[i]]) || name %in% names(call)) {
      call[[name]] <- changes[[i]]
    }
  }
  call <- restore_data(call, before, object$model)
  if (evaluate) eval(call, env) else call
}

check_sampler_known <- function(call, env) {
  if (is.null(quietly(eval(call[[1]], env)))) {
    abort(c(
      "The fit was made by {.fn {deparse1(call[[1]])}}, which is unknown here.",
      i = "A fit from {.fn lapply} or the like can't be updated, so call its
           sampler again."
    ))
  }
}

updated_formula <- function(old, new, env) {
  old <- quietly(eval(old, env))
  if (!inherits(old, "formula") || !inherits(new, "formula")) {
    abort(c(
      "Give each change by name.",
      i = "Only a fit that was made with a formula takes an unnamed formula."
    ))
  }
  stats::update(old, new)
}

# Puts what the model holds in place of the data that were left out.
restore_data <- function(call, before, model) {
  absent <- names(which(vapply(as.list(call), identical, TRUE, left_out)))
  if (length(absent) == 0) {
    return(call)
  }
  shaping <- c(data_arguments, names(model$user$args), "paired", "reference")
  same <- identical(as.list(call)[shaping], as.list(before)[shaping])
  if (!same && (!is.null(model$data) || isTRUE(model$blank))) {
    abort(c(
      "The fit holds only what it used of {.arg {absent}}.",
      i = "Give {.arg {absent}} again, with your other changes."
    ))
  }
  if (!is.null(model$user)) {
    call[absent] <- lapply(capture_globals(given_code(model)[absent]), quoted)
    return(call)
  }
  first <- names(call)[2]
  call[intersect(c("y", "data", "id"), setdiff(names(call), first))] <- NULL
  call[[first]] <- if (is.null(model$data)) {
    model$given %||% model$y
  } else {
    structure(model$data, class = "ergodic_groups")
  }
  call
}

quoted <- function(value) {
  if (is.language(value)) call("quote", value) else value
}
