# What users do with a fit, on the two schools at 10,000 draws and at a million.
#
# Each method is timed against the usual way to get the same answer from the
# same draws: posterior, bayesplot, coda or loo where they have one, and
# otherwise plain R. Peers get their own format for free. Plots are built and
# drawn to a null device, and the large ones are also held to 2 seconds.
measure <- source("bench/measure.R")$value
drawn <- measure$drawn

# Each case is ergodic's call, the peer's name, and the peer's call.
decision_cases <- alist(
  probability = list(
    probability(fit, min(theta) > 45), "posterior rvars",
    posterior::Pr(posterior::rvar_min(rvars$theta) > 45)
  ),
  `probability, draw by draw` = list(
    probability(fit, identity(difference) > 0), "apply()",
    mean(apply(draws, 1, function(x) identity(x[["difference"]]) > 0))
  ),
  transform = list(
    transform(fit, cv = sigma / mu), "mutate_variables()",
    posterior::mutate_variables(array, cv = sigma / mu)
  ),
  confint = list(
    confint(fit), "apply(quantile)", apply(draws, 2, quantile, c(0.025, 0.975))
  ),
  `confint, hdi` = list(
    confint(fit, type = "hdi"), "coda", coda::HPDinterval(coda::mcmc(draws))
  ),
  predict = list(
    predict(fit), "rnorm()",
    rnorm(2 * nrow(draws), draws[, 5:6], draws[, "sigma"])
  ),
  simulate = list(
    simulate(fit, 1000), "simulate(lm)",
    simulate(lm(score ~ school, math_scores), 1000)
  ),
  extend = list(
    extend(fit, draws = size), "fitting again", schools(2 * size)
  ),
  coef = list(coef(fit), "colMeans()", colMeans(draws)),
  vcov = list(vcov(fit), "cov()", cov(draws)),
  tidy = list(
    generics::tidy(fit, "mu"), "summarise_draws()",
    posterior::summarise_draws(array[, , "mu"])
  ),
  as_draws = list(
    posterior::as_draws(fit), "from a plain array",
    posterior::as_draws_array(as.array(fit))
  ),
  as_draws_rvars = list(
    posterior::as_draws_rvars(fit), "from a draws_array",
    posterior::as_draws_rvars(array)
  ),
  as.mcmc.list = list(
    coda::as.mcmc.list(fit), "from a plain array",
    coda::mcmc.list(apply(as.array(fit), 2, coda::mcmc, simplify = FALSE))
  )
)

small_cases <- alist(
  loo = list(loo::loo(fit), "by hand", {
    log_lik <- mapply(math_scores$score, math_scores$school, FUN = \(y, group) {
      dnorm(y, draws[, 4 + as.integer(group)], draws[, "sigma"], log = TRUE)
    })
    chain <- rep(1:4, each = size)
    loo::loo(log_lik, r_eff = loo::relative_eff(exp(log_lik), chain))
  }),
  `plot, posterior` = list(
    drawn(plot(fit)), "bayesplot",
    drawn(bayesplot::mcmc_areas(array, "difference"))
  ),
  `plot, trace` = list(
    drawn(plot(fit, "trace")), "bayesplot", drawn(bayesplot::mcmc_trace(array))
  ),
  `plot, rank` = list(
    drawn(plot(fit, "rank")), "bayesplot",
    drawn(bayesplot::mcmc_rank_overlay(array))
  ),
  `plot, acf` = list(
    drawn(plot(fit, "acf")), "bayesplot", drawn(bayesplot::mcmc_acf(array))
  )
)

schools <- function(draws) {
  gibbs_compare(
    score ~ school, ergodic::math_scores, draws = draws, cores = 1, seed = 1
  )
}

compare <- function(cases, size) {
  fit <- schools(size)
  inputs <- list(
    fit = fit, size = size, draws = as.matrix(fit),
    array = posterior::as_draws(fit), rvars = posterior::as_draws_rvars(fit)
  )
  seconds <- function(call) measure$seconds(\() eval(call, inputs), 5, 0.5)
  do.call(rbind, unname(Map(names(cases), cases, f = function(name, case) {
    ours <- seconds(case[[2]])
    measure$result(
      paste0(name, ", ", ergodic:::format_count(4 * size), " draws"), case[[3]],
      seconds(case[[4]]) / ours, detail = sprintf("%.1f ms", 1000 * ours)
    )
  })))
}

large_plots <- function(fit) {
  types <- c("posterior", "trace", "rank", "acf", "pairs", "path", "predictive")
  do.call(rbind, lapply(types, function(type) {
    ours <- measure$seconds(\() drawn(plot(fit, type)), times = 2)
    measure$result(
      paste0("plot, ", type, ", 1,000,000 draws"), "2 seconds", 2 / ours,
      target = 1, detail = sprintf("%.0f ms", 1000 * ours)
    )
  }))
}

rbind(
  compare(c(decision_cases, small_cases), 2500),
  compare(decision_cases, 250000), large_plots(schools(250000))
)
