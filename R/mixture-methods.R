#' A fitted mixture
#'
#' [em_mixture()] and [vb_mixture()] return an `ergodic_mixture`. It is plain R
#' data, with these elements:
#'
#' * `k`, and the estimates: `weight`, `theta` (component by column) and `Sigma`
#'   (component by column by column).
#' * `trace`: the log likelihood, or the bound, after each of the `iterations`
#'   of the final climb, and whether that `converged`.
#'
#' @param x,object A fitted mixture.
#' @param newdata Rows to predict, with the columns of the data. `NULL` gives
#'   the data's own rows, dropped ones included. A row with a missing value gets
#'   `NA`.
#' @param type For `predict()`, what to give for each row: its most probable
#'   component, the probability of each, or the mixture's density. For `plot()`,
#'   `"density"` draws the fit over the data, `"trace"` draws the climb, and
#'   `"bic"` compares the values of `k` that [em_mixture()] tried.
#' @param columns One column, for a density over a histogram, or two, for
#'   ellipses over a scatter plot. The default is the first two.
#' @param digits Significant digits to print.
#' @param nsim,seed As in [stats::simulate()].
#' @param ... Must be empty.
#' @return `coef()` gives the estimates, named as the variables of
#'   [gibbs_mixture()] are. `summary()` gives a data frame of each component's
#'   weight, means and standard deviations. `predict()` gives a vector, or for
#'   `"probability"` a matrix with a column for each component. `plot()` gives a
#'   ggplot object, whose ellipses hold 50% and 95% of each component.
#' @examples
#' fit <- em_mixture(faithful$waiting, k = 2)
#' coef(fit)
#' predict(fit, c(55, 67, 80), type = "probability")
#' plot(fit)
#' @name ergodic_mixture
NULL

new_mixture <- function(class, run, data, call, ...) {
  order <- label_order(run)
  components <- run$components[order, , drop = FALSE]
  p <- ncol(data$y)
  blocks <- mixture_blocks(length(order), colnames(data$y))
  shape <- \(part, labels) array(components[, part], lengths(labels), labels)
  structure(class = c(class, "ergodic_mixture"), capture_globals(list(
    format = 1L, call = own_call(call), k = length(order),
    weight = components[, 1], theta = shape(mean_part(p), blocks$theta),
    Sigma = shape(matrix_part(p), blocks$Sigma),
    counts = run$moments[order, 1], emptied = is_emptied(run)[order],
    collapsed = run$collapsed[order], trace = run$trace,
    iterations = length(run$trace), converged = run$converged,
    y = data$y, complete = data$complete, ...
  )))
}

# The components as predictions use them.
held_components <- function(fit) {
  weight <- fit$weight * !fit$emptied
  matrix(c(weight / sum(weight), fit$theta, fit$Sigma), fit$k)
}

describe_mixture <- function(y, k) {
  paste0(
    "Rows of ", describe_outcomes(y), " come from ", k, " normal component",
    if (k > 1) "s", ", each with a weight, a mean theta and a covariance Sigma."
  )
}

#' @rdname ergodic_mixture
#' @export
print.ergodic_mixture <- function(x, ..., digits = 4) {
  em <- inherits(x, "ergodic_em")
  writeLines(c(
    paste("Gaussian mixture, by", if (em) "EM" else "variational Bayes"),
    wrap_lines(describe_mixture(x$y, sum(!x$emptied)), indent = 2),
    prior_lines(x$prior), ""
  ))
  table <- summary(x)[!x$emptied, ]
  print(table, digits = check_count(digits, max = 22), row.names = FALSE)
  if (NROW(x$bic) > 1) {
    writeLines(c("", "The smallest BIC chose k:"))
    print_bic(x$bic, x$k)
  }
  writeLines(c("", wrap_lines(c(
    if (any(x$emptied)) {
      paste("Emptied", sum(x$emptied), "of", x$k, "components.")
    },
    if (any(x$collapsed)) {
      paste0("Collapsed: component ", toString(which(x$collapsed)), ".")
    },
    sprintf(
      "%s %.2f. %s after %s iteration%s.",
      if (em) "Log likelihood" else "Lower bound", x$trace[x$iterations],
      if (x$converged) "Converged" else "Not converged",
      format_count(x$iterations), if (x$iterations > 1) "s" else ""
    )
  ))))
  invisible(x)
}

