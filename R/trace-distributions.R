# Densities and distribution functions as formulas on flat values, so that
# their constants fold, their sums reduce and their gradients come for free.
#
# A density's formula need only be not finite wherever it is wrong: there, the
# machine calls R's own function.

density_from <- function(op, log, formula, ...) {
  value <- operate(paste0("exact_", op), formula, ...)
  if (known(log)) value else exp(value)
}

unless_odd_count <- function(x) {
  unless_outside(x, 0, largest_count) + unless_outside(x - floor(x), 0, 0)
}

log_normal <- function(x, mean, sd) {
  kernel <- if (flat_length(sd) == 1) {
    (x - mean)^2 * (-0.5 * (1 / sd)^2)
  } else {
    -0.5 * ((x - mean) / sd)^2
  }
  kernel - (log(sd) + log(2 * pi) / 2)
}

normal_density <- function(x, mean = 0, sd = 1, log = FALSE) {
  density_from("dnorm", log, log_normal(x, mean, sd), x, mean, sd)
}

gamma_density <- function(x, shape, rate = 1, scale = 1 / rate, log = FALSE) {
  if (!missing(rate) && !missing(scale)) refuse("both a rate and a scale")
  if (!missing(scale)) rate <- 1 / scale
  constant <- shape * log(rate) - lgamma(shape) + unless_odd_shape(shape)
  formula <- (shape - 1) * log(x) - rate * x + constant
  density_from("dgamma", log, formula, x, shape, scale)
}

binomial_density <- function(x, size, prob, log = FALSE) {
  formula <- if (is_concrete(x) && is_concrete(size) &&
                   isTRUE(all(size == 1 & (x == 0 | x == 1)))) {
    valid <- if (made_by(prob, "logistic")) 0 else unless_outside(prob, 0, 1)
    log((2 * x - 1) * prob + (1 - x)) + valid
  } else {
    x * log(prob) + (size - x) * log1p(-prob) +
      (log_choose(size, x) + unless_odd_count(x) + unless_odd_count(size))
  }
  density_from("dbinom", log, formula, x, size, prob)
}

# As a shape takes a density to its limit, a vague prior lets a chain follow.
# The value there is R's own, but the formula's slope would be all rounding
# error, so the formula holds the shape where the true slope drops below that.
near_limit <- function(shape, counts = 0) {
  largest <- if (is_concrete(counts)) max(0, counts, na.rm = TRUE) else 0
  operate("pmin", shape, 1e8 * sqrt(1 + largest))
}

negative_binomial_density <- function(x, size, prob, mu, log = FALSE) {
  if (!missing(prob) && !missing(mu)) refuse("both a prob and a mu")
  r <- if (missing(mu)) size else near_limit(size, x)
  common <- lgamma(x + r) - (lgamma(r) + unless_odd_shape(r)) -
    (lgamma(x + 1) + unless_odd_count(x))
  if (missing(mu)) {
    formula <- common + size * log(prob) + x * log1p(-prob)
    return(density_from("dnbinom", log, formula, x, size, prob))
  }
  formula <- common + r * log(r) + x * log(mu) - (x + r) * log(mu + r)
  density_from("dnbinom_mu", log, formula, x, size, mu)
}

student_density <- function(x, df, log = FALSE) {
  if (is_scalar(df, Inf)) {
    return(normal_density(x, log = log))
  }
  nu <- near_limit(df)
  constant <- lgamma((nu + 1) / 2) - lgamma(nu / 2) - log(nu * pi) / 2
  formula <- (constant + unless_odd_shape(nu)) -
    (nu + 1) / 2 * log(1 + x^2 / nu)
  density_from("dt", log, formula, x, df)
}

beta_density <- function(x, shape1, shape2, log = FALSE) {
  formula <- (shape1 - 1) * log(x) + (shape2 - 1) * log1p(-x) -
    log_beta(shape1, shape2)
  density_from("dbeta", log, formula, x, shape1, shape2)
}

density_formulas <- function() {
  list(
    dnorm = normal_density, dgamma = gamma_density, dbinom = binomial_density,
    dnbinom = negative_binomial_density, dt = student_density,
    dbeta = beta_density,
    dcauchy = function(x, location = 0, scale = 1, log = FALSE) {
      formula <- -log(pi * scale) - log(1 + ((x - location) / scale)^2)
      density_from("dcauchy", log, formula, x, location, scale)
    },
    dchisq = function(x, df, log = FALSE) {
      gamma_density(x, df / 2, scale = 2, log = log)
    },
    dexp = function(x, rate = 1, log = FALSE) {
      formula <- log(rate) - rate * x + unless_outside(x)
      density_from("dexp", log, formula, x, rate)
    },
    df = function(x, df1, df2, log = FALSE) {
      constant <- df1 / 2 * (log(df1) - log(df2)) - log_beta(df1 / 2, df2 / 2)
      formula <- (df1 / 2 - 1) * log(x) + constant -
        (df1 + df2) / 2 * log1p(df1 / df2 * x)
      density_from("df", log, formula, x, df1, df2)
    },
    dgeom = function(x, prob, log = FALSE) {
      formula <- log(prob) + x * log1p(-prob) + unless_odd_count(x)
      density_from("dgeom", log, formula, x, prob)
    },
    dlnorm = function(x, meanlog = 0, sdlog = 1, log = FALSE) {
      formula <- log_normal(log(x), meanlog, sdlog) - log(x)
      density_from("dlnorm", log, formula, x, meanlog, sdlog)
    },
    dlogis = function(x, location = 0, scale = 1, log = FALSE) {
      z <- -abs((x - location) / scale)
      formula <- z - 2 * log1p(exp(z)) - log(scale)
      density_from("dlogis", log, formula, x, location, scale)
    },
    dpois = function(x, lambda, log = FALSE) {
      constant <- lgamma(x + 1) + unless_odd_count(x)
      density_from("dpois", log, x * log(lambda) - lambda - constant, x, lambda)
    },
    dunif = function(x, min = 0, max = 1, log = FALSE) {
      formula <- unless_outside(x, min, max) - log(max - min)
      density_from("dunif", log, formula, x, min, max)
    },
    dweibull = function(x, shape, scale = 1, log = FALSE) {
      z <- log(x) - log(scale)
      formula <- (shape - 1) * z - exp(shape * z) +
        (log(shape) - log(scale) + unless_outside(shape, 0, 1e4))
      density_from("dweibull", log, formula, x, shape, scale)
    }
  )
}

distribution_formulas <- function() {
  c(density_formulas(), probability_formulas(), quantile_formulas())
}
