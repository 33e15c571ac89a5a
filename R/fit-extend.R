#' Continue a run
#'
#' Runs the chains on from where they stopped. The result is identical to one
#' longer run, also after [saveRDS()] and in another R process on like hardware.
#' Variables from [transform()][transform.ergodic_fit] are computed for the new
#' draws too.
#'
#' @section Your own functions:
#' A fit goes on with its [own copy][ergodic_fit] of your functions and data. It
#' can't copy what a function reads in other ways: files, options, compiled
#' code, or a variable whose name is computed. So it is an error if a density or
#' a conditional no longer gives the values that it gave.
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
#' @param checkpoint A file for this extension, as in [run_controls].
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
                   quiet = NULL, checkpoint = NULL) {
  check_no_dots(...)
  fit <- check_is_fit(fit)
  check_resumable(fit)
  if (!is.null(draws) && !is.null(ess)) {
    abort("Give {.arg draws} or {.arg ess}, not both.")
  }
  own <- fit$controls
  fit$controls[c("cores", "parallel", "quiet", "checkpoint")] <- list(
    check_count(cores %||% own$cores, arg = "cores"),
    check_parallel(parallel %||% own$parallel),
    check_flag(quiet %||% own$quiet, arg = "quiet"),
    check_checkpoint(checkpoint)
  )
  held <- nrow(fit$draws)
  room <- .Machine$integer.max %/% ncol(fit$draws)
  max_draws <- min(check_count(max_draws), room)
  wanted <- select_variables(variables, fit_variables(fit))
  total <- if (is.null(ess)) {
    held + check_count(draws %||% held, max = room - held, arg = "draws")
  }
  if (!is.null(ess)) ess <- check_positive(ess)
  check_same_target(fit)
  origin <- run_origin(
    fit$controls, list(fit$chains, fit$transforms, total, ess, wanted)
  )
  fit <- ready_to_run(fit) |>
    resume_checkpoint(read_checkpoint(fit$controls$checkpoint), origin)
  fit <- if (is.null(ess)) {
    grow_fit(fit, total)
  } else {
    reach_ess(fit, ess, wanted, max_draws)
  }
  finish_run(mark_constant(fit), without_program)
}

ready_to_run <- function(fit) {
  fit$model <- ready_model(fit$model)
  # Functions that change their own variables must leave the old fit as it is.
  if (fit$model$calls_r) fit$model$user <- capture_globals(fit$model$user)
  fit
}

without_program <- function(fit) {
  replace(fit, "model", list(lean_model(fit$model)))
}

grow_fit <- function(fit, total) {
  added <- total - nrow(fit$draws)
  check_memory((total + added) * ncol(fit$draws), dim(fit$draws)[3])
  fit$controls$draws <- fit$call$draws <- total
  draw_until(fit, total, without_program, replay_transforms)
}

reach_ess <- function(fit, ess, variables, max_draws) {
  fit$interrupted <- FALSE
  ending <- stopped_by(while (is.null(fit$ending)) {
    least <- least_effective(fit, variables)
    if (least >= ess) break
    held <- nrow(fit$draws)
    # A short chain's estimate is rough, so it is trusted only so far.
    growth <- min(max(1.1 * ess / least, 1.2), if (least > 400) 64 else 4)
    fitting <- free_memory() %/% (32 * length(fit$draws) / held)
    total <- min(ceiling(held * growth), max_draws, fitting)
    if (total <= held) {
      warn_ess_cap(held, least, ess, max_draws)
      break
    }
    fit <- grow_fit(fit, total)
  })
  fit$ending <- ending %||% fit$ending
  fit$interrupted <- !is.null(fit$ending)
  fit
}

warn_ess_cap <- function(held, least, ess, max_draws) {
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
