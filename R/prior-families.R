# Each family's name in words and, where it is a proper distribution of one
# number, its quantile function and log density.
prior_distribution <- function(prior) {
  switch(prior_family(prior),
    normal = list(
      name = "normal",
      quantile = \(p) stats::qnorm(p, prior$mean, prior$sd),
      log_density = \(x) stats::dnorm(x, prior$mean, prior$sd, log = TRUE)
    ),
    inv_chisq = inverse_gamma("scaled inverse chi-square", prior),
    inv_gamma = inverse_gamma("inverse gamma", prior),
    half_t = list(
      name = "half-t",
      quantile = \(p) prior$scale * stats::qt((1 + p) / 2, prior$df),
      log_density = \(x) {
        log(2 * (x >= 0) / prior$scale) +
          stats::dt(x / prior$scale, prior$df, log = TRUE)
      }
    ),
    gamma = list(
      name = "gamma",
      quantile = \(p) stats::qgamma(p, prior$shape, prior$rate),
      log_density = \(x) stats::dgamma(x, prior$shape, prior$rate, log = TRUE)
    ),
    conjugate = list(name = "conjugate normal"),
    fixed = list(name = "known"),
    flat = list(name = "flat", improper = TRUE),
    jeffreys = list(name = "Jeffreys", improper = TRUE)
  )
}

# Both inverse gamma families, and Jeffreys's prior as their limit.
shape_and_scale <- function(prior) {
  switch(prior_family(prior),
    inv_chisq = prior$df / 2 * c(1, prior$variance),
    inv_gamma = c(prior$shape, prior$scale),
    jeffreys = c(0, 0)
  )
}

inverse_gamma <- function(name, prior) {
  shape <- shape_and_scale(prior)[1]
  scale <- shape_and_scale(prior)[2]
  list(
    name = name,
    quantile = \(p) scale / stats::qgamma(p, shape, lower.tail = FALSE),
    log_density = \(x) {
      positive <- pmax(x, .Machine$double.xmin)
      stats::dgamma(scale / positive, shape + 1, log = TRUE) +
        log(shape) - log(positive)
    }
  )
}

is_improper <- function(prior) isTRUE(prior_distribution(prior)$improper)

#' @export
format.ergodic_prior <- function(x, ...) {
  values <- vapply(unclass(x), format_parameter, "")
  paste0(
    prior_distribution(x)$name,
    if (is_improper(x)) ", improper",
    if (length(x) > 0) paste0(", ", names(x), " ", values, collapse = "")
  )
}

format_parameter <- function(x) {
  if (is.matrix(x)) {
    paste("a", nrow(x), "x", ncol(x), "matrix")
  } else if (length(x) > 1) {
    paste0("(", toString(shorten(format_number(x))), ")")
  } else {
    format_number(x)
  }
}

#' @export
print.ergodic_prior <- function(x, ...) {
  quantile <- prior_distribution(x)$quantile
  writeLines(c(
    paste("Prior:", format(x)),
    if (!is.null(quantile)) {
      ends <- format_number(quantile(c(0.025, 0.975)))
      paste("Central 95% interval:", ends[1], "to", ends[2])
    }
  ))
  invisible(x)
}
