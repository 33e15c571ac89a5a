#' The quantile function of any density
#'
#' Inverts the distribution function of a one-dimensional density numerically.
#' Applied to [runif()], the result gives independent draws, which are the
#' yardstick for a Markov chain.
#'
#' For a density \eqn{f} that need not be normalised, let
#' \deqn{F(x) = \int_{-\infty}^x f(t) \, dt \Big/
#'   \int_{-\infty}^\infty f(t) \, dt.}
#' The result is a function \eqn{Q} with \eqn{|F(Q(p)) - p| < 10^{-8}}. If
#' \eqn{U} is uniform on (0, 1), then \eqn{Q(U)} has the density \eqn{f}.
#'
#' `f` is called at some tens of thousands of points, one at a time: first on
#' grids about zero and the bounds and at the numbers in its code and data, then
#' up every peak that those show, and then wherever a cubic between neighbouring
#' points is not yet accurate. Heavy tails, several modes, jumps and integrable
#' poles are all allowed. \eqn{Q} does not call `f` again.
#'
#' @section Limits:
#' The error is absolute, so quantiles beyond a probability of \eqn{10^{-8}}
#' from either end are rough. Where that error can't be met, you get an error
#' that says why: the integral is infinite, mass lies beyond \eqn{10^{150}},
#' 500,000 points don't resolve `f`, or the mass is too concentrated for double
#' precision, as for a normal with mean \eqn{10^9} and sd 1.
#'
#' Beside a pole away from zero, as in Beta(5, 1/2), more than \eqn{10^{-8}} of
#' the mass may lie between two neighbouring doubles. There the quantile is
#' right to the last digit instead. If that holds for over \eqn{10^{-4}} of the
#' mass, as in Beta(1/5, 1/5), it is an error: invert the density of the
#' distance from the pole, or of its logarithm.
#'
#' No search sees everything. A second mode can be missed if it lies at none of
#' the numbers that `f` names (or computes, if it translates), and its sd is
#' under about a thousandth of its distance from zero, from the bounds and from
#' the median of the rest. Close bounds make the search finer.
#'
#' @param f A function of one number that returns its log density. `-Inf` means
#'   that the density is zero. So does `NaN`, with a warning.
#' @param lower,upper The ends of the range. `f` is not called at or beyond
#'   them.
#' @inheritParams metropolis
#' @return A function of a vector of probabilities `p`. It gives `lower` at 0,
#'   `upper` at 1, and `NA` at `NA`.
#' @seealso `vignette("random-variates")`.
#' @examples
#' q <- inverse_cdf(function(x) log(x) + 5 * log(1 - x), lower = 0, upper = 1)
#' q(c(0.025, 0.5, 0.975))
#' qbeta(c(0.025, 0.5, 0.975), 2, 6)
#'
#' # Independent draws from a posterior: a Cauchy location, with a flat prior
#' log_posterior <- function(theta, y) sum(dcauchy(y, theta, log = TRUE))
#' q <- inverse_cdf(log_posterior, y = c(-4, 3, 5))
#' hist(q(runif(10000)), breaks = 100)
#' @export
inverse_cdf <- function(f, ..., lower = -Inf, upper = Inf, log = TRUE) {
  check_function(f)
  check_claims(f, match.call(), names(formals()))
  density <- as_density(f, list(...), 0, log)
  density$space <- narrow_space(density$space, unname(lower), unname(upper))
  bounds <- c(density$space$lower, density$space$upper)
  model <- density_target(density)
  may_guess <- missing(log)
  run_density(model, function(inputs) {
    evaluate <- function(x) {
      values <- .Call(C_log_densities, c(inputs, list(x = x)))
      if (length(values) < length(x)) {
        explain_failure(model, x[length(values) + 1])
      }
      values
    }
    invert_density(model, evaluate, bounds, may_guess)
  })
}

invert_density <- function(model, evaluate, bounds, may_guess) {
  log <- model$log
  ends <- bounds[is.finite(bounds)]
  grid <- list(
    x = ends, value = rep(Inf, length(ends)), bounds = bounds,
    evaluate = evaluate
  )
  graph <- density_graph(model)
  marks <- landmarks(model$user, graph)
  grid <- add_points(grid, c(first_search(bounds), marks))
  check_support(model, grid)
  finite <- which(is.finite(grid$value))
  best <- grid$x[finite[which.max(grid$value[finite])]]
  if (length(best) > 0) check_mistakes(model, best, graph, may_guess)
  grid <- refine_grid(grid)
  # Other modes are likeliest near the mass, on its own scale.
  quartiles <- quantile_function(grid)(1:3 / 4)
  nearby <- around(quartiles[2], diff(quartiles[-2]) * search_distances(-2, 4))
  grid <- refine_grid(add_points(grid, nearby))
  check_resolution(grid, log)
  quantile <- quantile_function(grid)
  warn_undefined(grid$undefined, quantile(c(1e-6, 1 - 1e-6)))
  quantile
}

