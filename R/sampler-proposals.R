most_correlated <- 1000

#' Proposals for Metropolis chains
#'
#' `proposal_adaptive()` tunes itself in warm-up. The others are used exactly as
#' given, on your own scale, from the start that you give. A proposal beyond the
#' bounds is rejected, never drawn again.
#'
#' * `proposal_adaptive()` learns the target's centre and covariance, on a scale
#'   without bounds. It then mixes an independent multivariate t, a random walk
#'   and moves of one parameter at a time, in shares that suit the target.
#' * `proposal_normal()` proposes \eqn{y \sim N(x, \mathrm{sd}^2)} from \eqn{x}.
#' * `proposal_uniform(half_width = )` adds a uniform step.
#'   `proposal_uniform(min = , max = )` ignores the current point. It is an
#'   error if more than a millionth of the target is found outside that range,
#'   along a line through its best point or through an extreme draw.
#' * `proposal_custom()` calls your functions, and so serves for discrete states
#'   too. Two slips in `draw` are errors: one random step for all parameters,
#'   and, for one parameter with no correction, ignoring `from` without being
#'   uniform over the whole target.
#'
#' @section A custom proposal is checked:
#' After the run, a copy of it is called some thousands of times. You are
#' warned, and the fit is not called converged, if its steps are out of
#' balance, as when the Hastings term is missing or reversed; if it cuts off
#' part of the target; or if it moves all parameters alike. The check can miss a
#' bias of under about a tenth of a standard deviation, and it leaves out
#' proposals that keep to a curved surface, such as a sphere.
#'
#' @section Limits:
#' The adaptive proposal and a `covariance` take up to 1,000 parameters, and the
#' independent uniform up to 100.
#'
#' @param sd,half_width,min,max One number for all parameters, or one for each,
#'   in order or by name.
#' @param covariance The step's covariance matrix, in place of `sd`.
#' @param draw `draw(from)` returns a proposed point.
#' @param log_density `log_density(to, from)` is the log density, or log
#'   probability, of proposing `to`. It gives the Hastings correction. `NULL`
#'   declares that the proposal is symmetric. The points go in the other order
#'   if the arguments' names plainly say so, as `(current, proposed)`,
#'   `(x_old, x_new)` and `(x, x_star)` do, but `(x, y)` does not.
#' @param ... Must be empty.
#' @return An `ergodic_proposal`, for [metropolis()].
#' @examples
#' bell <- function(x) -x^2 / 2
#' acceptance_rate(metropolis(bell, 0, proposal = proposal_adaptive()))
#' acceptance_rate(metropolis(bell, 0, proposal = proposal_normal(2.4)))
#' wide <- proposal_uniform(half_width = 5)
#' acceptance_rate(metropolis(bell, 0, proposal = wide))
#'
#' # A Poisson distribution, by steps of one
#' step <- proposal_custom(function(from) from + sample(c(-1, 1), 1))
#' metropolis(function(k) dpois(k, 2, log = TRUE), init = 2, lower = 0,
#'            proposal = step, thin = 3)
#' @name proposals
#' @export
proposal_adaptive <- function(...) {
  check_no_dots(...)
  new_proposal("adaptive")
}

#' @rdname proposals
#' @export
proposal_normal <- function(sd, ..., covariance) {
  check_no_dots(...)
  if (missing(sd) == missing(covariance)) {
    abort("Give one of {.arg sd} and {.arg covariance}.")
  }
  if (missing(sd)) {
    if (NROW(covariance) > most_correlated) {
      abort("{.arg covariance} has over {format_count(most_correlated)} rows.")
    }
    covariance <- check_covariance(covariance)
    return(new_proposal("correlated", covariance = covariance))
  }
  if (NCOL(sd) > 1) abort("Give a matrix by name, as {.arg covariance}.")
  new_proposal("normal", sd = check_numbers(sd, positive = TRUE))
}

#' @rdname proposals
#' @export
proposal_uniform <- function(..., half_width, min, max) {
  check_no_dots(...)
  if (missing(half_width) == (missing(min) && missing(max))) {
    abort("Give either {.arg half_width}, or {.arg min} and {.arg max}.")
  }
  if (missing(half_width)) {
    new_proposal(
      "independent", min = check_numbers(min), max = check_numbers(max)
    )
  } else {
    new_proposal("uniform", half_width = check_numbers(half_width, TRUE))
  }
}

