# Exact curves to draw over the draws: a prior, or the target itself.

prior_curve <- function(fit, name, window) {
  log_density <- variable_prior(fit$prior, name) %||% column_prior(fit, name)
  if (!is.null(log_density)) {
    x <- seq(window[1], window[2], length.out = 401)
    data.frame(x = x, y = exp(log_density(x)), line = "Prior")
  }
}

# The log density of a variable's prior, which may be keyed by its square, its
# root, its half or its double. NULL where there is no such formula.
variable_prior <- function(priors, name) {
  label <- sub("^[^[]*", "", name)
  name <- base_names(name)
  keyed <- function(key) {
    prior <- priors[[paste0(key, label)]] %||% priors[[key]]
    marginal_prior(prior, priors[["sigma2"]])
  }
  through <- function(key, map, slope) {
    log_density <- keyed(key)
    if (!is.null(log_density)) \(x) log_density(map(x)) + log(slope(x))
  }
  root <- function(x) sqrt(pmax(x, 0))
  keyed(name) %||% switch(name,
    difference = through("delta", \(x) x / 2, \(x) 1 / 2),
    delta = through("difference", \(x) 2 * x, \(x) 2),
    sigma = ,
    tau = through(paste0(name, "2"), \(x) x^2, \(x) 2 * pmax(x, 0)),
    sigma2 = ,
    tau2 = through(sub("2", "", name), root, \(x) (x > 0) / (2 * root(x)))
  )
}

# The margin of a multivariate normal prior for one column's mean.
column_prior <- function(fit, name) {
  prior <- fit$prior[["theta"]]
  columns <- fit$model[["columns"]]
  j <- match(name, paste0("theta[", columns, "]"))
  if (is.na(j) || !identical(prior_family(prior), "mvnormal")) {
    return(NULL)
  }
  place <- function(labels) {
    if (all(columns %in% labels)) match(columns[j], labels)
  }
  named <- place(names(prior$mean))
  mean <- rep_len(prior$mean, length(columns))[named %||% j]
  i <- named %||% place(rownames(prior$covariance)) %||% j
  function(x) stats::dnorm(x, mean, sqrt(prior$covariance[i, i]), log = TRUE)
}

# Over an inverse gamma variance, a conjugate prior is a t.
marginal_prior <- function(prior, variance) {
  if (!inherits(prior, "ergodic_prior")) {
    return(NULL)
  }
  if (prior_family(prior) != "conjugate") {
    return(prior_distribution(prior)$log_density)
  }
  gamma <- if (inherits(variance, "ergodic_prior")) shape_and_scale(variance)
  if (isTRUE(gamma[1] > 0)) {
    scale <- sqrt(gamma[2] / gamma[1] / prior$n)
    function(x) {
      stats::dt((x - prior$mean) / scale, 2 * gamma[1], log = TRUE) - log(scale)
    }
  }
}

# The normalised target of a one-dimensional fit.
target_curve <- function(model, sorted, window, discrete) {
  edges <- seq(window[1], window[2], length.out = 401)
  x <- if (discrete) unique(sorted) else (edges[-1] + edges[-401]) / 2
  target <- exact_target(model)
  log_y <- target(cbind(x))
  top <- max(log_y)
  if (is.finite(top)) {
    density <- function(x) exp(target(cbind(x)) - top)
    y <- exp(log_y - top)
    total <- sum(y)
    if (!discrete) total <- target_mass(density, sorted, window, model)
    if (isTRUE(total > 0)) data.frame(x = x, y = y / total, line = "Target")
  }
}

# The integral over the whole support, in pieces that follow the draws and in
# units of the window. So a chain that missed a tail does not match the curve.
target_mass <- function(density, sorted, window, model) {
  bounds <- c(model$space$lower, model$space$upper)
  width <- diff(window)
  cuts <- sort(unique(c(window, sorted[spaced(length(sorted), 12)])))
  beyond <- c(cuts[1] - width * 4^(2:-1), cuts[length(cuts)] + width * 4^(-1:2))
  cuts <- unique(sort(c(
    bounds, cuts, beyond[beyond > bounds[1] & beyond < bounds[2]]
  )))
  cuts <- (cuts - window[1]) / width
  piece <- function(from, to) {
    stats::integrate(
      function(u) density(window[1] + u * width), from, to,
      subdivisions = 10, rel.tol = 1e-3, abs.tol = 1e-6, stop.on.error = FALSE
    )$value
  }
  tryCatch(
    width * sum(mapply(piece, cuts[-length(cuts)], cuts[-1])),
    error = function(error) NA
  )
}

#' Plot a prior
#'
#' Draws a proper prior for one number, with its central interval shaded.
#'
#' @param x,object A [prior][priors].
#' @param ... Must be empty.
#' @param level The probability within the interval.
#' @return A ggplot object.
#' @examples
#' plot(prior_inv_chisq(df = 5, variance = 100))
#' @export
plot.ergodic_prior <- function(x, ..., level = 0.95) {
  check_no_dots(...)
  level <- check_fraction(level)
  distribution <- prior_distribution(x)
  if (is.null(distribution$quantile) || is.null(distribution$log_density)) {
    abort(c(
      "{.arg x} ({format(x)}) has no density for one number to plot.",
      i = "If it is proper, plot a fit with {.code prior_only = TRUE}."
    ))
  }
  ends <- distribution$quantile((1 + c(-1, 1) * level) / 2)
  q <- distribution$quantile(c(5e-4, 0.25, 0.5, 1 - 5e-4))
  window <- c(q[1], min(q[4], q[3] + 25 * (q[3] - q[2])))
  if (!all(is.finite(window)) || diff(window) <= 0) {
    abort("{.arg x} ({format(x)}) is too wide or too narrow to plot.")
  }
  grid <- seq(window[1], window[2], length.out = 1001)
  curve <- data.frame(x = grid, y = exp(distribution$log_density(grid)))
  curve <- curve[is.finite(curve$y), ]
  shade <- shade_curve(curve, pmin(pmax(ends, window[1]), window[2]))
  new_plot(curve, x = "x", y = "y") +
    ggplot2::geom_polygon(data = shade, fill = plot_colours[["fill"]]) +
    ggplot2::geom_path(colour = plot_colours[["main"]], linewidth = 0.7) +
    ggplot2::labs(x = NULL, y = "Density", subtitle = paste0(
      "Prior: ", format(x), "\nCentral ", format_percent(level, 12),
      " interval ", paste(format_number(ends), collapse = " to ")
    ))
}

#' @rdname plot.ergodic_prior
#' @exportS3Method ggplot2::autoplot ergodic_prior
autoplot.ergodic_prior <- function(object, ...) { # nolint: object_name.
  plot(object, ...)
}
