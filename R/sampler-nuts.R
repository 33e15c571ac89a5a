#' The No-U-Turn sampler on any smooth density
#'
#' Draws from the distribution whose log density is the R function `f`, by
#' Hamiltonian Monte Carlo with the gradient of `f` found automatically. It
#' keeps its efficiency in hundreds of dimensions, where [metropolis()] fades.
#' `vignette("densities")` says when to choose which.
#'
#' A chain draws a momentum \eqn{p \sim N(0, C^{-1})}, and follows the motion
#' that conserves \eqn{H = -\log f(x) + p^T C p / 2} in leapfrog steps, doubling
#' their number until the path turns back. It then picks a point of the path
#' with probability proportional to \eqn{e^{-H}}.
#'
#' Warm-up, by default 500 iterations, tunes the step size and learns the metric
#' \eqn{C} from draws and gradients together. \eqn{C} is diagonal plus a part of
#' low rank, which may be full for up to 128 parameters.
#'
#' @section Limits:
#' Up to 100,000 parameters. A chain works in about 4 kB for each, and chains
#' that would not fit in the free memory are refused. With tens of thousands, an
#' interrupt in warm-up may wait a few seconds for the metric to be refitted.
#'
#' @section Warnings:
#' * A *divergence* is a path whose energy errs by over 1,000. It marks a region
#'   that the chain can't enter, so the estimates may be biased. Where the cause
#'   is a wall at which `f` is `-Inf`, declare the wall as a bound.
#' * A *saturated tree* was cut short by `max_treedepth`. It costs efficiency,
#'   and is warned of beyond one iteration in a hundred.
#' * An *energy-BFMI* below 0.3 says that the chain is slow to reach the tails.
#'
#' These take in every iteration after warm-up, kept or thinned away. A run with
#' a divergence or a low energy-BFMI is not called converged.
#'
#' @inheritSection metropolis What `f` may return
#' @inheritParams metropolis
#' @param gradient A function with the arguments of `f` that returns its
#'   gradient. It is used only where `f` runs through R, and is checked against
#'   differences at the start. Without it, such an `f` is differenced, at the
#'   cost of a call for each parameter.
#' @param adapt_delta The mean acceptance that warm-up aims for. A higher one
#'   gives smaller steps and fewer divergences. With \eqn{d} parameters, `NULL`
#'   means \eqn{0.8 + 1.6 / (8 + d)}: in few dimensions, small steps are cheap
#'   and long ones overshoot any skewed tail.
#' @param max_treedepth Up to 20. A path has under `2^max_treedepth` steps.
#' @return An [ergodic_fit], with variables named as by [metropolis()]. Its
#'   `notes` are `log_density`, `divergent`, `treedepth`, `n_leapfrog`,
#'   `stepsize`, `accept_stat` and `energy`. `bayesplot::nuts_params()` and
#'   `bayesplot::log_posterior()` read them.
#' @references M. D. Hoffman and A. Gelman (2014). The No-U-Turn sampler.
#'   *Journal of Machine Learning Research* 15, 1593--1623.
#'
#'   The metric follows that of the nuts-rs library.
#' @examples
#' log_posterior <- function(beta, x, y) {
#'   sum(dbinom(y, 1, plogis(x %*% beta), log = TRUE)) - sum(beta^2) / 200
#' }
#' nuts(log_posterior, x = cbind(1, mtcars$wt), y = mtcars$am, init = c(0, 0))
#' @export
nuts <- function(f, ..., init, lower = -Inf, upper = Inf, log = TRUE,
                 gradient = NULL, engine = c("auto", "compiled", "r"),
                 adapt_delta = NULL, max_treedepth = 10,
                 draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                 keep = NULL, seed = NULL, cores = getOption("mc.cores", 2),
                 parallel = "threads", quiet = FALSE, checkpoint = NULL) {
  call <- match.call()
  checked <- check_density_call(list(...), call)
  if (!is.null(gradient)) check_function(gradient)
  density <- checked$density
  size <- sum(!is_implied(density$space))
  check_chain_memory(500 * size, checked$controls$chains)
  adapt_delta <- adapt_delta %||% (0.8 + 1.6 / (8 + size))
  tuning <- list(
    adapt_delta = check_fraction(adapt_delta),
    max_treedepth = check_count(max_treedepth, max = 20)
  )
  with_engine <- function(program) {
    if (is.null(program) && is.null(gradient)) {
      inform(quiet = checked$controls$quiet, c(
        "{.arg f} runs through R, so each gradient takes
         {size + 1} calls of it.",
        i = "Supply {.arg gradient}, or see {.code vignette(\"densities\")} for
             what translates."
      ))
    }
    nuts_model(density, program, if (is.null(program)) gradient, tuning)
  }
  fit_density(density, engine, with_engine, checked$controls, call)
}

nuts_notes <- c(
  "divergent", "treedepth", "n_leapfrog", "stepsize", "accept_stat", "energy"
)

energy_tallies <- paste0("energy_", c("count", "mean", "squares", "jumps"))

