# The cases of gibbs_normal(), gibbs_compare() and gibbs_hierarchical() for
# simulation-based calibration. Each simulates in plain R from its own priors.

# A prior, and a function that draws from it given the variance.
belief <- function(prior, draw) list(prior = prior, draw = draw)

normal <- function(mean, sd) {
  belief(ergodic::prior_normal(mean, sd), \(...) rnorm(1, mean, sd))
}
conjugate <- function(mean, n) {
  belief(ergodic::prior_conjugate(mean, n), \(v) rnorm(1, mean, sqrt(v / n)))
}
inv_chisq <- function(df, variance) {
  belief(
    ergodic::prior_inv_chisq(df, variance), \(...) df * variance / rchisq(1, df)
  )
}
inv_gamma <- function(shape, scale) {
  belief(
    ergodic::prior_inv_gamma(shape, scale), \(...) scale / rgamma(1, shape)
  )
}
half_t <- function(df, scale) {
  belief(ergodic::prior_half_t(df, scale), \(...) scale * abs(rt(1, df)))
}
gamma_of <- function(shape, rate) {
  belief(ergodic::prior_gamma(shape, rate), \(...) rgamma(1, shape, rate))
}
fixed <- function(value) belief(ergodic::prior_fixed(value), \(...) value)

# Draws the variance `name`, whose prior may be on its root or shared.
draw_variance <- function(beliefs, name) {
  shared <- sub("\\[.*", "", name)
  keys <- c(name, sub("2", "", name), shared, sub("2", "", shared))
  first <- which(keys %in% names(beliefs))[1]
  beliefs[[keys[first]]]$draw()^(2 - first %% 2)
}

errors <- function(n, nu) if (is.null(nu)) rnorm(n) else rt(n, nu)

# `means` and `variances` name the variables of each observation.
rows_log_lik <- function(draws, y, means, variances) {
  nu <- if ("nu" %in% colnames(draws)) draws[, "nu"] else Inf
  sd <- sqrt(draws[, rep_len(variances, length(y)), drop = FALSE])
  mean <- draws[, rep_len(means, length(y)), drop = FALSE]
  z <- (rep(y, each = nrow(draws)) - mean) / sd
  rowSums(dt(z, nu, log = TRUE) - log(sd))
}

# A known variable has no rank, so it is left out of the truth.
new_case <- function(beliefs, simulate, fit, log_lik) {
  prior <- lapply(beliefs, `[[`, "prior")
  known <- names(Filter(function(p) attr(p, "family") == "fixed", prior))
  known <- c(
    known, sub("^(sigma|tau)(\\[|$)", "\\12\\2", known),
    if ("delta" %in% known) "difference"
  )
  list(
    simulate = function() {
      world <- simulate()
      world$truth <- world$truth[!names(world$truth) %in% known]
      world
    },
    fit = function(data, ...) fit(data, prior = prior, ...),
    log_lik = log_lik
  )
}

likelihood_of <- function(beliefs) if (is.null(beliefs$nu)) "normal" else "t"

draw_nu <- function(beliefs) if (!is.null(beliefs$nu)) beliefs$nu$draw()

# One sample, or pairs if the mean's key is `difference`.
one_sample <- function(n, ...) {
  beliefs <- list(...)
  name <- names(beliefs)[1]
  likelihood <- likelihood_of(beliefs)
  new_case(
    beliefs,
    simulate = function() {
      sigma2 <- draw_variance(beliefs, "sigma2")
      mean <- beliefs[[name]]$draw(sigma2)
      nu <- draw_nu(beliefs)
      list(
        truth = c(setNames(mean, name), sigma2 = sigma2, nu = nu),
        data = mean + sqrt(sigma2) * errors(n, nu)
      )
    },
    fit = function(data, ...) {
      if (name == "theta") {
        return(ergodic::gibbs_normal(data, likelihood = likelihood, ...))
      }
      base <- 10 * seq_len(n)
      rows <- data.frame(
        y = c(base + data, rev(base)), side = rep(c("a", "b"), each = n),
        who = c(seq_len(n), rev(seq_len(n)))
      )
      ergodic::gibbs_compare(
        y ~ side, rows, paired = TRUE, id = "who", likelihood = likelihood, ...
      )
    },
    log_lik = function(draws, data) rows_log_lik(draws, data, name, "sigma2")
  )
}

