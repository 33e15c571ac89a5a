#' Your own Gibbs sampler
#'
#' Runs a Gibbs sampler from the full conditional distributions that you write
#' as R functions, and returns an ordinary fit.
#'
#' An iteration replaces each variable, in the order of `conditionals`, by a
#' draw given the latest values of all the others:
#' \deqn{x_j \sim p(x_j \mid x_1, \ldots, x_{j-1}, x_{j+1}, \ldots, x_k, y).}
#' Nothing can check that your conditionals belong to one joint distribution, so
#' try a new sampler on a case whose answer you know.
#'
#' The default `warmup` is 500, or 1,000 with a [step_metropolis()], and the
#' default `thin` is 1.
#'
#' @section Writing a conditional:
#' Its arguments name the variables and the data that it needs, in any order. An
#' argument with a default may name neither, and `...` receives all the rest. A
#' variable that is read but is not an argument would never change, so that is
#' an error, also in a helper function that it names.
#'
#' It returns finite numbers or logical values, as many every time: a scalar, a
#' vector or an array. The other functions receive them with the names and
#' dimensions of the variable's start, or else of its first draw. Each function
#' is tried before the run to learn these, and later draws match by position.
#'
#' Draw with R's own functions, such as [rnorm()]. Each chain gives R's
#' generator a state of its own.
#'
#' @section Limits:
#' Up to 1,000 conditionals, whose variables hold up to 1,000,000 numbers.
#'
#' @param ... Data for the conditionals, by name. Unnamed arguments fill
#'   `conditionals` and `init`, in that order.
#' @param conditionals A named list with an element for each variable: a
#'   function that draws it, or a [step_metropolis()].
#' @param init A named list of starting values. Only the variables that are used
#'   before they are first drawn need one. An unnamed list holds a start for
#'   each chain, and starts that are far apart make the convergence check
#'   stricter. Given one start, all chains begin there, except that a
#'   [step_metropolis()] disperses its variable in those after the first.
#' @inheritParams run_controls
#' @return An [ergodic_fit], with variables such as `theta`, `beta[1]` and
#'   `Sigma[1,2]`.
#' @seealso `vignette("normal-model")` derives the sampler in the example.
#' @examples
#' # y ~ N(theta, sigma2), with the priors 1 for theta and 1 / sigma2
#' conditionals <- list(
#'   theta = function(sigma2, y) rnorm(1, mean(y), sqrt(sigma2 / length(y))),
#'   sigma2 = function(theta, y) {
#'     1 / rgamma(1, length(y) / 2, rate = sum((y - theta)^2) / 2)
#'   }
#' )
#' gibbs(conditionals, y = midge, init = list(sigma2 = 1))
#' @export
gibbs <- function(..., conditionals, init = NULL, draws = 2500, warmup = NULL,
                  thin = NULL, chains = 4, keep = NULL, seed = NULL,
                  cores = getOption("mc.cores", 2), parallel = "threads",
                  quiet = FALSE, checkpoint = NULL) {
  call <- match.call()
  data <- fill_unnamed(list(...), c("conditionals", "init"), environment())
  check_supplied(conditionals)
  steps <- check_conditionals(conditionals)
  functions <- lapply(steps, `[[`, "f")
  if (!"checkpoint" %in% names(steps)) {
    data <- yield_checkpoint(data, functions, environment())
  }
  controls <- check_controls()
  user <- list(conditionals = functions, args = data)
  supplied <- setdiff(names(call), names(data))
  check_gibbs_data(user, intersect(supplied, control_names))
  steps <- Map(wire_step, names(steps), steps, list(names(steps)), list(data))
  declared <- gibbs_declarations(controls$init)
  for (name in intersect(names(declared), names(steps))) {
    steps[[name]]$declared <- as_declaration(declared[[name]])
  }
  starts <- gibbs_starts(controls$init, steps)
  shapes <- withr::with_seed(1, try_conditionals(user, steps, starts[[1]]))
  model <- gibbs_model(user, steps, shapes)
  walks <- any(vapply(steps, `[[`, TRUE, "metropolis"))
  if (!walks && length(controls$init) == 1 && controls$chains > 1) {
    model$description <- c(model$description, one_start_note)
  }
  start <- function(chain) {
    init <- if (walks && chain > length(starts)) {
      disperse_steps(model, steps)
    } else {
      starts[[min(chain, length(starts))]]
    }
    point <- gibbs_point(model, init)
    again <- intersect(names(declared), names(init))
    init[again] <- Map(restarted, declared[again], init[again])
    structure(point, init = init)
  }
  fit_model(model, controls, start, call)
}

