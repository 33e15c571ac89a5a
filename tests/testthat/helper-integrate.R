# Exact posteriors in up to four dimensions, by a product rule about the mode.
# The arguments of `log_density` are the unknowns, and `start` guesses them.
# Returns the nodes, their weights, and the log of the normalising constant.
integrate_posterior <- function(log_density, start, reach = 3.6) {
  at <- function(x) do.call(log_density, as.list(x))
  mode <- stats::optim(
    start, function(x) -at(x), method = "BFGS", hessian = TRUE
  )
  scales <- sqrt(diag(solve(mode$hessian)))
  u <- seq(-reach, reach, length.out = c(201, 81, 41, 23)[length(start)])
  grid <- expand.grid(rep(list(u), length(start)), KEEP.OUT.ATTRS = FALSE)
  nodes <- Map(function(m, s, u) m + s * sinh(u), mode$par, scales, grid)
  log_weight <- at(nodes) + rowSums(log(cosh(grid)))
  top <- max(log_weight)
  weight <- exp(log_weight - top)
  list(
    nodes = nodes, weight = weight / sum(weight),
    log_total = top + log(sum(weight)) + sum(log(scales * (u[2] - u[1])))
  )
}

# Each of the dots is named by a variable, and computes it from the unknowns.
# Means and spreads are compared through a bounded function, as some of these
# posteriors have no variance.
expect_integrated <- function(fit, exact, ...) {
  expressions <- rlang::enquos(...)
  for (variable in names(expressions)) {
    values <- rlang::eval_tidy(expressions[[variable]], exact$nodes)
    x <- as.array(fit, variable)[, , 1]
    bounded <- function(y) asinh((y - stats::median(x)) / stats::IQR(x))
    for (power in 1:2) {
      draws <- array(bounded(x)^power, c(dim(x), 1))
      estimate <- summarise_array(draws)[1, ]
      gap <- estimate[["mean"]] - sum(exact$weight * bounded(values)^power)
      testthat::expect_lt(
        abs(gap) / estimate[["mcse_mean"]], 4.5,
        label = paste("Monte Carlo errors in moment", power, "of", variable)
      )
    }
  }
}

# The log Bayes factor from two integrals. `log_joint` leaves out the prior of
# its first argument, which is `log_prior`.
exact_factor <- function(log_joint, log_prior, at, start) {
  full <- function(...) log_joint(...) + log_prior(..1)
  integrate_posterior(function(...) log_joint(at, ...), start[-1])$log_total -
    integrate_posterior(full, start)$log_total
}

# Log densities of the log of a variance, or of degrees of freedom.
log_inv_chisq <- function(log_v, df, variance) {
  stats::dgamma(exp(-log_v), df / 2, df * variance / 2, log = TRUE) - log_v
}

log_half_t <- function(log_v, df, scale) {
  stats::dt(exp(log_v / 2) / scale, df, log = TRUE) + log_v / 2 - log(scale)
}

log_gamma_prior <- function(log_x, shape, rate) {
  stats::dgamma(exp(log_x), shape, rate, log = TRUE) + log_x
}

log_normal <- function(x, mean, sd) stats::dnorm(x, mean, sd, log = TRUE)

# The log likelihood of the sample `y`, at vectors of parameters.
log_errors <- function(y, mean, log_v, nu = NULL) {
  if (is.null(nu)) {
    squares <- Reduce(`+`, lapply(y, function(one) (one - mean)^2))
    return(-(length(y) * (log_v + log(2 * pi)) + squares / exp(log_v)) / 2)
  }
  spread <- nu * exp(log_v)
  logs <- Reduce(`+`, lapply(y, function(one) log1p((one - mean)^2 / spread)))
  -length(y) * (lbeta(nu / 2, 0.5) + log(spread) / 2) - (nu + 1) / 2 * logs
}

interval_of <- function(fit, variable) {
  unlist(summary(fit, variable)[c("q2.5", "q97.5")], use.names = FALSE)
}

narrow <- c(12.1, 11.4, 12.9, 12.1, 10.8, 12.1, 11.7, 13.3, 19.5)
broad <- c(3.2, 15.9, 9.1, -2.4, 7.7, 11.3)
