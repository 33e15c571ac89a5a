#' Gaussian mixture by Gibbs sampling
#'
#' Draws from the posterior of \eqn{y_i \sim \sum_{j=1}^k w_j N(\theta_j,
#' \Sigma_j)}, with the components labelled alike in every draw and chain.
#'
#' An iteration draws each row's component \eqn{z_i}, and then the parameters:
#' \deqn{\Pr(z_i = j) \propto w_j N(y_i \mid \theta_j, \Sigma_j), \quad
#'   w \mid z \sim \mathrm{Dirichlet}(\alpha + n_1, \ldots, \alpha + n_k)}
#' Each \eqn{\theta_j} and \eqn{\Sigma_j} is drawn as in [gibbs_mvnormal()],
#' from the \eqn{n_j} rows of its component. The \eqn{z_i} are not stored, so
#' memory is linear in the data.
#'
#' @section Labels and starts:
#' The posterior is the same under any numbering of the components. So before
#' the run, a variational fit under the prior fixes a reference, numbered by the
#' means in the first column. Each draw is numbered to match it as closely as it
#' can, in weights, means and covariances together. That changes no quantity
#' that is free of the labels. Draws from the prior alone keep their own labels.
#'
#' Chains start around the best four optima of that fit. Each that may hold a
#' few percent of the posterior gets a chain, so the run warns if the chains
#' can't move between them. With fewer chains, or your own `init`, it warns if
#' no draw reaches such an optimum. It may also warn if `k` is more than the
#' data need, since the spare components wander.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `weight` | dirichlet | alpha 1, which is uniform |
#' | `theta` | conjugate, mvnormal, normal | as in [vb_mixture()] |
#' | `Sigma` | inv_wishart, fixed | as in [vb_mixture()] |
#'
#' Every component has the same prior; see [multivariate_priors]. An improper
#' one would make the posterior improper, because a component can be empty.
#'
#' @inheritSection em_mixture Data
#' @section Methods:
#' * `predict(fit)` gives a new row for each draw.
#' * `predict(fit, newdata, type)` with the types `"class"`, `"probability"` and
#'   `"density"` is as for an [ergodic_mixture], averaged over the draws. Beyond
#'   20,000 rows it uses fewer draws, evenly spaced, and never under 200.
#' * `plot(fit)` draws the fitted density or ellipses over the data, and takes
#'   `columns`. So does `plot(fit, "predictive")`, in place of `groups`.
#'
#' @param k The number of components, up to 100.
#' @param init Starts, as in [run_controls]: `weight` is a vector, `theta` is
#'   component by column, and `Sigma` is component by column by column.
#' @inheritParams em_mixture
#' @inheritParams gibbs_mvnormal
#' @param seed A whole number, which leaves R's own generator untouched. `NULL`
#'   takes one from R's generator, so that [set.seed()] works.
#' @return An [ergodic_fit] with the variables `weight[j]`, `theta[j,column]`
#'   and `Sigma[j,a,b]`. The one column of a vector is named `y`.
#' @seealso [em_mixture()], [vb_mixture()], `vignette("mixtures")`.
#' @examples
#' fit <- gibbs_mixture(faithful, k = 2)
#' fit
#' plot(fit)
#' table(predict(fit, type = "class"))
#' @export
gibbs_mixture <- function(y, k, prior = list(), ..., prior_only = FALSE,
                          draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                          init = NULL, keep = NULL, seed = NULL,
                          cores = getOption("mc.cores", 2),
                          parallel = "threads", quiet = FALSE,
                          checkpoint = NULL) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  k <- check_count(k, max = most_components)
  no_data <- missing(y) && prior_only
  data <- if (no_data) {
    no_outcomes(prior)
  } else {
    mixture_data(y, k, controls$quiet)
  }
  check_mixture_size(k, ncol(data$y))
  # Before the search for a start, which can be long.
  if (is.null(keep)) {
    size <- k * max(matrix_part(ncol(data$y)))
    check_memory(controls$draws * controls$chains, size)
  }
  slots <- mixture_slots(ncol(data$y), c("mvnormal", "normal"), "fixed")
  prior <- check_priors(prior, slots, prior_only)
  if (no_data && !all(c("theta", "Sigma") %in% names(prior))) abort_no_priors()
  pilots <- if (!no_data) pilot_runs(data, k, starts = 10, seed = 1)
  # Only default priors need it.
  delayedAssign("lean", lapply(rival_pilots(pilots), leanest_run, data = data))
  prior <- mixture_priors(
    prior, slots, data, lean[[1]], alpha = 1, shared_within(data, lean)
  )
  code <- encode_mixture_priors(prior, colnames(data$y), k)
  modes <- if (prior_only) {
    list(prior_mode(code, k))
  } else {
    posterior_modes(data, pilots, prior)
  }
  model <- mixture_model(data, code, k, prior_only)
  if (k > 1 && !prior_only) {
    model$inputs$reference <- label_reference(model, modes[[1]])
    rivals <- modes[seq_len(rival_count(modes))]
    unstarted <- !is.null(init) | seq_along(rivals) > controls$chains
    model$unstarted <- lapply(rivals[unstarted], `[`, mode_parts)
  }
  start <- mixture_start(controls, model, modes)
  fit_model(model, controls, start, match.call(), prior)
}

mode_parts <- c("components", "moments", "collapsed")

mixture_model <- function(data, code, k, prior_only) {
  columns <- colnames(data$y)
  blocks <- mixture_blocks(k, columns)
  sigma <- matrix(block_names("Sigma", blocks$Sigma), k)
  check_names(rlang::set_names(sigma[1, ]), "y")
  new_model(
    family = "mixture", kernel = "mixture",
    inputs = c(code, list(
      y = if (prior_only) numeric() else data$y, p = length(columns), k = k
    )),
    blocks = blocks, title = "Gaussian mixture, by Gibbs sampling",
    description = describe_mixture(data$y, k),
    headline = c("weight", "theta"),
    shown = c(
      "weight", "theta", sigma[, upper.tri(diag(length(columns)), diag = TRUE)]
    ),
    constant = c(
      if (k == 1) "weight[1]", if (is.infinite(code$prior_df)) sigma
    ),
    prior_only = prior_only, y = data$y, complete = data$complete
  )
}