two_groups <- function(sizes, ..., variance = "equal") {
  beliefs <- list(...)
  group <- rep(1:2, sizes)
  means <- c("theta[a]", "theta[b]")
  variances <- if (variance == "equal") {
    "sigma2"
  } else {
    c("sigma2[a]", "sigma2[b]")
  }
  own <- pmin(group, length(variances))
  new_case(
    beliefs,
    simulate = function() {
      sigma2 <- vapply(variances, draw_variance, 0, beliefs = beliefs)
      mu <- beliefs$mu$draw(sigma2)
      delta <- if (is.null(beliefs$delta)) {
        beliefs$difference$draw(sigma2) / 2
      } else {
        beliefs$delta$draw(sigma2)
      }
      theta <- setNames(mu + c(delta, -delta), means)
      nu <- draw_nu(beliefs)
      y <- theta[group] + sqrt(sigma2[own]) * errors(length(group), nu)
      list(
        truth = c(
          mu = mu, difference = 2 * delta, theta, sigma2, nu = nu,
          effect_size = 2 * delta / sqrt(mean(sigma2))
        ),
        data = data.frame(y = unname(y), group = c("a", "b")[group])
      )
    },
    fit = function(data, ...) {
      ergodic::gibbs_compare(
        y ~ group, data, variance = variance,
        likelihood = likelihood_of(beliefs), ...
      )
    },
    log_lik = function(draws, data) {
      rows_log_lik(draws, data$y, means[group], variances[own])
    }
  )
}

many_groups <- function(sizes, ...) {
  beliefs <- list(...)
  unequal <- !is.null(beliefs$nu0)
  group <- rep(seq_along(sizes), sizes)
  means <- sprintf("theta[%d]", seq_along(sizes))
  variances <- if (unequal) sub("theta", "sigma2", means) else "sigma2"
  own <- pmin(group, length(variances))
  new_case(
    beliefs,
    simulate = function() {
      spread <- if (unequal) {
        c(nu0 = beliefs$nu0$draw(), sigma2_0 = beliefs$sigma2_0$draw())
      }
      sigma2 <- setNames(nm = variances, if (unequal) {
        prod(spread) / rchisq(length(sizes), spread[["nu0"]])
      } else {
        draw_variance(beliefs, "sigma2")
      })
      mu <- beliefs$mu$draw(sigma2)
      tau2 <- draw_variance(beliefs, "tau2")
      theta <- setNames(rnorm(length(sizes), mu, sqrt(tau2)), means)
      y <- rnorm(length(group), theta[group], sqrt(sigma2[own]))
      list(
        truth = c(mu = mu, tau2 = tau2, spread, sigma2, theta),
        data = data.frame(y = y, group = group)
      )
    },
    fit = function(data, ...) {
      ergodic::gibbs_hierarchical(
        y ~ group, data, variance = if (unequal) "unequal" else "equal", ...
      )
    },
    log_lik = function(draws, data) {
      rows_log_lik(draws, data$y, means[group], variances[own])
    }
  )
}

meta_analysis <- function(se, ...) {
  beliefs <- list(...)
  means <- sprintf("theta[%d]", seq_along(se))
  new_case(
    beliefs,
    simulate = function() {
      mu <- beliefs$mu$draw()
      tau2 <- draw_variance(beliefs, "tau2")
      theta <- setNames(rnorm(length(se), mu, sqrt(tau2)), means)
      list(
        truth = c(mu = mu, tau2 = tau2, theta),
        data = rnorm(length(se), theta, se)
      )
    },
    fit = function(data, ...) {
      ergodic::gibbs_hierarchical(
        ergodic::sample_stats(mean = data, se = se), ...
      )
    },
    log_lik = function(draws, data) {
      z <- (data - t(draws[, means, drop = FALSE])) / se
      colSums(dnorm(z, log = TRUE) - log(se))
    }
  )
}

level <- normal(20, 4)
gap <- normal(-1, 2)
tails <- gamma_of(4, 1)
sizes <- c(1, 2, 2, 6)

