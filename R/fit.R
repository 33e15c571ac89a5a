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
#' * `interrupted`: whether the run was cut short.
#' @examples
#' fit <- gibbs_normal(midge)
#' fit$prior
#' again <- update(fit, seed = fit$controls$seed)
#' identical(as.array(again), as.array(fit))
#' @name ergodic_fit
NULL

fit_format <- 1L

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
  if (!has_sound_parts(fit)) abort_damaged()
}

has_sound_parts <- function(fit) {
  draws <- fit$draws
  all(
    vapply(fit[c("model", "controls", "chains")], is.list, TRUE),
    is.matrix(fit$problems), is.double(draws), length(draws) > 0
  ) && length(dim(draws)) == 3 && is.character(dimnames(draws)[[3]])
}

abort_damaged <- function(parent = NULL) {
  abort(parent = parent, c(
    "The fit is damaged: its parts do not match.",
    i = "Read it again from its file, or fit it again."
  ))
}
