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
#' and so does `Inf`. If `f` uses R's generator, each chain gives it a state of
#' its own.
#'
#' @section Parameters by name:
#' Give `init` as a list whose names are all arguments of `f`, and each
#' parameter arrives as its own argument, with the shape and names of its start.
#' The list needs several entries, or a [parameter()], which also declares
#' bounds and constraints. Otherwise `f` takes all the parameters as one vector,
#' in its first argument.
#'
#' A custom proposal, and the `gradient` of [nuts()], always take that vector.
#'
#' @section Mistakes:
#' If `f` can be translated, then on either engine you are told when it
#' * computes a term and throws it away, as when a line begins with `+`;
#' * never reads some of its data, or a parameter that has no bounds;
#' * adds a plain density or probability to logarithms, as when one term lacks
#'   `log = TRUE`;
#' * returns a plain density, or log densities with a minus sign;
#' * gives a density function lengths that R can only recycle in part;
#' * has an `na.rm` that drops terms which the parameters make `NaN`.
#'
#' Of any `f`, you are told when it adds one of R's plain densities, and when a
#' parameter runs off to infinity or has density only at whole numbers without a
#' custom proposal.
#'
#' One warning is a guess: that `f` is not a log density if it has no logarithm
#' in it, varies, and is never negative. Say `log = TRUE` to silence it, or to
#' add a curve such as `plogis(x)` on purpose. A plain formula that turns
#' negative outside its support, such as `x * (1 - x)`, passes for a log density
#' unless you declare its bounds.
#'
#' @section Limits:
#' Up to 100,000 parameters, and fewer with some [proposals]. With \eqn{d} of
#' them, an adaptive chain works in about \eqn{56 d^2} bytes. Chains that would
#' not fit in the free memory are refused. With many hundreds, an interrupt in
#' warm-up may wait a few seconds for the proposal to be refitted.
#'
#' @param f A function of the parameters: by name, or as one vector with the
#'   names of `init`.
#' @param ... Data for `f`, by name. They must match its arguments, unless it
#'   has dots itself. A name that both `f` and the sampler claim is an error.
#' @param init A point where the density is positive: a vector, or a named list
#'   of numbers and [parameter()]s. An unnamed list holds one for each chain.
#'   Given one start, an adaptive sampler begins the first chain there and
#'   disperses the rest.
#' @param lower,upper Bounds: one for all parameters, one for each, or some by
#'   name. Draws are on your own scale, and any change of scale that the sampler
#'   makes is accounted for.
#' @param log `FALSE` says that `f` returns the density, not its logarithm.
#' @param proposal One of the [proposals].
#' @param acceptance The acceptance rule.
#' @param engine `"auto"` translates `f` into native operations where it can,
#'   and otherwise calls R; the printed fit says which, and why. `"compiled"`
#'   makes that fall-back an error, and `"r"` always calls R. Only a translated
#'   `f` runs on threads. See `vignette("densities")`.
#' @inheritParams run_controls
#' @return An [ergodic_fit]. Its variables take the names of `init`, or else the
#'   name of the first argument of `f`: `x`, or `theta[1]`, `theta[2]`.
#' @examples
#' metropolis(function(x) dbeta(x, 2, 6, log = TRUE),
#'            init = 0.99, lower = 0, upper = 1)
#'
#' # A posterior, with its data
#' log_posterior <- function(mu, sigma, y) {
#'   sum(dnorm(y, mu, sigma, log = TRUE)) - log(sigma)
#' }
#' metropolis(log_posterior, y = midge,
#'            init = list(mu = 2, sigma = parameter(1, lower = 0)))
#'
#' # The same, with the parameters in one vector
#' metropolis(function(p) log_posterior(p[["mu"]], p[["sigma"]], midge),
#'            init = c(mu = 2, sigma = 1), lower = c(sigma = 0))
#' @export
metropolis <- function(f, ..., init, lower = -Inf, upper = Inf, log = TRUE,
                       proposal = proposal_adaptive(),
                       acceptance = c("metropolis", "barker"),
                       engine = c("auto", "compiled", "r"),
                       draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                       keep = NULL, seed = NULL,
                       cores = getOption("mc.cores", 2), parallel = "threads",
                       quiet = FALSE, checkpoint = NULL) {
  call <- match.call()
  checked <- check_density_call(list(...), call)
  if (!inherits(proposal, "ergodic_proposal")) {
    abort_argument("proposal", "made by a `proposal_*()` function", proposal)
  }
  acceptance <- check_choice(acceptance, c("metropolis", "barker"))
  check_proposal_size(proposal, checked)
  with_engine <- function(program) {
    metropolis_model(checked$density, program, proposal, acceptance)
  }
  fit_density(checked$density, engine, with_engine, checked$controls, call)
}

check_proposal_size <- function(proposal, checked) {
  size <- sum(!is_implied(checked$density$space))
  kind <- proposal$kind
  most <- switch(kind,
    adaptive = most_correlated, independent = most_independent, Inf
  )
  if (size > most) {
    abort(c(
      "{.arg init} has {format_count(size)} parameters, and the {kind} proposal
       takes up to {format_count(most)}.",
      i = "Use {.fn nuts}."
    ))
  }
  if (!kind %in% c("adaptive", "custom") &&
        any(is_implied(checked$density$space))) {
    abort(c(
      "This {.arg proposal} moves each value freely, which a simplex or a matrix
       from {.fn parameter} does not allow.",
      i = "Leave {.arg proposal} out, or give a {.fn proposal_custom}."
    ))
  }
  doubles <- if (kind == "adaptive") 7 * size^2 else 5 * size
  check_chain_memory(doubles, checked$controls$chains)
}

metropolis_model <- function(density, program, proposal, acceptance) {
  size <- sum(!is_implied(density$space))
  adaptive <- proposal$kind == "adaptive"
  barker <- acceptance == "barker"
  density_model(
    density, program,
    family = "metropolis", kernel = if (adaptive) "adaptive" else "metropolis",
    method = paste0("Metropolis sampling", if (barker) " with Barker's rule"),
    inputs = c(
      list(barker = barker), if (!adaptive) encode_proposal(proposal, density)
    ),
    user = list(proposal = proposal),
    adaptive = adaptive, custom = proposal$kind == "custom",
    description = paste0("Proposal: ", format(proposal), "."),
    warmup = if (adaptive) min(2000 + 500 * size + 8 * size^2, 2e5) else 1000,
    thin = if (adaptive) min(ceiling(max(sqrt(size), size / 3)), 50) else 1
  )
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
run_model.metropolis_model <- function(model, run) {
  run_density(model, run, if (model$custom) {
    propose <- custom_proposer(model)
    list(custom = new_callback(propose, list(), flat_shapes(model$space)))
  })
}

#' @export
check_sampler_start.metropolis_model <- function(model, start) {
  if (model$user$proposal$kind == "independent") check_coverage(model, start)
}

#' @export
check_run.metropolis_model <- function(fit) {
  NextMethod()
  if (fit$model$custom) withr::with_seed(1, check_custom_proposal(fit))
  if (fit$model$user$proposal$kind == "independent") {
    withr::with_preserve_seed(check_extreme_draws(fit))
  }
}
# nolint end