list(
  normal = one_sample(4, theta = level, sigma2 = inv_chisq(3, 9)),
  normal_conjugate =
    one_sample(3, theta = conjugate(20, 2), sigma2 = inv_gamma(2, 7)),
  normal_half_t = one_sample(3, theta = level, sigma = half_t(4, 3)),
  normal_known_variance = one_sample(2, theta = level, sigma = fixed(3)),
  normal_known_mean = one_sample(3, theta = fixed(5), sigma2 = inv_chisq(2, 4)),
  normal_t = one_sample(8, theta = level, sigma2 = inv_chisq(3, 9), nu = tails),
  normal_t_conjugate =
    one_sample(6, theta = conjugate(20, 2), sigma = half_t(4, 3), nu = tails),
  normal_t_known_df =
    one_sample(6, theta = level, sigma2 = inv_gamma(2, 7), nu = fixed(3)),
  normal_t_known_scale =
    one_sample(6, theta = level, sigma = fixed(2), nu = tails),
  paired = one_sample(5, difference = gap, sigma2 = inv_chisq(3, 2)),
  paired_conjugate =
    one_sample(4, difference = conjugate(1, 0.5), sigma = half_t(5, 2)),
  paired_t =
    one_sample(7, difference = gap, sigma2 = inv_chisq(3, 2), nu = tails),
  compare = two_groups(c(2, 9), mu = level, delta = gap, sigma = half_t(4, 3)),
  compare_conjugate = two_groups(
    c(5, 2), mu = conjugate(20, 1), difference = conjugate(1, 3),
    sigma2 = inv_gamma(3, 10)
  ),
  compare_known_mu = two_groups(
    c(1, 6), mu = fixed(3), difference = gap, sigma2 = inv_chisq(3, 9)
  ),
  compare_known_delta = two_groups(
    c(3, 4), mu = level, delta = fixed(2), sigma2 = inv_chisq(3, 9)
  ),
  compare_unequal = two_groups(
    c(3, 7), mu = level, delta = gap, sigma2 = inv_chisq(3, 9),
    variance = "unequal"
  ),
  compare_unequal_own_priors = two_groups(
    c(5, 2), mu = level, difference = gap, `sigma[a]` = half_t(4, 10),
    `sigma2[b]` = inv_gamma(2, 0.5), variance = "unequal"
  ),
  compare_t = two_groups(
    c(4, 8), mu = conjugate(20, 1), delta = gap, sigma2 = inv_chisq(3, 9),
    nu = tails
  ),
  compare_t_unequal = two_groups(
    c(7, 5), mu = level, delta = gap, `sigma[a]` = half_t(4, 10),
    `sigma2[b]` = inv_chisq(4, 1), nu = tails, variance = "unequal"
  ),
  hierarchical = many_groups(
    sizes, mu = level, tau = half_t(3, 2), sigma2 = inv_chisq(3, 9)
  ),
  hierarchical_larger_groups = many_groups(
    c(4, 9, 4), mu = conjugate(20, 0.5), tau2 = inv_chisq(3, 4),
    sigma = half_t(4, 3)
  ),
  hierarchical_groups_of_one = many_groups(
    rep(1, 5), mu = conjugate(3, 2), tau2 = inv_gamma(2, 3),
    sigma2 = inv_gamma(3, 4)
  ),
  hierarchical_known_tau = many_groups(
    sizes, mu = fixed(1), tau = fixed(2), sigma2 = inv_chisq(3, 9)
  ),
  hierarchical_known_variance =
    many_groups(sizes, mu = level, tau = half_t(3, 2), sigma2 = fixed(4)),
  hierarchical_unequal = many_groups(
    sizes, mu = level, tau = half_t(3, 2), nu0 = gamma_of(4, 0.7),
    sigma2_0 = gamma_of(3, 0.5)
  ),
  hierarchical_unequal_larger_groups = many_groups(
    c(4, 9, 5), mu = level, tau2 = inv_chisq(3, 4), nu0 = gamma_of(2, 0.1),
    sigma2_0 = inv_chisq(3, 5)
  ),
  hierarchical_unequal_known_df = many_groups(
    sizes, mu = level, tau = half_t(3, 2), nu0 = fixed(4),
    sigma2_0 = inv_gamma(3, 10)
  ),
  hierarchical_unequal_known_scale = many_groups(
    sizes, mu = level, tau = half_t(3, 2), nu0 = gamma_of(4, 0.7),
    sigma2_0 = fixed(5)
  ),
  hierarchical_known_errors =
    meta_analysis(c(0.3, 1, 2, 5), mu = level, tau = half_t(3, 2))
)
