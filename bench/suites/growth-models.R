# How the built-in models grow with their input. Each case is timed, as a whole
# call on one core, at one size and at ten times that. The ratio is the time per
# unit at the first size over that at the second, so 1 is linear growth. Chains
# are short, so that reading the data weighs as much as sampling.
#
# The passes that EM needs depend on how far its components overlap, so both
# sizes of a case come from one mixture. More components also have more optima
# to search among, so that case has no target.
measure <- source("bench/measure.R")$value

growth <- function(case, size, make, run, target = 0.5) {
  measure$growth(case, size, target = target, function(n) {
    set.seed(1)
    input <- make(n)
    measure$seconds(\() suppressWarnings(run(input)), times = 3)
  })
}

briefly <- function(sampler, ...) {
  function(input) {
    sampler(
      input, ..., draws = 20, warmup = 20, chains = 1, cores = 1, seed = 1,
      quiet = TRUE
    )
  }
}

schools <- function(groups, label = "school") {
  codes <- sample(rep(seq_len(groups), 3))
  data <- list(y = rnorm(groups)[codes] + rnorm(3 * groups))
  data$school <- paste(label, codes)
  stats::as.formula("y ~ school", list2env(data))
}

pairs <- function(n) {
  data.frame(
    y = rnorm(2 * n), side = rep(1:2, each = n), id = paste0("p", sample(n))
  )
}

gappy <- function(n, p, missing = 0.1) {
  replace(matrix(rnorm(n * p), n) + rnorm(n), runif(n * p) < missing, NA)
}

clusters <- function(n, p, k, spread) {
  centres <- matrix(rnorm(k * p, sd = spread), k)
  centres[sample(k, n, replace = TRUE), ] + matrix(rnorm(n * p), n)
}

studies <- function(n) {
  estimates <- sample_stats(mean = rnorm(n), se = runif(n, 0.1, 1))
  fit <- briefly(gibbs_hierarchical, prior = list(tau = prior_half_t(3, 1)))
  suppressWarnings(fit(estimates))
}

imputed <- \(n) suppressWarnings(briefly(gibbs_mvnormal)(gappy(n, 10)))

rbind(
  growth("10,000 groups", 1e4, schools, briefly(gibbs_hierarchical)),
  growth(
    "5,000 groups, unequal variances", 5e3, schools,
    briefly(gibbs_hierarchical, variance = "unequal")
  ),
  growth(
    "labels of 1,000 characters", 1e3, \(n) schools(300, strrep("a   ", n / 4)),
    briefly(gibbs_hierarchical)
  ),
  growth("20,000 pairs by id", 2e4, pairs, function(data) {
    briefly(gibbs_compare, data = data, paired = TRUE, id = "id")(y ~ side)
  }),
  growth(
    "t errors, 20,000 rows", 2e4, \(n) rt(n, 4),
    briefly(gibbs_normal, likelihood = "t")
  ),
  growth("Bayes factor, 2,000 studies", 2e3, studies, function(fit) {
    savage_dickey(fit, "tau")
  }),
  growth(
    "multivariate, 50,000 x 10", 5e4, \(n) gappy(n, 10, 0),
    briefly(gibbs_mvnormal)
  ),
  growth(
    "3,000 x 30, a pattern for each row", 3e3, \(n) gappy(n, 30),
    briefly(gibbs_mvnormal)
  ),
  growth("imputations, 10,000 x 10", 1e4, imputed, imputations),
  growth(
    "EM, 100,000 x 2", 1e5, \(n) clusters(n, 2, 3, 3), \(y) em_mixture(y, 3)
  ),
  growth(
    "EM, 100,000 x 2, overlapping", 1e5, \(n) clusters(n, 2, 3, 1),
    \(y) em_mixture(y, 3)
  ),
  growth(
    "EM, 36 cells of a covariance", 36,
    \(n) clusters(2000, round(sqrt(n)), 3, 3),
    \(y) em_mixture(y, 3)
  ),
  growth(
    "EM, 3 components", 3, \(k) list(y = clusters(3000, 2, k, 20), k = k),
    \(input) em_mixture(input$y, input$k), target = NA
  ),
  growth(
    "variational Bayes, 30,000 x 2", 3e4, \(n) clusters(n, 2, 3, 3),
    \(y) vb_mixture(y, 8)
  ),
  growth(
    "mixture by Gibbs, 30,000 x 2", 3e4, \(n) clusters(n, 2, 3, 3),
    briefly(gibbs_mixture, k = 3)
  )
)
