#' Gaussian mixture by variational Bayes
#'
#' Approximates the posterior of \eqn{y_i \sim \sum_{j=1}^k w_j N(\theta_j,
#' \Sigma_j)}, and empties the components that the data don't need. So `k` is
#' only an upper limit.
#'
#' The approximation \eqn{q} makes the rows' components \eqn{z} independent of
#' the parameters, and maximises the lower bound
#' \deqn{E_q[\log p(y, z, w, \theta, \Sigma) - \log q] \le \log p(y).}
#' An iteration finds the shares
#' \deqn{r_{ij} \propto \exp E_q[\log w_j + \log N(y_i \mid \theta_j,
#'   \Sigma_j)],}
#' and makes the conjugate updates with the rows weighted by them. The bound
#' never falls. Starts and leaps are those of [em_mixture()]. Each component is
#' then emptied in turn, and stays empty if that raises the bound.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `weight` | dirichlet | alpha 0.001, which favours few components |
#' | `theta` | conjugate | at the mean, wide enough to reach every component |
#' | `Sigma` | inv_wishart | df \eqn{p + 2}, scale \eqn{(p + 2) W} |
#'
#' Every component has the same prior; see [multivariate_priors]. \eqn{W} is the
#' spread within components: the harmonic mean of their covariances in a short
#' run of EM, after merging as many of them as the bound favours. So it shrinks
#' as `k` grows to about what the data need, and does not depend on how far
#' apart the components are. A component on tied rows earns a warning of class
#' `ergodic_collapsed`.
#'
#' @inheritSection em_mixture Data
#' @param k The most components, up to 100.
#' @param prior A list of [multivariate_priors], keyed by variable name.
#' @inheritParams em_mixture
#' @return An [ergodic_mixture]. Its `weight` and `theta` are means under
#'   \eqn{q}, and its `Sigma` is the inverse of the mean precision. It also has
#'   the `bound`, the `prior` that was used, and `counts`, the rows that each
#'   component holds. A component with under half a row is `emptied`, and takes
#'   no part in predictions.
#' @references C. M. Bishop (2006). *Pattern Recognition and Machine Learning*,
#'   section 10.2. Springer.
#' @seealso [em_mixture()], [gibbs_mixture()], `vignette("mixtures")`.
#' @examples
#' fit <- vb_mixture(faithful, k = 6)
#' fit
#' plot(fit)
#' @export
vb_mixture <- function(y, k, prior = list(), ..., tol = 1e-8, max_iter = 2000,
                       starts = 20, seed = 1, quiet = FALSE) {
  check_no_dots(...)
  search <- check_search()
  k <- check_count(k, max = most_components)
  data <- mixture_data(y, k, search$quiet)
  slots <- mixture_slots(ncol(data$y))
  prior <- check_priors(prior, slots)
  pilots <- pilot_runs(data, k, search$starts, search$seed)
  lean <- leanest_run(data, pilots[[1]])
  prior <- mixture_priors(prior, slots, data, lean, alpha = 0.001)
  code <- encode_mixture_priors(prior, colnames(data$y), k)

  starts <- lapply(finalists(pilots), full_start, data)
  if (nrow(data$y) > 5 * nrow(data$sample)) {
    starts <- list(final_runs(data, starts, 1e-5, 10, code)[[1]]$start)
  }
  spare <- k - nrow(lean$moments)
  if (spare > 0) {
    empty <- matrix(0, spare, ncol(lean$moments))
    starts <- c(starts, list(rbind(full_start(lean, data), empty)))
  }
  starts <- lapply(starts, empty_components, data, code)
  run <- final_runs(data, starts, search$tol, search$max_iter, code)[[1]]
  warn_iteration_limit(run, search$max_iter)
  warn_tied_components(run, code$prior_scale)
  new_mixture(
    "ergodic_vb", run, data, match.call(), prior = prior, bound = run$value
  )
}

# Two components that share one cluster can take thousands of iterations to
# become one. So each is emptied on trial, the smallest first. Returns the start
# that did best.
empty_components <- function(start, data, prior) {
  best <- short_climb(start, data, prior)
  repeat {
    reached <- best$value
    for (j in order(best$moments[, 1])) {
      held <- !is_emptied(best)
      if (!held[j] || sum(held) == 1) next
      moments <- best$moments
      moments[j, c(1, matrix_part(ncol(data$y)))] <- 0
      run <- short_climb(moments, data, prior, best$value)
      if (run$value > best$value && is_emptied(run)[j]) best <- run
    }
    if (best$value == reached) break
  }
  best$start
}

# Under a small alpha an empty component stays empty, so it is left out of the
# passes. All that it adds to the bound is in the Dirichlet's constant.
short_climb <- function(start, data, prior, rival = -Inf) {
  alpha <- prior$prior_alpha
  live <- start[, 1] > 0 | alpha > 0.01
  constant <- \(k) lbeta(k * alpha, nrow(data$y))
  rest <- constant(length(live)) - constant(sum(live))
  run <- climb(
    data$y, data$spread, start[live, , drop = FALSE], 1e-7, 30, prior,
    rival - rest
  )
  list(
    start = start, moments = replace(start, live, run$moments),
    value = run$value + rest, collapsed = FALSE
  )
}