# A conditional does not say which values are possible, so no start is made up.
one_start_note <- paste(
  "All chains began at one point.",
  "A start for each would test for other modes."
)

#' A Metropolis step within a Gibbs sampler
#'
#' Stands in for a full conditional that [gibbs()] can't draw from directly. It
#' needs only the log of the conditional density, up to a constant.
#'
#' The step moves each element \eqn{x} of its variable in turn. It proposes
#' \eqn{u' \sim N(u, s^2)}, where \eqn{u} is \eqn{x} itself, the log of its
#' distance from one bound, or its logit between two, and accepts with
#' probability
#' \deqn{\min\left(1, \frac{p(x' \mid \ldots) \, |dx'/du'|}{p(x \mid \ldots) \,
#'   |dx/du|}\right).}
#' Warm-up tunes each element's \eqn{s} to accept about 44% of proposals, and
#' [acceptance_rate()] gives the mean over a variable's elements. A variable of
#' \eqn{d} elements costs \eqn{d + 1} calls in each iteration.
#'
#' The variable must be continuous, and needs a start in `init`. `-Inf` rejects
#' a proposal. So does `NaN`, which is counted and warned of. The function is
#' checked for mistakes, much as the density of [metropolis()] is. For an
#' ordered vector, a simplex or a matrix, make that start a [parameter()].
#'
#' @param log_conditional A function that returns one number. It takes its own
#'   variable, by name or as its first argument, and any other variables and
#'   data by name.
#' @param lower,upper Bounds: one for all of the variable's elements, one for
#'   each, or some by name.
#' @param ... Must be empty: the data go to [gibbs()].
#' @return An element for the `conditionals` of [gibbs()].
#' @examples
#' # y ~ gamma(shape, rate), with exponential priors of mean 100
#' conditionals <- list(
#'   rate = function(shape, y) rgamma(1, 1 + length(y) * shape, 0.01 + sum(y)),
#'   shape = step_metropolis(lower = 0, function(shape, rate, y) {
#'     sum(dgamma(y, shape, rate, log = TRUE)) - 0.01 * shape
#'   })
#' )
#' gibbs(conditionals, y = islands, init = list(shape = 1))
#' @export
step_metropolis <- function(log_conditional, lower = -Inf, upper = Inf, ...) {
  check_no_dots(...)
  check_supplied(log_conditional)
  if (!rlang::is_closure(log_conditional)) {
    expected <- "a function that you wrote"
    abort_argument("log_conditional", expected, log_conditional)
  }
  bounds <- list(lower = check_reals(lower), upper = check_reals(upper))
  structure(
    c(list(f = log_conditional, metropolis = TRUE), bounds),
    class = "ergodic_step"
  )
}

#' @export
print.ergodic_step <- function(x, ...) {
  writeLines(paste0(
    "A Metropolis step between ", toString(shorten(x$lower)), " and ",
    toString(shorten(x$upper)), ", on the log conditional"
  ))
  print(x$f)
  invisible(x)
}

gibbs_model <- function(user, steps, shapes) {
  space <- new_space(Map(step_declaration, steps, shapes))
  space$shapes <- NULL
  walked <- names(Filter(\(step) step$metropolis, steps))
  drawn <- setdiff(names(steps), walked)
  listing <- function(text, names) {
    if (length(names) > 0) paste0(text, toString(shorten(names, 10)), ".")
  }
  model <- space_model(
    space, family = "gibbs", kernel = "gibbs",
    title = "Your own model, by Gibbs sampling",
    description = c(
      listing("Drawn from full conditionals: ", drawn),
      listing("Moved by Metropolis steps: ", walked)
    ),
    tallies = sprintf(
      "%s[%s]", c("accepted", "not_a_number"), rep(walked, each = 2)
    ),
    calls_r = TRUE, warmup = if (length(walked) > 0) 1000 else 500,
    user = user, shapes = shapes,
    steps = lapply(steps, `[[<-`, "f", NULL)
  )
  model$witness <- witness_values(model)
  model
}