nuts_model <- function(density, program, gradient, tuning) {
  by_differences <- is.null(program) && is.null(gradient)
  source <- if (by_differences) {
    "finite differences"
  } else if (is.null(program)) {
    "the function supplied"
  } else {
    "automatic"
  }
  density_model(
    density, program,
    family = "nuts", kernel = "nuts", method = "the No-U-Turn sampler",
    inputs = c(tuning, by_differences = by_differences),
    user = list(gradient = gradient), adaptive = TRUE,
    description = paste0("Gradient: ", source, "."),
    notes = nuts_notes, warmup = 500,
    tallies = c("divergent", "at_wall", "saturated", energy_tallies)
  )
}

count_iterations <- function(fit, tally) {
  total <- sampling_iterations(fit) * ncol(fit$draws)
  count <- sum(fit_tallies(fit)[, tally])
  paste(format_count(count), "of", format_count(total), "iterations")
}

saturation <- function(fit) {
  if (mean(fit_tallies(fit)[, "saturated"]) > sampling_iterations(fit) / 100) {
    c(
      paste(count_iterations(fit, "saturated"), "saturated the tree."),
      i = "That is slow. Raise {.arg max_treedepth} or {.arg warmup}."
    )
  }
}

#' @exportS3Method bayesplot::nuts_params
nuts_params.ergodic_fit <- function(object, # nolint: object_name.
                                    pars = NULL, ...) {
  warn_unused(...)
  if (!inherits(check_is_fit(object)$model, "nuts_model")) {
    abort("This fit is not from {.fn nuts}.")
  }
  known <- paste0(nuts_notes, "__")
  pars <- known[select_variables(pars, known, "pars")]
  long <- long_notes(object, sub("__$", "", pars))
  cbind(
    long[1:2],
    Parameter = factor(rep(pars, each = draw_count(object)), pars), long[3]
  )
}

#' @exportS3Method bayesplot::log_posterior
log_posterior.ergodic_fit <- function(object, ...) { # nolint: object_name.
  warn_unused(...)
  if (!"log_density" %in% object$model$notes) {
    abort("Only a fit of a density records its log density.")
  }
  long_notes(object, "log_density")
}

long_notes <- function(fit, notes) {
  values <- fit$notes[, , notes, drop = FALSE]
  data.frame(
    Chain = c(slice.index(values, 2)), Iteration = c(slice.index(values, 1)),
    Value = c(values)
  )
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
run_model.nuts_model <- function(model, run) {
  run_density(model, run, if (!is.null(model$user$gradient)) {
    list(gradient = gradient_callback(model))
  })
}

# At a mode, most wrong gradients are zero too.
#' @export
check_sampler_start.nuts_model <- function(model, start) {
  if (!is.null(model$user$gradient)) {
    check_gradient(model, start)
    check_gradient(model, disperse(model, start))
  }
}

#' @export
explain_failure.nuts_model <- function(model, point) {
  checked_log_density(model, point)
  if (!is.null(model$user$gradient)) checked_gradient(model, point)
  stopped <- model$engine == "compiled" &&
    is.null(evaluate_program(model_program(model), point))
  if (stopped) abort_mismatch(model, point)
  abort(c(
    "The gradient of {.arg f} is not finite at
     {format_point(point, model$variables)}.",
    i = "Give an {.arg init} where {.arg f} is smooth."
  ))
}

#' @export
check_run.nuts_model <- function(fit) {
  NextMethod()
  for (doubt in run_doubts(fit)) {
    warn(doubt, class = c("ergodic_nuts", "ergodic_doubt"))
  }
  slow <- saturation(fit)
  if (!is.null(slow)) warn(slow, class = "ergodic_nuts")
}

#' @export
report_lines.nuts_model <- function(fit) {
  c(NextMethod(), unname(saturation(fit)[1]))
}

#' @export
run_doubts.nuts_model <- function(fit) {
  tallies <- fit_tallies(fit)
  counts <- colSums(tallies)
  bfmi <- tallies[, "energy_jumps"] / tallies[, "energy_squares"]
  reshape <- "Or reparameterise: a hierarchical model, for one, does better
    with each effect written as its scale times a standard normal."
  Filter(Negate(is.null), list(
    if (counts[["divergent"]] > 0) {
      c(
        paste(count_iterations(fit, "divergent"), "diverged."),
        i = if (counts[["at_wall"]] > counts[["divergent"]] / 2) {
          "Most hit a wall where the density is zero. Declare such bounds with
           {.arg lower} and {.arg upper}."
        } else {
          paste(
            "The estimates may be biased. Raise {.arg adapt_delta}.", reshape
          )
        }
      )
    },
    if (tallies[1, "energy_count"] >= 100 && any(bfmi < 0.3, na.rm = TRUE)) {
      c(
        sprintf("The energy-BFMI is as low as %.2f.", min(bfmi, na.rm = TRUE)),
        i = paste("The chains may miss the tails. Ask for more draws.", reshape)
      )
    }
  ))
}
# nolint end
