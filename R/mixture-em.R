#' Gaussian mixture by maximum likelihood
#'
#' Fits \eqn{y_i \sim \sum_{j=1}^k w_j N(\theta_j, \Sigma_j)}, with a full
#' covariance matrix for each component, by the EM algorithm.
#'
#' An iteration finds each component's share of each row,
#' \deqn{r_{ij} \propto w_j N(y_i \mid \theta_j, \Sigma_j),}
#' and sets \eqn{w_j}, \eqn{\theta_j} and \eqn{\Sigma_j} to the proportion, mean
#' and covariance of the rows weighted by \eqn{r_{ij}}. That step crawls where
#' components overlap. So every other iteration tries a quasi-Newton
#' leap (L-BFGS, with the step of EM as its first guess), and keeps it only if
#' it gains. The log likelihood never falls.
#'
#' @section Starts:
#' The first start is [stats::kmeans()] on standardised columns. The others vary
#' its seeds and its metric, or nest the components. Unless most reach one
#' optimum, as many moves follow, and more while they gain. Each shifts a
#' component of the best fit to share another's place. All this is on a sample
#' of 2,000 rows or more, and the best few fits go on to all the rows. A climb
#' that is too slow to catch the best so far is given up. For one `seed`, the
#' order of the rows and of the columns, and their units, make no difference.
#' Components are numbered by their means in the first column.
#'
#' @section Collapse:
#' The likelihood is unbounded where a component shrinks onto tied rows, or onto
#' \eqn{p + 1} rows or fewer in \eqn{p} columns. Such a component keeps its last
#' covariance, and the fit counts as collapsed. A sound fit is always preferred,
#' among starts and among values of `k`. If most starts collapse, there is a
#' warning of class `ergodic_collapsed`. So there is if BIC chooses a fit with
#' under \eqn{3p} rows in a component, which small samples often invite.
#'
#' @section Data:
#' Rows with a missing value are dropped, and counted in a message. Infinite
#' values, text, factors, and constant or collinear columns are errors. A last
#' row of totals, or a first column of row numbers, earns a warning.
#'
#' There may be up to 300 columns, with values below 1e90 in size and spreads
#' above 1e-90. With \eqn{p} columns, \eqn{k p^2} may be up to 250,000.
#' Memory is linear in the data. An iteration takes time in proportion to
#' \eqn{n k p^2}, and components that overlap need more iterations.
#'
#' @param y A numeric vector, matrix or data frame.
#' @param k The number of components, up to 100. Given several numbers, the fit
#'   with the smallest [BIC()] is returned.
#' @param ... Must be empty.
#' @param tol A climb stops when its last three steps gain less than this for
#'   each row.
#' @param max_iter The most iterations of a climb, up to a million. Reaching it
#'   earns a warning.
#' @param starts The number of starts, up to 1,000.
#' @param seed Seeds the starts, and leaves R's own generator untouched. It is
#'   fixed by default, so that the same data always give the same estimates. To
#'   try other starts, change it, or give `NULL`, which follows [set.seed()].
#' @param quiet `TRUE` silences messages, but never warnings.
#' @return An [ergodic_mixture] that also has `logLik()`. Its `bic` is a table
#'   of each `k` that was tried.
#' @seealso [vb_mixture()], [gibbs_mixture()], `vignette("mixtures")`.
#' @examples
#' fit <- em_mixture(faithful, k = 1:4)
#' fit
#' plot(fit)
#' predict(fit, data.frame(eruptions = 3, waiting = 67), type = "probability")
#' @export
em_mixture <- function(y, k, ..., tol = 1e-8, max_iter = 2000, starts = 20,
                       seed = 1, quiet = FALSE) {
  check_no_dots(...)
  search <- check_search()
  k <- sort(unique(check_numbers(k)))
  k <- vapply(k, check_count, 0, max = most_components, arg = "k")
  data <- mixture_data(y, max(k), search$quiet)
  runs <- lapply(k, best_em_run, data, search)
  table <- bic_table(runs, data)
  run <- runs[[order(table$collapsed, table$BIC)[1]]]
  warn_iteration_limit(run, search$max_iter)
  warn_em_collapse(run)
  if (length(k) > 1 && is_sound(run)) warn_thin_component(run, ncol(data$y))
  new_mixture("ergodic_em", run, data, match.call(), bic = table)
}

best_em_run <- function(k, data, search) {
  pilots <- pilot_runs(data, k, search$starts, search$seed)
  starts <- lapply(finalists(pilots), function(run) {
    sampled <- nrow(data$sample) < nrow(data$y)
    if (sampled) full_start(run, data) else run$start
  })
  runs <- final_runs(data, starts, search$tol, search$max_iter)
  # A start that collapsed on the sample may have recovered on all the rows.
  fragile <- !all(vapply(runs, is_sound, TRUE)) &&
    mean(vapply(pilots, is_sound, TRUE)) < 0.5
  c(runs[[1]], list(fragile = fragile))
}

bic_table <- function(runs, data) {
  p <- ncol(data$y)
  k <- vapply(runs, \(run) nrow(run$moments), 0)
  log_lik <- vapply(runs, `[[`, 0, "value")
  df <- mixture_unknowns(k, p)
  list2DF(list(
    k = k, logLik = log_lik, df = df,
    BIC = df * log(nrow(data$y)) - 2 * log_lik,
    converged = vapply(runs, `[[`, TRUE, "converged"),
    collapsed = !vapply(runs, is_sound, TRUE)
  ))
}

warn_em_collapse <- function(run) {
  collapsed <- as.character(which(run$collapsed[label_order(run)]))
  if (length(collapsed) > 0 || run$fragile) {
    warn(class = "ergodic_collapsed", c(
      if (length(collapsed) > 0) {
        "Component{?s} {collapsed} collapsed onto tied rows or too few rows,
         where the likelihood has no maximum."
      } else {
        "From most starts a component collapsed onto tied rows or too few rows.
         This fit is the best of the others."
      },
      i = "Try a smaller {.arg k}, or {.fn vb_mixture}, whose prior keeps each
           component's spread from zero."
    ))
  }
}

# A few rows can lie near a plane by chance, and gain more than BIC charges.
warn_thin_component <- function(run, p) {
  rows <- round(min(run$moments[, 1]))
  if (nrow(run$moments) > 1 && rows < 3 * p) {
    warn(class = "ergodic_collapsed", c(
      "BIC chose {nrow(run$moments)} components, but one has only {rows} rows in
       {p} columns, and may be a chance clump.",
      i = "Compare {.fn vb_mixture}, which is not drawn to such clumps."
    ))
  }
}

#' @rdname ergodic_mixture
#' @export
logLik.ergodic_em <- function(object, ...) {
  check_no_dots(...)
  row <- object$bic[object$bic$k == object$k, ]
  structure(row$logLik, df = row$df, nobs = nrow(object$y), class = "logLik")
}
