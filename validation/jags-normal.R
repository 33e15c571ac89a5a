# The normal family's models that have no closed form, beside JAGS on the same
# data and priors. Run from the project root, with ergodic and rjags installed:
#
#   Rscript validation/jags-normal.R
#
# Each variable's draws are cut at JAGS's quartiles and outer deciles, and the
# shares below the cuts are compared in Monte Carlo errors. It fails above 4.5.
library(ergodic)
set.seed(1)

jags_draws <- function(model, data, variables, draws) {
  inits <- lapply(1:2, function(seed) {
    list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
  })
  model <- rjags::jags.model(
    textConnection(paste("model {", model, "}")), data, inits, n.chains = 2,
    quiet = TRUE
  )
  update(model, 1000, progress.bar = "none")
  chains <- rjags::coda.samples(model, variables, draws, progress.bar = "none")
  aperm(simplify2array(lapply(chains, unclass)), c(1, 3, 2))
}

compare <- function(case, fit, model, data, variables, draws = 20000) {
  theirs <- jags_draws(model, data, variables, draws)
  errors <- vapply(dimnames(theirs)[[3]], function(variable) {
    cuts <- quantile(theirs[, , variable], c(0.1, 0.25, 0.5, 0.75, 0.9))
    shares <- lapply(list(as.array(fit), theirs), function(draws) {
      below <- outer(draws[, , variable], cuts, `<=`) + 0
      ergodic:::summarise_array(below)[, c("mean", "mcse_mean")]
    })
    gap <- shares[[1]][, 1] - shares[[2]][, 1]
    max(abs(gap) / sqrt(shares[[1]][, 2]^2 + shares[[2]][, 2]^2))
  }, 0)
  data.frame(
    case, variables = length(errors), worst = names(which.max(errors)),
    errors = round(max(errors), 2)
  )
}

# Unequal sizes and scales, an outlier, and a prior that ties mu to delta.
two <- list(
  y = c(1000 + 0.5 * rt(40, 3), 990 + 20 * rt(7, 3), 1200),
  group = rep(1:2, c(40, 8))
)

two_groups <- function(variance, likelihood) {
  count <- if (variance == "equal") 1 else 2
  student <- likelihood == "t"
  fit <- gibbs_compare(
    y ~ group, two, variance = variance, likelihood = likelihood, draws = 20000,
    prior = list(
      mu = prior_normal(998, 3), difference = prior_normal(0, 20),
      sigma2 = prior_inv_chisq(2, 4)
    )
  )
  compare(
    paste("two groups,", variance, "variances,", likelihood, "errors"), fit,
    paste(
      "for (i in 1:length(y)) { y[i] ~",
      if (student) "dt(theta[group[i]], within[own[i]], nu) }" else
        "dnorm(theta[group[i]], within[own[i]]) }",
      "for (v in 1:count) { within[v] ~ dgamma(1, 4)
         sigma[v] <- 1 / sqrt(within[v]) }
       theta[1] <- mu + difference / 2; theta[2] <- mu - difference / 2
       mu ~ dnorm(998, 1 / 9); difference ~ dnorm(0, 1 / 400)
       nu ~ dgamma(2, 0.1)"
    ),
    c(two, list(own = pmin(two$group, count), count = count)),
    c("mu", "difference", "theta", "sigma", if (student) "nu"), draws = 40000
  )
}

paired <- compare(
  "pairs, t errors",
  gibbs_compare(
    extra ~ group, sleep, paired = TRUE, id = "ID", likelihood = "t",
    draws = 20000, prior = list(
      difference = prior_conjugate(0, 0.5), sigma = prior_half_t(3, 2),
      nu = prior_gamma(3, 0.5)
    )
  ),
  "for (i in 1:10) { d[i] ~ dt(difference, 1 / sigma^2, nu) }
   difference ~ dnorm(0, 0.5 / sigma^2); sigma ~ dt(0, 1 / 4, 3) T(0, )
   nu ~ dgamma(3, 0.5); effect_size <- difference / sigma",
  list(d = sleep$extra[1:10] - sleep$extra[11:20]),
  c("difference", "sigma", "nu", "effect_size")
)

sizes <- c(1, 1, 2, 3, 3, 5, 8, 20)
many <- list(group = rep(seq_along(sizes), sizes))
many$y <- rnorm(43, rnorm(8, 200, 6)[many$group], 2^(many$group %% 4))
upper_prior <- list(mu = prior_normal(190, 15), tau = prior_half_t(3, 10))
upper_levels <- "
  for (j in 1:8) { theta[j] ~ dnorm(mu, 1 / tau^2) }
  mu ~ dnorm(190, 1 / 225); tau ~ dt(0, 1 / 100, 3) T(0, )"

many_groups <- function(variance, prior, model, variables) {
  compare(
    paste("hierarchical,", variance, "variances"),
    gibbs_hierarchical(
      y ~ group, many, c(upper_prior, prior), variance = variance, draws = 20000
    ),
    paste(model, upper_levels), many, c("mu", "tau", "theta", variables)
  )
}

estimates <- list(y = rnorm(8, 200, 8), se = 2^seq(-2, 5))

results <- rbind(
  two_groups("unequal", "normal"), two_groups("equal", "t"),
  two_groups("unequal", "t"), paired,
  many_groups(
    "equal", list(sigma2 = prior_inv_chisq(2, 10)),
    "for (i in 1:43) { y[i] ~ dnorm(theta[group[i]], within) }
     within ~ dgamma(1, 10); sigma2 <- 1 / within", "sigma2"
  ),
  many_groups(
    "unequal", list(sigma2_0 = prior_gamma(2, 0.1)),
    "for (i in 1:43) { y[i] ~ dnorm(theta[group[i]], within[group[i]]) }
     for (j in 1:8) { within[j] ~ dgamma(nu0 / 2, nu0 * sigma2_0 / 2)
       sigma2[j] <- 1 / within[j] }
     nu0 ~ dgamma(2, 0.1); sigma2_0 ~ dgamma(2, 0.1)",
    c("sigma2", "nu0", "sigma2_0")
  ),
  compare(
    "hierarchical, known standard errors",
    gibbs_hierarchical(
      sample_stats(mean = estimates$y, se = estimates$se), prior = upper_prior,
      draws = 20000
    ),
    paste("for (j in 1:8) { y[j] ~ dnorm(theta[j], se[j]^-2) }", upper_levels),
    estimates, c("mu", "tau", "theta")
  )
)
print(results, row.names = FALSE)
stopifnot(results$errors < 4.5)