check_support <- function(model, grid) {
  found <- grid$x[grid$value > -Inf & !grid$x %in% grid$bounds]
  if (length(found) == 0) {
    abort(c(
      "The density is zero or NaN at every point that was tried.",
      i = "Give {.arg lower} and {.arg upper} close around its mass, and compute
           its logarithm directly, which does not round to zero."
    ))
  }
  whole <- abs(found - round(found)) <= 2e-7 * pmax(abs(found), 1)
  if (all(whole) && diff(range(found)) > 0.5 && min(abs(found)) < 1e5) {
    abort_discrete(model, 1)
  }
}

# Rounding a quantile to a double moves its probability by up to half the mass
# between two doubles. Beside a pole no quantile function can help that, so it
# is allowed for a sliver of the mass.
check_resolution <- function(grid, log) {
  width <- diff(grid$x)
  middle <- grid$x[-1] - width / 2
  spacing <- 2^(floor(log2(abs(middle))) - 52)
  spacing <- ifelse(splittable(grid$x, seq_along(width)), spacing, width)
  mass <- proportions(grid$fit$mass)
  jump <- mass * spacing / width
  crowded <- which(jump / 2 > 1e-8 - integration_error)
  poles <- grid$x[grid$value == Inf]
  at_pole <- vapply(crowded, FUN.VALUE = TRUE, function(gap) {
    any(abs(poles - middle[gap]) < 1e6 * spacing[gap])
  })
  if (!all(at_pole) || sum(mass[crowded]) > 1e-4) {
    abort(c(
      "The density piles up at {signif(round(middle[which.max(jump)], 250), 7)},
       too tightly for quantiles to be within 1e-8 in probability.",
      i = "Check that its integral is finite. If it is, use a variable that
           spreads the mass out, such as the distance from that point or the
           logarithm of that."
    ))
  }
  if (!log && max(grid$value[grid$value < Inf]) < -680) {
    abort("{.arg f} is too near zero to be accurate. Return its logarithm.")
  }
}

# Far from the mass, NaN is only overflow.
warn_undefined <- function(undefined, bulk) {
  near <- undefined[abs(undefined - mean(bulk)) < 2 * diff(bulk)]
  if (length(near) > 0) {
    warn(class = "ergodic_nan", c(
      "{.arg f} was NaN at some points, such as
       {format_number(near[ceiling(length(near) / 2)])}. The density was taken
       to be zero there.",
      i = "If that is right, say so with {.arg lower} and {.arg upper}, or
           return {.code -Inf}."
    ))
  }
}

quantile_function <- function(grid) {
  kept <- grid$fit$mass > 0
  below <- c(0, cumsum(grid$fit$mass[kept]))
  below <- below / below[length(below)]
  steps <- seq(0, 1, length.out = sum(kept))
  new_quantile_function(list(
    pieces = grid$fit$pieces[, kept], below = below, bounds = grid$bounds,
    guide = findInterval(steps, below, all.inside = TRUE, left.open = TRUE) - 1
  ))
}

# The function keeps only its table, not `f` or the data.
new_quantile_function <- function(table) {
  force(table)
  structure(class = c("ergodic_quantiles", "function"), function(p, ...) {
    check_no_dots(...)
    check_supplied(p)
    expected <- "probabilities from 0 to 1"
    if (!is.numeric(p) && !identical(p, NA)) abort_argument("p", expected, p)
    x <- .Call(C_quantiles, table, as.double(p))
    if (is.null(x)) abort_argument("p", expected, p[[which(p < 0 | p > 1)[1]]])
    if (!is.object(p)) attributes(x) <- attributes(p)
    x
  })
}

#' @export
print.ergodic_quantiles <- function(x, ...) {
  writeLines("A quantile function q(p). Draw from it with q(runif(n)).")
  p <- c(0.025, 0.25, 0.5, 0.75, 0.975)
  print(x(stats::setNames(p, paste0(100 * p, "%"))), ...)
  invisible(x)
}