#' @rdname proposals
#' @export
proposal_custom <- function(draw, log_density = NULL, ...) {
  check_no_dots(...)
  if (!is.null(log_density)) check_function(log_density)
  given <- log_density
  if (is.function(given) && takes_from_first(given)) {
    log_density <- function(to, from) given(from, to)
  }
  new_proposal("custom", draw = check_function(draw), log_density = log_density)
}

takes_from_first <- function(f) {
  # `x_new` says which point it is, but `proposal_mean` does not.
  says <- function(words, end = "$") {
    pattern <- paste0("(^|[._])(", words, ")", end)
    grepl(pattern, names(formals(f))[1:2], ignore.case = TRUE)[1:2] %in% TRUE
  }
  from <- says("from|cur|curr|current|old|prev|previous", "($|[._])")
  to <- says("to|new|next|prop|proposed|proposal|cand|candidate|star")
  (from[1] || to[2]) && !from[2] && !to[1]
}

new_proposal <- function(kind, ...) {
  structure(list(kind = kind, ...), class = "ergodic_proposal")
}

#' @export
format.ergodic_proposal <- function(x, ...) {
  switch(x$kind,
    adaptive = "adaptive",
    normal = paste("normal random walk, sd", format_parameter(x$sd)),
    correlated = "normal random walk with a given covariance",
    uniform = paste(
      "uniform random walk, half-width", format_parameter(x$half_width)
    ),
    independent = paste(
      "independent uniform from", format_parameter(x$min),
      "to", format_parameter(x$max)
    ),
    custom = paste0("custom", if (is.null(x$log_density)) ", symmetric")
  )
}

#' @export
print.ergodic_proposal <- function(x, ...) {
  writeLines(paste("Proposal:", format(x)))
  invisible(x)
}

# The inputs of src/samplers/metropolis.c.
encode_proposal <- function(proposal, density) {
  variables <- density$space$variables
  each <- function(arg) per_variable(proposal[[arg]], variables, arg)
  kinds <- c("normal", "correlated", "uniform", "independent", "custom")
  list(
    proposal = match(proposal$kind, kinds) - 1,
    spread = switch(proposal$kind,
      normal = each("sd"),
      correlated = step_factor(proposal$covariance, variables),
      uniform = each("half_width"),
      independent = cbind(each("min"), each("max"))
    )
  )
}

step_factor <- function(covariance, variables) {
  if (nrow(covariance) != length(variables)) {
    abort(
      "{.arg covariance} has {nrow(covariance)} row{?s} for
       {length(variables)} parameter{?s}."
    )
  }
  order <- match(variables, colnames(covariance))
  if (anyNA(order)) {
    if (any(order != seq_along(order), na.rm = TRUE)) {
      abort(
        "{.arg covariance} names some parameters, but not
         {.code {shorten(variables[is.na(order)])}}."
      )
    }
    order <- seq_along(variables)
  }
  t(chol(covariance[order, order]))
}

# Gives a proposed point, then the log of its Hastings correction.
custom_proposer <- function(model) {
  draw <- model$user$proposal$draw
  log_density <- model$user$proposal$log_density
  function(from) {
    to <- check_proposed(draw(from), from, model)
    if (is.null(log_density) || !in_space(model$space, to)) {
      return(c(to, 0))
    }
    back <- log_density(from, to)
    forth <- log_density(to, from)
    if (!is_number(forth) || !is_number(back) && !isTRUE(back == -Inf)) {
      abort(
        "The proposal's {.arg log_density} must be one number, and finite for
         what {.arg draw} gave. From {format_point(from, model$variables)} to
         {format_point(to, model$variables)} it is {describe_value(forth)}, and
         back it is {describe_value(back)}."
      )
    }
    c(to, back - forth)
  }
}

check_proposed <- function(to, from, model) {
  if (!is.numeric(to) || length(to) != length(from) || anyNA(to)) {
    abort(
      "The proposal's {.arg draw} must return {length(from)} number{?s}, but
       from {format_point(from, model$variables)} it gave {describe_value(to)}."
    )
  }
  if (!identical(names(to), names(from))) {
    # c(a = x["a"]) is named "a.a".
    given <- sub("^(.+)[.]\\1$", "\\1", names(to))
    if (setequal(names(to), names(from))) given <- names(to)
    if (length(given) > 0 && setequal(given, names(from))) {
      to <- to[match(names(from), given)]
    }
    names(to) <- names(from)
  }
  to
}
