# inverse_cdf() against R's own quantile functions, on a million uniforms, with
# the time to build the quantile function included. gibbs() against the loop
# that a student would write around the same conditionals, inside a function so
# that R compiles it, for the same number of iterations. The time of gibbs()
# includes its checks of the input and of convergence, which the loop lacks.
measure <- source("bench/measure.R")$value
set.seed(1)

against_quantiles <- function(case, family, ..., upper = Inf, target = NA) {
  p <- runif(1e6)
  exact <- function(prefix) get(paste0(prefix, family))
  density <- exact("d")
  f <- function(x) density(x, ..., log = TRUE)
  ours <- function() inverse_cdf(f, lower = 0, upper = upper)(p)
  measure$result(
    paste("inverse_cdf(),", case), paste0("q", family, "()"),
    measure$seconds(\() exact("q")(p, ...)) / measure$seconds(ours), target,
    sprintf("error in probability %.0e", max(abs(exact("p")(ours(), ...) - p)))
  )
}

# `loop(n)` runs n iterations. The two take turns, since they are close.
against_loop <- function(case, loop, conditionals, ..., draws) {
  ours <- function() {
    gibbs(conditionals, ..., draws = draws, warmup = 0, quiet = TRUE)
  }
  seconds <- replicate(5, c(
    measure$seconds(\() loop(4 * draws), times = 1),
    measure$seconds(ours, times = 1)
  ))
  ratio <- min(seconds[1, ]) / min(seconds[2, ])
  measure$result(paste("gibbs(),", case), "R loop", ratio, 1)
}

draw_theta <- function(sigma2, y) rnorm(1, mean(y), sqrt(sigma2 / length(y)))
draw_sigma2 <- function(theta, y) {
  1 / rgamma(1, length(y) / 2, sum((y - theta)^2) / 2)
}
normal_loop <- function(n, y = ergodic::midge) {
  draws <- matrix(0, n, 2)
  sigma2 <- 1
  for (i in seq_len(n)) {
    theta <- draw_theta(sigma2, y)
    sigma2 <- draw_sigma2(theta, y)
    draws[i, ] <- c(theta, sigma2)
  }
  draws
}
normal_case <- function(case, draws) {
  against_loop(
    case, normal_loop, list(theta = draw_theta, sigma2 = draw_sigma2),
    y = ergodic::midge, init = list(sigma2 = 1), draws = draws
  )
}

estimates <- rnorm(200, 5, 3)
draw_effects <- function(mu, y) rnorm(length(y), (8 * y + mu) / 9, sqrt(8 / 9))
draw_mu <- function(effects) rnorm(1, mean(effects), sqrt(8 / length(effects)))
effects_loop <- function(n, y = estimates) {
  draws <- matrix(0, n, length(y) + 1)
  mu <- 0
  for (i in seq_len(n)) {
    effects <- draw_effects(mu, y)
    mu <- draw_mu(effects)
    draws[i, ] <- c(effects, mu)
  }
  draws
}

# Three scalars read one long vector of latent values.
latent <- list(
  z = function(a, b, c) runif(5000) + (a + b + c) / 10,
  a = function(z) rnorm(1, z[1]), b = function(z) rnorm(1, z[2]),
  c = function(z) rnorm(1, z[3])
)
latent_loop <- function(n) {
  draws <- matrix(0, n, 3)
  a <- b <- c <- 0
  for (i in seq_len(n)) {
    z <- latent$z(a, b, c)
    a <- latent$a(z)
    b <- latent$b(z)
    c <- latent$c(z)
    draws[i, ] <- c(a, b, c)
  }
  draws
}

rbind(
  against_quantiles("Beta(2, 6)", "beta", 2, 6, upper = 1, target = 10),
  against_quantiles("Beta(1/2, 1/2)", "beta", 0.5, 0.5, upper = 1),
  against_quantiles("gamma(3.7)", "gamma", 3.7),
  normal_case("normal model, 10,000 draws", 2500),
  normal_case("normal model, 100,000 draws", 25000),
  against_loop(
    "200 random effects", effects_loop,
    list(effects = draw_effects, mu = draw_mu),
    y = estimates, init = list(mu = 0), draws = 5000
  ),
  against_loop(
    "5,000 latent values", latent_loop, latent,
    init = list(a = 0, b = 0, c = 0), keep = c("a", "b", "c"), draws = 1000
  )
)
