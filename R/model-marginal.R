# Given its variances a normal model's means integrate out, which leaves a
# posterior in one or two dimensions that a grid can hold.

# The log density of one or two groups' `estimates`, with precisions `weights`,
# under the encoded priors `means`. Each is a list with a vector for each group.
# `variance` scales a conjugate prior.
means_log_density <- function(estimates, weights, means, variance) {
  spread <- lapply(seq_len(nrow(means)), function(i) {
    if (means[i, 3] > 0) variance / means[i, 3] else 1 / means[i, 2]
  })
  term <- function(gap, noise, spread) {
    if (identical(spread, Inf)) {
      return(0 * noise)
    }
    -(log(noise + spread) + gap^2 / (noise + spread)) / 2
  }
  if (nrow(means) == 1) {
    return(term(estimates[[1]] - means[1], 1 / weights[[1]], spread[[1]]))
  }
  # As in src/models/contrast.h: half the gap between the groups estimates
  # delta, and their weighted mean estimates mu + imbalance * delta.
  half_gap <- (estimates[[1]] - estimates[[2]]) / 2
  noise <- (1 / weights[[1]] + 1 / weights[[2]]) / 4
  total <- weights[[1]] + weights[[2]]
  imbalance <- (weights[[1]] - weights[[2]]) / total
  trust <- 1 / (1 + noise / spread[[2]])
  surprise <- (estimates[[1]] + estimates[[2]]) / 2 - means[1, 1] +
    imbalance * (1 - trust) * (half_gap - means[2, 1])
  term(half_gap - means[2, 1], noise, spread[[2]]) +
    term(surprise, 1 / total + imbalance^2 * trust * noise, spread[[1]])
}

# What the spread within groups says of their variance `v`.
within_log_density <- function(v, spare, squares) {
  if (spare == 0) 0 else -(spare * log(v) + squares / v) / 2
}

# The problem that a grid takes: the `log_likelihood` of a list of variances,
# their encoded priors `codes`, and some `scales` that the posterior lies among.
samples_marginal <- function(inputs) {
  means <- mean_codes(inputs)
  codes <- variance_codes(inputs)
  gaps <- mean_estimates(inputs$mean) - means[, 1]
  informed <- means[, 2] + means[, 3] > 0
  list(
    codes = codes,
    scales = c(inputs$squares / inputs$n, inputs$squares, gaps[informed]^2),
    count = sum(inputs$n),
    log_likelihood = function(v) {
      v <- rep_len(v, length(inputs$n))
      within <- Map(within_log_density, v, inputs$n - 1, inputs$squares)
      Reduce(`+`, within) +
        means_log_density(inputs$mean, Map(`/`, inputs$n, v), means, v[[1]])
    }
  )
}

# Likewise for tau2 and sigma2. Groups whose means are equally precise pool,
# so a `rough` problem rounds their precisions.
hierarchical_marginal <- function(inputs, rough = FALSE) {
  factors <- (inputs$se %||% 1)^2 / inputs$n
  if (rough) factors <- 2^round(log2(factors))
  factor <- unique(factors)
  pools <- .Call(C_moments, inputs$mean, match(factors, factor), length(factor))
  squares <- sum(inputs$squares)
  list(
    codes = inputs[c("tau2", "scale")], count = sum(inputs$n),
    scales = c(
      squares, squares / sum(inputs$n), stats::var(inputs$mean),
      if (any(inputs$mu[2:3] > 0)) max((inputs$mean - inputs$mu[1])^2)
    ),
    log_likelihood = function(v) {
      weight <- mean <- deviance <- 0
      for (p in seq_along(factor)) {
        variance <- v[[1]] + v[[2]] * factor[p]
        own <- pools[1, p] / variance
        gap <- pools[2, p] - mean
        deviance <- deviance + pools[1, p] * log(variance) +
          pools[3, p] / variance + gap^2 / (1 / own + 1 / weight)
        weight <- weight + own
        mean <- mean + gap * (own / weight)
      }
      within_log_density(v[[2]], sum(inputs$n - 1), squares) -
        (deviance + log(weight)) / 2 +
        means_log_density(list(mean), list(weight), rbind(inputs$mu), v[[2]])
    }
  )
}

# The log prior density of log(v).
variance_log_prior <- function(code, v) {
  if (code[3] == 0) {
    return(0 * v)
  }
  if (encoded_family(code) == "half_t") {
    root <- sqrt(v / code[3])
    return(stats::dt(root, 2 * code[2], log = TRUE) + log(root))
  }
  x <- if (encoded_family(code) == "gamma") v / code[3] else code[3] / v
  code[2] * log(x) - x - lgamma(code[2])
}

