#' A fit
#'
#' Every sampler returns an `ergodic_fit`. It is plain R data with a format
#' version, so [saveRDS()] keeps it whole.
#'
#' Work with it through [print()][print.ergodic_fit],
#' [summary()][summary.ergodic_fit], [as.array()][draws], [acceptance_rate()]
#' and [predict()][predict.ergodic_fit]. These elements are there to read:
#'
#' * `prior`: the list of priors that was used, defaults included.
#' * `engine`: `"compiled"` if the chains ran wholly in C, and otherwise `"r"`.
#' * `notes`: what the sampler recorded beside each draw, as an iteration by
#'   chain by note array. `metropolis()` records the `log_density`.
#' * `controls`: the [run controls][run_controls] as they were resolved. Its
#'   `seed` repeats the run.
#' * `interrupted`: whether the run was cut short.
#' @name ergodic_fit
NULL