print_bic <- function(table, k) {
  notes <- cbind(table$k == k, table$collapsed, !table$converged) |>
    apply(1, \(is) toString(c("chosen", "collapsed", "not converged")[is]))
  print(row.names = FALSE, data.frame(
    k = table$k, logLik = sprintf("%.2f", table$logLik), df = table$df,
    BIC = sprintf("%.2f", table$BIC), ` ` = format(notes), check.names = FALSE
  ))
}

#' @rdname ergodic_mixture
#' @export
summary.ergodic_mixture <- function(object, ...) {
  check_no_dots(...)
  columns <- colnames(object$y)
  variances <- matrix(object$Sigma, object$k)[, diag(length(columns)) == 1]
  values <- matrix(c(object$theta, sqrt(variances)), object$k)
  colnames(values) <- c(
    block_names("theta", list(columns)), block_names("sd", list(columns))
  )
  data.frame(
    component = seq_len(object$k), weight = object$weight, values,
    check.names = FALSE
  )
}

#' @rdname ergodic_mixture
#' @export
coef.ergodic_mixture <- function(object, ...) {
  check_no_dots(...)
  blocks <- mixture_blocks(object$k, colnames(object$y))
  stats::setNames(
    c(object$weight, object$theta, object$Sigma),
    block_variables(blocks)
  )
}

#' @rdname ergodic_mixture
#' @importFrom stats nobs
#' @export
nobs.ergodic_mixture <- function(object, ...) nrow(object$y)

mixture_types <- c("class", "probability", "density")

#' @rdname ergodic_mixture
#' @export
predict.ergodic_mixture <- function(object, newdata = NULL,
                                    type = c("class", "probability", "density"),
                                    ...) {
  check_no_dots(...)
  type <- check_choice(type, mixture_types)
  predict_rows(object, rbind(c(held_components(object))), newdata, type)
}

# `data` has the fitted rows `y`, and says which were `complete`.
predict_rows <- function(data, parameters, newdata, type) {
  y <- data$y
  complete <- data$complete
  if (!is.null(newdata)) {
    y <- new_outcomes(newdata, colnames(y))
    complete <- stats::complete.cases(y)
    y <- y[complete, , drop = FALSE]
  }
  if (is.null(complete)) abort_no_rows()
  some <- spaced(nrow(parameters), max(200, 2e8 %/% (nrow(y) + 1)))
  rows <- mixture_rows(y, parameters[some, , drop = FALSE])
  found <- .Call(C_mixture_average, rows, type == "density")
  if (!all(complete)) {
    found <- found[replace(cumsum(complete), !complete, NA), , drop = FALSE]
  }
  switch(type,
    class = max.col(found, "first"),
    probability = structure(found, dimnames = list(NULL, seq_len(rows$k))),
    density = c(found)
  )
}

# `theta` holds the components' means, a row for each.
fitted_mixture <- function(data, parameters, theta) {
  shares <- predict_rows(data, parameters, NULL, "probability")
  expected <- shares[data$complete, , drop = FALSE] %*% theta
  list(y = data$y, expected = structure(expected, dimnames = dimnames(data$y)))
}

#' @rdname ergodic_mixture
#' @importFrom stats simulate
#' @export
simulate.ergodic_mixture <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  nsim <- check_count(nsim)
  y <- object$y
  parameters <- rbind(c(held_components(object)))
  with_search_seed(
    check_search_seed(seed),
    replicate_rows(parameters, nrow(y), colnames(y), nsim, mixed_rows)
  )
}

# `n` new rows, from one draw's components.
mixed_rows <- function(parameters, n, p) {
  components <- matrix(parameters, ncol = 1 + p + p^2)
  picked <- sample.int(nrow(components), n, TRUE, components[, 1])
  rows <- blank_rows(n, p)
  for (j in unique(picked)) {
    rows[picked == j, ] <- normal_rows(components[j, -1], sum(picked == j), p)
  }
  rows
}

#' @rdname fitted.ergodic_fit
#' @exportS3Method stats::fitted ergodic_mixture
fitted.ergodic_mixture <- function(object, ...) {
  check_no_dots(...)
  held <- rbind(c(held_components(object)))
  drop_column(fitted_mixture(object, held, object$theta)$expected)
}

#' @rdname fitted.ergodic_fit
#' @exportS3Method stats::residuals ergodic_mixture
residuals.ergodic_mixture <- function(object, ...) {
  drop_column(object$y - stats::fitted(object, ...))
}
