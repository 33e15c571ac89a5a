# Each family's name in words and, where it is a proper distribution of one
# number, its quantile function and log density. One of several numbers has
# `margins`, a quantile function for each of the things that it names.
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
    mvnormal = list(
      name = "multivariate normal",
      margins = list(means = \(p) {
        stats::qnorm(p, prior$mean, sqrt(diag(prior$covariance)))
      })
    ),
    inv_wishart = list(
      name = "inverse Wishart",
      margins = list(variances = \(p) {
        df <- prior$df - nrow(prior$scale) + 1
        diag(prior$scale) / stats::qchisq(p, df, lower.tail = FALSE)
      })
    ),
    dirichlet = list(
      name = "Dirichlet",
      margins = if (length(prior$alpha) > 1) {
        list(weights = \(p) {
          stats::qbeta(p, prior$alpha, sum(prior$alpha) - prior$alpha)
        })
      }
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
  # A location that the user chose may be a year, or far from zero.
  chosen <- names(x) %in% c("mean", "value") & !is_default_prior(x)
  values <- unlist(Map(format_parameter, unclass(x), ifelse(chosen, 7, 4)))
  paste0(
    prior_distribution(x)$name,
    if (is_improper(x)) ", improper",
    if (length(x) > 0) paste0(", ", names(x), " ", values, collapse = "")
  )
}

format_parameter <- function(x, digits = 4) {
  if (is.matrix(x) && length(x) > 1) {
    paste(nrow(x), "x", ncol(x), "with diagonal", format_parameter(diag(x)))
  } else if (length(x) > 1) {
    paste0("(", list_some(length(x), \(i) format_number(x[i], digits)), ")")
  } else {
    format_number(x, digits)
  }
}

# The first few of `count` things, of which only those are put in `words()`.
list_some <- function(count, words, most = 5) {
  shown <- seq_len(min(count, most))
  toString(shorten(replace(character(count), shown, words(shown)), most))
}

#' @export
print.ergodic_prior <- function(x, ...) {
  distribution <- prior_distribution(x)
  intervals <- function(quantile) {
    low <- quantile(0.025)
    high <- quantile(0.975)
    list_some(length(low), function(i) {
      unlist(Map(format_range, low[i], high[i]))
    })
  }
  writeLines(c(
    paste("Prior:", format(x)),
    if (!is.null(distribution$quantile)) {
      paste("Central 95% interval:", intervals(distribution$quantile))
    },
    sprintf(
      "Central 95%% intervals of the %s: %s", names(distribution$margins),
      vapply(distribution$margins, intervals, "")
    )
  ))
  invisible(x)
}
