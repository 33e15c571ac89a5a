# Distribution and quantile functions as formulas on flat values, with R's
# limits at the edges of their ranges.

unless_negative <- function(x) unless_outside(x, 0, Inf)
unless_positive <- function(x) unless_outside(x, 5e-324, Inf)
unless_number <- function(x) unless_outside(x, -Inf, Inf)
log_if <- function(wanted, p) if (known(wanted)) log(p) else p
exp_unless <- function(wanted, log_p) if (known(wanted)) log_p else exp(log_p)
to_tail <- function(z, lower) if (known(lower)) z else -z

# The logarithm of a tail where the lower one is `certain` to be 0 or 1.
log_step <- function(certain, lower) log(certain == known(lower))

normal_probability <- function(q, mean = 0, sd = 1, lower_tail = TRUE,
                               log_p = FALSE) {
  z <- (q - mean) / sd
  if (!is_concrete(sd) || !all(is.finite(sd) & sd > 0)) {
    z <- operate("exact_score", z + unless_positive(sd), q, mean, sd)
  }
  operate(if (known(log_p)) "log_pnorm" else "pnorm", to_tail(z, lower_tail))
}

logistic_probability <- function(q, location = 0, scale = 1, lower_tail = TRUE,
                                 log_p = FALSE) {
  z <- to_tail((q - location) / scale + unless_positive(scale), lower_tail)
  if (known(log_p)) {
    operate("pmin", z, 0) - log1p(exp(-abs(z)))
  } else {
    operate("logistic", z)
  }
}

# From the cumulative hazard.
hazard_probability <- function(hazard, lower_tail, log_p) {
  if (!known(lower_tail)) {
    exp_unless(log_p, -hazard)
  } else if (known(log_p)) {
    pick(hazard > 1, log1p(-exp(-hazard)), log(-expm1(-hazard)))
  } else {
    -expm1(-hazard)
  }
}

gamma_probability <- function(q, shape, rate = 1, scale = 1 / rate,
                              lower_tail = TRUE, log_p = FALSE) {
  if (!missing(rate) && !missing(scale)) refuse("both a rate and a scale")
  x <- q / scale + unless_positive(scale)
  exp_unless(log_p, operate("log_pgamma", x, shape, known(lower_tail)))
}

log_beta_tail <- function(q, a, b, lower) {
  operate(if (lower) "log_pbeta" else "log_pbeta_upper", q, a, b)
}

whole_part <- function(q) floor(q + 1e-7)

# `log_tail` holds for q from 0 to below `top`; `invalid` is 0 or NaN.
count_probability <- function(q, top, log_tail, invalid, lower_tail, log_p) {
  inside <- q >= 0 & q + 1e-7 < top
  value <- pick(inside, log_tail, log_step(q >= 0, lower_tail))
  exp_unless(log_p, value + invalid)
}

count_probabilities <- function() {
  list(
    ppois = function(q, lambda, lower_tail = TRUE, log_p = FALSE) {
      shape <- whole_part(q) + 1
      tail <- operate("log_pgamma", lambda, shape, !known(lower_tail))
      invalid <- unless_negative(lambda)
      count_probability(q, Inf, tail, invalid, lower_tail, log_p)
    },
    pbinom = function(q, size, prob, lower_tail = TRUE, log_p = FALSE) {
      x <- whole_part(q)
      tail <- log_beta_tail(prob, x + 1, size - x, !known(lower_tail))
      invalid <- unless_outside(prob, 0, 1) + unless_negative(size) +
        unless_outside(size - floor(size), 0, 0)
      count_probability(q, size, tail, invalid, lower_tail, log_p)
    },
    pgeom = function(q, prob, lower_tail = TRUE, log_p = FALSE) {
      hazard <- -log1p(-prob) * (whole_part(q) + 1)
      tail <- hazard_probability(hazard, lower_tail, TRUE)
      invalid <- unless_outside(prob, 5e-324, 1)
      count_probability(q, Inf, tail, invalid, lower_tail, log_p)
    },
    pnbinom = function(q, size, prob, mu, lower_tail = TRUE, log_p = FALSE) {
      if (!missing(prob) && !missing(mu)) refuse("both a prob and a mu")
      x <- whole_part(q) + 1
      lower <- known(lower_tail)
      ordinary <- function(x) x > 0 & x < Inf
      if (missing(mu)) {
        odd <- !(ordinary(size) & prob > 0 & prob <= 1)
        tail <- log_beta_tail(prob, size, x, lower)
      } else {
        odd <- !(ordinary(size) & ordinary(mu))
        tail <- pick(
          mu < size, log_beta_tail(mu / (size + mu), x, size, !lower),
          log_beta_tail(size / (size + mu), size, x, lower)
        )
      }
      decline_if(odd | operate("is_na", odd) | q == Inf)
      count_probability(q, Inf, tail, 0, lower_tail, log_p)
    }
  )
}