# A range of log variances that is `margin` wider than all the problem's scales.
grid_range <- function(problem, margin) {
  scales <- c(problem$scales, unlist(lapply(problem$codes, function(code) {
    code[3] / c(1, problem$count + code[2])
  })))
  pmin(pmax(log(range(scales[scales > 0])) + c(-margin, margin), -700), 700)
}

# Evenly spaced log variances over `ranges`, of which a known variance takes one
# point. Returns the `axes`, the `variances` at each node, and an array of each
# node's `log_mass`.
variance_grid <- function(problem, ranges, points) {
  axes <- Map(problem$codes, ranges, f = function(code, range) {
    if (encoded_family(code) == "fixed") {
      return(list(v = code[3], log_mass = 0))
    }
    v <- exp(seq(range[1], range[2], length.out = points))
    step <- diff(range) / (points - 1)
    list(v = v, log_mass = variance_log_prior(code, v) + log(step))
  })
  sizes <- vapply(axes, function(axis) length(axis$v), 0)
  spread_out <- function(part) {
    Map(axes, cumprod(sizes) / sizes, f = function(axis, each) {
      rep(axis[[part]], each = each, length.out = prod(sizes))
    })
  }
  variances <- spread_out("v")
  log_mass <- Reduce(`+`, spread_out("log_mass")) +
    problem$log_likelihood(variances)
  log_mass[!is.finite(log_mass)] <- -Inf
  list(
    axes = lapply(axes, `[[`, "v"), variances = variances,
    log_mass = array(log_mass, sizes)
  )
}

# A function that draws dispersed starts for the problem's variances.
#
# A prior that conflicts with the data can give the posterior two modes, and a
# chain stays in the one where it starts. So starts come from a flattened grid
# of the variances' marginal posterior.
variance_starts <- function(problem) {
  if (problem$count == 0) {
    return(function() vapply(problem$codes, start_near, 0))
  }
  count <- length(problem$codes)
  ranges <- rep(list(grid_range(problem, 2)), count)
  grid <- variance_grid(problem, ranges, c(400, 40)[count])
  if (count == 1 && has_two_modes(c(grid$log_mass))) {
    warn(class = "ergodic_modes", c(
      "The prior for a mean conflicts with the data, so the posterior has two
       modes. Chains seldom cross between them, so estimates may be wrong.",
      i = "Check the {.arg prior} for the mean, and its units."
    ))
  }
  below <- cumsum(exp((grid$log_mass - max(grid$log_mass)) / 4))
  function() {
    node <- sum(below < stats::runif(1) * below[length(below)]) + 1
    vapply(grid$variances, `[`, 0, node)
  }
}

# Whether a deep valley has a real share of the mass on each side.
has_two_modes <- function(log_mass) {
  share <- cumsum(exp(log_mass - log_sum_exp(log_mass)))
  rim <- pmin(cummax(log_mass), rev(cummax(rev(log_mass))))
  any(share > 0.005 & share < 0.995 & log_mass < rim - 4)
}

log_sum_exp <- function(x) max(x) + log(sum(exp(x - max(x))))

# The log of the problem's marginal likelihood. The grid closes in on the mass,
# and then grows finer until its sum settles.
log_evidence <- function(problem) {
  ranges <- rep(list(grid_range(problem, 60)), length(problem$codes))
  points <- 100
  previous <- Inf
  for (attempt in 1:40) {
    grid <- variance_grid(problem, ranges, points)
    total <- log_sum_exp(grid$log_mass)
    if (!is.finite(total)) break
    if (abs(total - previous) < 1e-5 + 1e-13 * abs(total)) {
      return(total)
    }
    previous <- total
    held <- which(grid$log_mass >= total - 35, arr.ind = TRUE)
    closer <- lapply(seq_along(ranges), function(i) {
      axis <- grid$axes[[i]]
      log(axis[pmin(pmax(range(held[, i]) + c(-2, 2), 1), length(axis))])
    })
    widths <- vapply(closer, diff, 0) / vapply(ranges, diff, 0)
    ranges <- closer
    if (!any(widths > 0 & widths < 0.5, na.rm = TRUE)) points <- 2 * points
    if (points^sum(lengths(grid$axes) > 1) > 3e6) break
  }
  abort("The integral over the variances did not settle for this {.arg at}.")
}
