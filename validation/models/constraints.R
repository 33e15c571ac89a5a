# The samplers of users' functions, on a model with every type of parameter(),
# and that model with a Jacobian planted in it.
simulate <- function() {
  w <- prop.table(rgamma(3, c(2, 1, 3)))
  cut <- sort(rnorm(2))
  s <- rWishart(1, 5, diag(2))[, , 1]
  # A Wishart's correlations are LKJ, here with shape (6 - 3 + 1) / 2.
  r <- cov2cor(rWishart(1, 6, diag(3))[, , 1])
  truth <- c(w, cut, s[c(1, 2, 4)], r[lower.tri(r)])
  names(truth) <- c(
    "w[1]", "w[2]", "w[3]", "cut[1]", "cut[2]", "s[1,1]", "s[2,1]", "s[2,2]",
    "r[2,1]", "r[3,1]", "r[3,2]"
  )
  list(truth = truth, data = list(
    k = c(rmultinom(1, 6, w)), y = rnorm(2, cut),
    a = crossprod(matrix(rnorm(6), 3) %*% chol(s)),
    b = crossprod(matrix(rnorm(9), 3) %*% chol(r))
  ))
}
log_det <- function(x) 2 * sum(log(diag(chol(x))))
three_rows <- \(scatter, v) -(3 * log_det(v) + sum(solve(v) * scatter)) / 2
log_likelihood <- function(w, cut, s, r, data) {
  sum(data$k * log(w)) + sum(dnorm(data$y, cut, log = TRUE)) +
    three_rows(data$a, s) + three_rows(data$b, r)
}
log_posterior <- function(w, cut, s, r, data) {
  log_likelihood(w, cut, s, r, data) + sum(c(1, 0, 2) * log(w)) -
    sum(cut^2) / 2 + log_det(s) - sum(diag(s)) / 2 + log_det(r)
}
start <- list(
  w = parameter(rep(1 / 3, 3), "simplex"), cut = parameter(0:1, "ordered"),
  s = parameter(diag(2), "covariance"), r = parameter(diag(3), "correlation")
)

case <- function(sampler, slower, f = log_posterior) {
  list(
    simulate = simulate,
    fit = function(data, thin, ...) {
      sampler(f, data = data, init = start, thin = ceiling(thin * slower), ...)
    },
    log_lik = function(draws, data) {
      apply(draws, 1, function(x) {
        r <- diag(3) / 2
        r[lower.tri(r)] <- x[c("r[2,1]", "r[3,1]", "r[3,2]")]
        s <- matrix(x[c("s[1,1]", "s[2,1]", "s[2,1]", "s[2,2]")], 2)
        log_likelihood(x[1:3], x[4:5], s, r + t(r), data)
      })
    }
  )
}

list(
  "constraints, metropolis" = case(metropolis, 4),
  "constraints, nuts" = case(nuts, 0.2),
  "planted: a covariance's Jacobian counts twice" =
    case(nuts, 0.2, function(w, cut, s, r, data) {
      log_posterior(w, cut, s, r, data) + 1.5 * log_det(s)
    })
)
