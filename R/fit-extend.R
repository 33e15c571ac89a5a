#' Continue a run
#'
#' Runs the chains on from where they stopped. The result is identical to one
#' longer run, also after [saveRDS()] and in another R process on like hardware.
#' Variables from [transform()][transform.ergodic_fit] are computed for the new
#' draws too.
#'
#' @section Your own functions:
#' A fit keeps a copy of your functions and of the variables that they name, as
#' they were when the run ended, and goes on with those. It can't copy what a
#' function reads in other ways: files, options, compiled code, or a variable
#' whose name is computed. It is an error if a density no longer gives the
#' values that it gave.
#'
#' @param fit A fit.
#' @param draws Draws to add to each chain. With neither this nor `ess`, as many
#'   as it has.
#' @param ess Instead, runs until the bulk and the tail effective sample size of
#'   every variable are at least this.
#' @param ... Must be empty.
#' @param variables With `ess`, the variables that must reach it, or `NULL` for
#'   all.
#' @param max_draws With `ess`, the most draws that a chain may hold. The run
#'   stops there, or sooner if memory is short, with a warning.
#' @param cores,parallel,quiet As in [run_controls]. `NULL` keeps the fit's own.
#' @return The longer fit.
#' @examples
#' fit <- gibbs_normal(midge, draws = 500, seed = 1)
#' longer <- extend(fit, draws = 500)
#' once <- gibbs_normal(midge, draws = 1000, seed = 1)
#' identical(as.array(longer), as.array(once))
#'
#' summary(extend(fit, ess = 10000))
#' @export
extend <- function(fit, draws = NULL, ess = NULL, ..., variables = NULL,
                   max_draws = 250000, cores = NULL, parallel = NULL,
                   quiet = NULL) {
  check_no_dots(...)
  check_is_fit(fit)
  check_resumable(fit)
  if (!is.null(draws) && !is.null(ess)) {
    abort("Give {.arg draws} or {.arg ess}, not both.")
  }
  saved <- fit$controls
  fit$controls[c("cores", "parallel", "quiet")] <- list(
    check_count(cores %||% saved$cores, arg = "cores"),
    check_parallel(parallel %||% saved$parallel),
    check_flag(quiet %||% saved$quiet, arg = "quiet")
  )
  room <- .Machine$integer.max %/% ncol(fit$draws)
  max_draws <- min(check_count(max_draws), room)
  wanted <- select_variables(variables, fit_variables(fit))
  check_same_density(fit)
  fit <- if (is.null(ess)) {
    draws <- draws %||% nrow(fit$draws)
    add_draws(fit, check_count(draws, max = room - nrow(fit$draws)))
  } else {
    ess <- check_positive(ess)
    with_program(fit, \(fit) reach_ess(fit, ess, wanted, max_draws))
  }
  check_fit(mark_constant(fit))
}

add_draws <- function(fit, draws) {
  total <- nrow(fit$draws) + draws
  check_memory((total + draws) * ncol(fit$draws), dim(fit$draws)[3])
  # Functions that change their own variables must leave the old fit as it is.
  fit$model$user <- capture_globals(fit$model$user)
  controls <- replace(fit$controls, "draws", draws)
  run <- run_chains(fit$model, fit$chains, controls)
  added <- replay_transforms(replace(fit, names(run), run))
  run$draws <- bind_draws(list(fit$draws, added$draws), 1)
  run$notes <- bind_draws(list(fit$notes, run$notes), 1)
  fit[names(run)] <- run
  fit$controls$draws <- total
  fit$call$draws <- total
  fit
}

reach_ess <- function(fit, ess, variables, max_draws) {
  fit$interrupted <- FALSE
  repeat {
    least <- least_effective(fit, variables)
    if (least >= ess || fit$interrupted) {
      return(fit)
    }
    held <- nrow(fit$draws)
    # A short chain's estimate is rough, so it is trusted only so far.
    growth <- min(max(1.1 * ess / least, 1.2), if (least > 400) 64 else 4)
    fitting <- free_memory() %/% (32 * length(fit$draws) / held)
    total <- min(ceiling(held * growth), max_draws, fitting)
    if (total <= held) break
    fit <- tryCatch(
      add_draws(fit, total - held),
      interrupt = function(signal) replace(fit, "interrupted", TRUE)
    )
  }
  warn(class = "ergodic_ess_cap", c(
    "Stopped at {format_count(held)} draws per chain, where
     {.code {names(least)}} has {format_count(floor(least))} effective draws,
     short of {format_count(ess)}.",
    i = if (held >= max_draws) {
      "Raise {.arg max_draws}, unless the chains are stuck."
    } else {
      "Memory is short. Fit again with {.arg keep}, or a larger {.arg thin}."
    }
  ))
  fit
}

# More draws can't help a variable that is known, or that is not finite.
least_effective <- function(fit, variables) {
  known <- match(mark_constant(fit)$model$constant, fit_variables(fit))
  statistics <- summarise_array(
    fit$draws, setdiff(variables, known), cores = fit$controls$cores
  )
  sizes <- stats::setNames(smaller_ess(statistics), rownames(statistics))
  sizes <- c(replace(sizes, is.na(sizes), 0)[is.finite(statistics[, 1])], Inf)
  sizes[which.min(sizes)]
}

# The C code checks the inputs and states; these are what R relies on.
check_resumable <- function(fit) {
  controls <- fit$controls
  sound <- tryCatch(error = function(error) FALSE, {
    iterations <- vapply(fit$chains, `[[`, 0, "iteration")
    length(iterations) == ncol(fit$draws) &&
      all(iterations == iterations[1]) &&
      draws_kept(iterations[1], controls) == nrow(fit$draws) &&
      identical(dim(fit$notes)[1:2], dim(fit$draws)[1:2]) &&
      identical(c(controls$keep, derived_variables(fit)), fit_variables(fit))
  })
  if (!isTRUE(sound)) abort_damaged()
}

# A density that is random may differ from its record, and is let through.
check_same_density <- function(fit) {
  model <- fit$model
  recorded <- model$calls_r && !is.null(model$density) &&
    "log_density" %in% model$notes &&
    all(model$variables %in% fit$controls$keep)
  if (!recorded) {
    return(invisible())
  }
  last <- nrow(fit$draws)
  points <- matrix(fit$draws[last, , model$variables], ncol(fit$draws))
  points <- points[seq_len(min(nrow(points), 4)), , drop = FALSE]
  then <- fit$notes[last, seq_len(nrow(points)), "log_density"]
  tries <- target_function(model)(rbind(points, points))
  now <- tries[seq_along(then)]
  changed <- abs(now - then) > 1e-6 * (1 + abs(then))
  if (any(changed) && identical(now, tries[-seq_along(then)])) {
    point <- points[which(changed)[1], ]
    withr::with_preserve_seed(checked_log_density(model, point))
    abort(c(
      "{.arg f} no longer gives the value that it gave at
       {format_point(point, model$variables)}.",
      i = "Something that it reads has changed. Give it its data as arguments."
    ))
  }
}