probability_formulas <- function() {
  c(count_probabilities(), list(
    pnorm = normal_probability, plogis = logistic_probability,
    pgamma = gamma_probability,
    pchisq = function(q, df, lower_tail = TRUE, log_p = FALSE) {
      gamma_probability(q, df / 2, 0.5, lower_tail = lower_tail, log_p = log_p)
    },
    plnorm = function(q, meanlog = 0, sdlog = 1, lower_tail = TRUE,
                      log_p = FALSE) {
      inside <- normal_probability(log(q), meanlog, sdlog, lower_tail, log_p)
      edge <- log_if(log_p, as.double(!lower_tail)) + unless_number(meanlog) +
        unless_negative(sdlog)
      pick(q > 0, inside, edge)
    },
    pexp = function(q, rate = 1, lower_tail = TRUE, log_p = FALSE) {
      scale <- 1 / rate
      hazard <- pick(q > 0, q / scale, 0) + unless_negative(scale)
      hazard_probability(hazard, lower_tail, log_p)
    },
    pweibull = function(q, shape, scale = 1, lower_tail = TRUE, log_p = FALSE) {
      hazard <- pick(q > 0, (q / scale)^shape, 0) +
        (unless_positive(shape) + unless_positive(scale))
      hazard_probability(hazard, lower_tail, log_p)
    },
    pcauchy = function(q, location = 0, scale = 1, lower_tail = TRUE,
                       log_p = FALSE) {
      z <- to_tail((q - location) / scale + unless_positive(scale), lower_tail)
      log_if(log_p, operate("atan2", 1, -z) / pi)
    },
    punif = function(q, min = 0, max = 1, lower_tail = TRUE, log_p = FALSE) {
      share <- (if (known(lower_tail)) q - min else max - q) / (max - min)
      p <- pick(q > min & q < max, share, (q >= max) == lower_tail)
      log_if(log_p, p + unless_outside(max - min, 0, .Machine$double.xmax))
    },
    pbeta = function(q, shape1, shape2, lower_tail = TRUE, log_p = FALSE) {
      exp_unless(log_p, log_beta_tail(q, shape1, shape2, known(lower_tail)))
    },
    pt = function(q, df, lower_tail = TRUE, log_p = FALSE) {
      exp_unless(log_p, operate("log_pt", to_tail(q, lower_tail), df))
    }
  ))
}

# The ends of the range don't depend on the location or the scale.
located_quantile <- function(z, location, scale) {
  if (is_scalar(location, 0) && is_scalar(scale, 1)) {
    return(z)
  }
  inside <- location + pick(scale == 0, 0, scale * z) + unless_negative(scale)
  end <- z + unless_number(location) + unless_number(scale)
  pick(operate("is_finite", z), inside, end)
}

scaled_quantile <- function(z, scale, p) {
  pick(p == 0, 0, scale * z) + unless_outside(p, 0, 1) + unless_number(scale)
}

normal_quantile <- function(p, mean = 0, sd = 1, lower_tail = TRUE,
                            log_p = FALSE) {
  z <- operate("qnorm", p, known(lower_tail), known(log_p))
  located_quantile(z, mean, sd)
}

quantile_formulas <- function() {
  list(
    qnorm = normal_quantile,
    qlnorm = function(p, meanlog = 0, sdlog = 1, lower_tail = TRUE,
                      log_p = FALSE) {
      exp(normal_quantile(p, meanlog, sdlog, lower_tail, log_p))
    },
    qlogis = function(p, location = 0, scale = 1, lower_tail = TRUE) {
      z <- to_tail(log(p / (1 - p)), lower_tail)
      located_quantile(z, location, scale)
    },
    qexp = function(p, rate = 1) {
      scaled_quantile(-log1p(-p), 1 / rate + unless_negative(1 / rate), p)
    },
    qweibull = function(p, shape, scale = 1) {
      invalid <- unless_positive(shape) + unless_positive(scale)
      z <- pick(p > 0 & p < 1, (-log1p(-p))^(1 / shape), -log1p(-p))
      scaled_quantile(z, scale + invalid, p)
    },
    qunif = function(p, min = 0, max = 1) {
      pick(min == max, min, min + p * (max - min)) + unless_outside(p, 0, 1) +
        unless_outside(max, min, Inf)
    }
  )
}
