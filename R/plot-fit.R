#' Plot a fit
#'
#' With no `type`, shows what the model is for: for two groups, the posterior of
#' their difference.
#'
#' @section Types:
#' * `"posterior"`: each variable's density with its interval shaded, and its
#'   prior where that has a formula. A one-dimensional density from
#'   [metropolis()] gets a histogram under the normalised target. More than 12
#'   variables get a row each. It takes `level`, `interval` (`"central"` or
#'   `"hdi"`), `reference` (a value to mark), `rope` (the two ends of a region
#'   of practical equivalence) and `prior = FALSE`.
#' * `"trace"`: the draws in order. A long chain is reduced to the lowest and
#'   highest of each stretch, so no excursion is lost.
#' * `"rank"`: how each chain's draws rank among all. Chains that agree are
#'   flat. It takes `bins`.
#' * `"acf"`: each chain's autocorrelation, up to `lags`.
#' * `"pairs"`: up to 8 variables against each other, with divergent draws
#'   marked.
#' * `"path"`: the first `steps` draws of one `chain` over the joint density of
#'   two variables. A Gibbs sampler that updates them in turn moves at right
#'   angles, and a point grows where Metropolis rejects and stays. Fit with
#'   `warmup = 0, thin = 1` to see every step from the start.
#' * `"predictive"`: the data against `replicates` data sets from
#'   [simulate()][simulate.ergodic_fit]. It takes the labels of up to 12
#'   `groups`, or of columns where there are several outcomes.
#'
#' Some models add types of their own, which their help pages describe.
#'
#' @param x,object A fit.
#' @param type One of the types below, or `NULL`.
#' @param ... The type's own arguments, by name. Those below, but for
#'   `"predictive"`, take `variables`, as in [summary()][summary.ergodic_fit].
#'   Without it, the diagnostics show up to 12 variables, those that failed the
#'   convergence check first.
#' @return A ggplot object.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' plot(fit)
#' plot(fit, "posterior", variables = "effect_size", rope = c(-0.1, 0.1))
#' @export
plot.ergodic_fit <- function(x, type = NULL, ...) {
  x <- check_is_fit(x)
  own <- own_plots(x)
  types <- c(own, shared_plots()[setdiff(names(shared_plots()), names(own))])
  if (is.null(type)) {
    # Arguments that only the posterior plot takes ask for that plot.
    asked <- setdiff(...names(), c("", names(formals(own$default %||% plot))))
    posterior <- any(asked %in% names(formals(plot_posterior)))
    type <- if (is.null(own$default) || posterior) "posterior" else "default"
  }
  types[[check_choice(type, names(types))]](x, ...)
}

#' @rdname plot.ergodic_fit
#' @exportS3Method ggplot2::autoplot ergodic_fit
autoplot.ergodic_fit <- function(object, # nolint: object_name.
                                 type = NULL, ...) {
  plot(object, type, ...)
}

shared_plots <- function() {
  list(
    posterior = plot_posterior, trace = plot_trace, rank = plot_rank,
    acf = plot_acf, pairs = plot_pairs, path = plot_path
  )
}

# The names that the user asked for, or else the kept ones among `usual`.
plot_variables <- function(fit, variables, usual) {
  kept <- fit_variables(fit)
  if (!is.null(check_quoted(variables))) {
    return(kept[select_variables(variables, kept)])
  }
  kept[preferred_positions(kept, usual)]
}
