# The hierarchical and t models beside the same models and priors in JAGS. Each
# time is the whole call on one core: for ergodic it includes the convergence
# check, and for JAGS the model's set-up. Effective draws are the smallest bulk
# ESS among the variables. The last rows time 100,000 groups against 1,000.
measure <- source("bench/measure.R")$value

jags_draws <- function(model, data, variables, draws) {
  model <- rjags::jags.model(
    textConnection(model), data, n.adapt = 200, quiet = TRUE,
    inits = list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
  )
  rjags::coda.samples(model, variables, draws, progress.bar = "none")[[1]]
}

rate <- function(run) {
  draws <- NULL
  seconds <- measure$seconds(function() draws <<- run())
  if (inherits(draws, "ergodic_fit")) draws <- as.array(draws)
  measure$smallest_ess(draws) / seconds
}

versus_jags <- function(case, target, ours, ...) {
  ours <- rate(ours)
  theirs <- rate(function() jags_draws(...))
  measure$result(
    paste0(case, ", effective draws a second"), "JAGS", ours / theirs, target,
    sprintf("%.0f against %.0f", ours, theirs)
  )
}

schools <- nlme::MathAchieve
school_data <- list(
  y = schools$MathAch, group = as.integer(schools$School), groups = 160
)
school_prior <- list(mu = prior_normal(12, 10), tau2 = prior_inv_chisq(1, 10))
hierarchy <- function(precision, more) {
  paste(
    "model { for (i in 1:length(y)) { y[i] ~ dnorm(theta[group[i]],", precision,
    ") } for (j in 1:groups) { theta[j] ~ dnorm(mu, between) }",
    "mu ~ dnorm(12, 0.01); between ~ dgamma(0.5, 5)", more, "}"
  )
}

equal <- versus_jags(
  "`gibbs_hierarchical()`, 160 schools", 60,
  function() {
    gibbs_hierarchical(
      MathAch ~ School, schools, cores = 1,
      prior = c(school_prior, list(sigma2 = prior_inv_chisq(1, 40)))
    )
  },
  hierarchy("within", "within ~ dgamma(0.5, 20)"), school_data,
  c("mu", "between", "within", "theta"), 10000
)

unequal <- versus_jags(
  "`gibbs_hierarchical()`, 160 schools, unequal variances", NA,
  function() {
    gibbs_hierarchical(
      MathAch ~ School, schools, variance = "unequal", cores = 1,
      prior = c(school_prior, list(sigma2_0 = prior_gamma(1, 0.025)))
    )
  },
  hierarchy("within[group[i]]", paste(
    "for (j in 1:groups) { within[j] ~ dgamma(nu0 / 2, nu0 * scale / 2) }",
    "nu0 ~ dgamma(2, 0.1); scale ~ dgamma(1, 0.025)"
  )),
  school_data, c("mu", "between", "within", "theta", "nu0", "scale"), 10000
)

student <- function(case, y, group, variance, draws) {
  count <- if (variance == "equal") 1 else 2
  versus_jags(
    paste("t errors,", case), 20,
    function() {
      gibbs_compare(
        y ~ group, likelihood = "t", variance = variance, cores = 1,
        prior = list(
          mu = prior_normal(50, 25), delta = prior_normal(0, 25),
          sigma2 = prior_inv_chisq(1, 100)
        )
      )
    },
    "model {
      for (i in 1:length(y)) { y[i] ~ dt(theta[group[i]], within[own[i]], nu) }
      theta[1] <- mu + delta; theta[2] <- mu - delta
      for (v in 1:count) { within[v] ~ dgamma(0.5, 50) }
      mu ~ dnorm(50, 1 / 625); delta ~ dnorm(0, 1 / 625); nu ~ dgamma(2, 0.1)
    }",
    list(y = y, group = group, own = pmin(group, count), count = count),
    c("mu", "delta", "within", "nu"), draws
  )
}

set.seed(1)
school <- as.integer(math_scores$school)
students <- rbind(
  student("two schools", math_scores$score, school, "equal", 10000),
  student(
    "two schools and a wild score, unequal scales", c(math_scores$score, 500),
    c(school, 2L), "unequal", 10000
  ),
  student("2,000 rows", 50 + 8 * rt(2000, 4), rep(1:2, 1000), "equal", 2000)
)

growth <- function(variance) {
  per_group <- vapply(c(1e3, 1e5), function(count) {
    group <- rep(seq_len(count), sample(2:20, count, replace = TRUE))
    data <- list(group = group, y = rnorm(group, rnorm(count)[group], 3))
    measure$seconds(times = 3, function() {
      suppressWarnings(classes = "ergodic_convergence", gibbs_hierarchical(
        y ~ group, data, variance = variance, draws = 100, warmup = 100,
        chains = 2, cores = 1
      ))
    }) / count
  }, 0)
  measure$result(
    paste("100,000 groups with", variance, "variances, time per group"),
    "1,000 groups", per_group[1] / per_group[2], 0.5,
    sprintf("%.1f s in all", 1e5 * per_group[2])
  )
}

rbind(equal, unequal, students, growth("equal"), growth("unequal"))
