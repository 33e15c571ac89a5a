#' Metropolis chains on any density
#'
#' Draws from the distribution whose log density is the R function `f`, which
#' need not be normalised.
#'
#' From \eqn{x}, a chain proposes \eqn{y} with density \eqn{q(y \mid x)}, and
#' computes the ratio
#' \deqn{r = \frac{p(y) \, q(x \mid y)}{p(x) \, q(y \mid x)}.}
#' It moves to \eqn{y} with probability \eqn{\min(1, r)}, or \eqn{r / (1 + r)}
#' by Barker's rule, and otherwise stays.
#'
#' With the adaptive proposal and \eqn{d} parameters, the default `warmup` is
#' \eqn{2000 + 500 d + 8 d^2} (at most 200,000), and the default `thin` is
#' the larger of \eqn{\sqrt d} and \eqn{d / 3}, rounded up (at most 50). With
#' other proposals they are 1,000 and 1.
#'
#' @section What `f` may return:
#' One number. `-Inf` means that the density is zero. `NaN`, or a matrix too
#' singular to solve or factor, rejects the proposal; these are counted and
#' warned of once. Any other error stops the run and shows the parameter values,
#' and so does `Inf`. If `f` is never negative, it is probably a plain density
#' or has the wrong sign, and you are told so.
#'
#' If `f` uses R's generator, each chain gives it a state of its own.
#'
#' @param f A function whose first argument is the parameter vector, which has
#'   the names of `init` on every call.
#' @param ... Data for `f`, by name. They must match its arguments, unless it
#'   has dots itself. A name that both `f` and the sampler claim is an error.
#' @param init A point where the density is positive: a vector or a named list.
#'   An unnamed list holds one for each chain. Given one start, an adaptive
#'   sampler begins the first chain there and disperses the rest.
#' @param lower,upper Bounds: one for all parameters, one for each, or some by
#'   name. Draws are on your own scale, and any change of scale that the sampler
#'   makes is accounted for.
#' @param log `FALSE` says that `f` returns the density, not its logarithm.
#' @param proposal One of the [proposals].
#' @param acceptance The acceptance rule.
#' @inheritParams run_controls
#' @return An [ergodic_fit]. Its variables take the names of `init`, or else the
#'   name of the first argument of `f`: `x`, or `theta[1]`, `theta[2]`.
#' @examples
#' metropolis(function(x) dbeta(x, 2, 6, log = TRUE),
#'            init = 0.99, lower = 0, upper = 1)
#'
#' # A posterior, with its data
#' log_posterior <- function(p, y) {
#'   sum(dnorm(y, p["mean"], p["sd"], log = TRUE)) - log(p["sd"])
#' }
#' metropolis(log_posterior, y = midge, init = c(mean = 2, sd = 1),
#'            lower = c(sd = 0))
#' @export
metropolis <- function(f, ..., init, lower = -Inf, upper = Inf, log = TRUE,
                       proposal = proposal_adaptive(),
                       acceptance = c("metropolis", "barker"),
                       draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                       keep = NULL, seed = NULL,
                       cores = getOption("mc.cores", 2), parallel = "threads",
                       quiet = FALSE) {
  call <- match.call()
  checked <- check_density_call(list(...), call)
  if (!inherits(proposal, "ergodic_proposal")) {
    abort_argument("proposal", "made by a `proposal_*()` function", proposal)
  }
  acceptance <- check_choice(acceptance, c("metropolis", "barker"))
  density <- checked$density
  model <- metropolis_model(density, proposal, acceptance)
  start_of <- density_starts(model, density$starts, proposal$kind == "adaptive")
  start <- function(chain) {
    x <- start_of(chain)
    if (proposal$kind == "independent" && chain <= length(density$starts)) {
      check_coverage(model, x)
    }
    x
  }
  fit_model(model, checked$controls, start, call)
}

metropolis_model <- function(density, proposal, acceptance) {
  size <- length(density$init)
  adaptive <- proposal$kind == "adaptive"
  if (adaptive && size > 1000) {
    abort(
      "{.arg init} has {size} parameters, and the adaptive proposal takes up to
       1,000."
    )
  }
  barker <- acceptance == "barker"
  density_model(
    density,
    family = "metropolis", kernel = if (adaptive) "adaptive" else "metropolis",
    inputs = c(
      list(barker = barker), if (!adaptive) encode_proposal(proposal, density)
    ),
    user = list(proposal = proposal), custom = proposal$kind == "custom",
    title = paste0(
      "A density of ", size, if (size == 1) " parameter" else " parameters",
      ", by Metropolis sampling", if (barker) " with Barker's rule"
    ),
    description = c(
      paste0("Proposal: ", format(proposal), "."), describe_bounds(density)
    ),
    notes = "log_density",
    warmup = if (adaptive) min(2000 + 500 * size + 8 * size^2, 2e5) else 1000,
    thin = if (adaptive) min(ceiling(max(sqrt(size), size / 3)), 50) else 1
  )
}

metropolis_family <- function() {
  list(
    run = function(model, run) {
      custom <- if (model$custom) {
        new_callback(custom_proposer(model), names = model$density$names)
      }
      run_density(model, run, list(custom = custom))
    },
    explain = explain_density,
    check = function(fit) {
      warn_not_a_number(fit)
      # The states of a custom proposal are its own, so `f` was not searched.
      seen <- range(fit$notes)
      if (fit$model$custom && fit$model$density$log &&
            seen[1] >= 0 && seen[1] < seen[2] && seen[2] <= 1) {
        report_never_negative(warn)
      }
    }
  )
}
