#' A fit
#'
#' Every sampler returns an `ergodic_fit`. It is plain R data with a format
#' version, so [saveRDS()] keeps it whole.
#'
#' Work with it through [print()][print.ergodic_fit],
#' [summary()][summary.ergodic_fit], [plot()][plot.ergodic_fit],
#' [probability()], [confint()][confint.ergodic_fit],
#' [transform()][transform.ergodic_fit], [predict()][predict.ergodic_fit],
#' [simulate()][simulate.ergodic_fit], [extend()],
#' [update()][update.ergodic_fit], [as.array()][draws], [acceptance_rate()],
#' the [standard methods][fit_methods], [other packages][conversions] and
#' [loo()][loo.ergodic_fit]. These elements are there to read:
#'
#' * `prior`: the list of priors that was used, defaults included.
#' * `engine`: `"compiled"` if the chains ran wholly in C, and otherwise `"r"`.
#' * `notes`: what the sampler recorded beside each draw, as an iteration by
#'   chain by note array. `metropolis()` records the `log_density`.
#' * `controls`: the [run controls][run_controls] as they were resolved. Its
#'   `seed` repeats the run.
#' * `init`: each chain's start, in a form that `init` takes.
#' * `interrupted`: whether the run was cut short.
#'
#' @section What a fit holds:
#' Read this before you share one. Beside the draws, a fit holds its call as you
#' typed it, and its own copy of these data:
#'
#' * **One outcome in groups:** each row's outcome and group label, and any
#'   column that a grouping such as `cut(age, 3)` reads. Pairs keep only their
#'   differences. From [sample_stats()], or a database's sums, there are only
#'   summaries.
#' * **Several outcomes:** all of `y`. [gibbs_mvnormal()] keeps its row names
#'   too, for [imputations()].
#' * **Your own functions:** their code without comments, the data that you gave
#'   as arguments, and the variables and helpers that the code reads. A table
#'   that is read only as in `d$y` keeps just those columns. If the density was
#'   translated, all columns, list elements and row names that it never reads
#'   are blank. They are found in up to 200 trials, so in a table with more
#'   columns in use some others may stay. Any other table is kept whole, so give
#'   a function that runs through R only the columns that it needs.
#'
#' Nothing else comes from your script or workspace, and no later change to them
#' reaches the fit. The same goes for what a worker is sent, and for a result of
#' [compile_density()]. A result of [inverse_cdf()] holds no data.
#' @examples
#' fit <- gibbs_normal(midge)
#' fit$prior
#' again <- update(fit, seed = fit$controls$seed)
#' identical(as.array(again), as.array(fit))
#' @name ergodic_fit
NULL

# Returns the fit in the current format.
check_is_fit <- function(fit, arg = deparse(substitute(fit))) {
  check_supplied(fit, arg)
  if (!inherits(fit, "ergodic_fit")) abort_argument(arg, "a fit", fit)
  if (!is.list(fit) || !is_number(fit$format)) abort_damaged()
  if (fit$format > fit_format) {
    abort(c(
      "{.arg {arg}} was saved by a newer version of {.pkg ergodic}.",
      i = "Update the package to read it."
    ))
  }
  if (is.null(fit$draws) && !is.null(fit$origin)) {
    abort(c(
      "{.arg {arg}} is a checkpoint from the warm-up, so it has no draws yet.",
      i = "Make the same call again to resume it."
    ))
  }
  if (!has_sound_parts(fit)) abort_damaged()
  if (fit$format == 1) fit <- from_format_1(fit)
  if (!inherits(fit$model, "ergodic_model")) abort_damaged()
  invisible(fit)
}

# NA where the run ended before its check.
is_converged <- function(fit) {
  if (is.null(fit$problems)) {
    return(NA)
  }
  nrow(fit$problems) == 0 && length(fit$doubts) == 0
}

has_sound_parts <- function(fit) {
  draws <- fit$draws
  all(
    vapply(fit[c("model", "controls", "chains")], is.list, TRUE),
    is.null(fit$problems) || is.matrix(fit$problems), is.double(draws),
    length(draws) > 0
  ) && length(dim(draws)) == 3 && is.character(dimnames(draws)[[3]])
}
