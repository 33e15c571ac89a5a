# gibbs_mvnormal() and gibbs_mixture() against JAGS, with semi-conjugate priors:
# `Rscript validation/jags-mvnormal.R`. It needs rjags, and fails if a mean or a
# variance differs by more than 4.5 Monte Carlo errors of the two runs together.
library(ergodic)

# JAGS can't observe part of a multivariate node. So each row is latent, and its
# observed cells are measured with a negligible error.
mvnormal_code <- "model {
  for (i in 1:n) {
    row[i, 1:p] ~ dmnorm(theta, Omega)
  }
  for (c in 1:length(value)) {
    value[c] ~ dnorm(row[cell[c, 1], cell[c, 2]], sharpness[cell[c, 2]])
  }
  theta ~ dmnorm(mean, inverse(covariance))
  Omega ~ dwish(scale, df)
  Sigma <- inverse(Omega)
}"

mixture_code <- "model {
  for (i in 1:n) {
    z[i] ~ dcat(weight)
    y[i, 1:p] ~ dmnorm(theta[z[i], ], Omega[z[i], , ])
  }
  weight ~ ddirch(alpha)
  for (j in 1:length(alpha)) {
    theta[j, 1:p] ~ dmnorm(mean, inverse(covariance))
    Omega[j, 1:p, 1:p] ~ dwish(scale, df)
    Sigma[j, 1:p, 1:p] <- inverse(Omega[j, , ])
  }
}"

jags_draws <- function(code, y, prior, data, inits, blocks) {
  model <- rjags::jags.model(
    textConnection(code), quiet = TRUE,
    data = c(list(n = nrow(y), p = ncol(y)), prior$theta, prior$Sigma, data),
    inits = c(inits, .RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
  )
  update(model, 1000, progress.bar = "none")
  draws <- rjags::jags.samples(model, blocks, 20000, progress.bar = "none")
  do.call(cbind, lapply(draws[blocks], \(x) t(matrix(x, ncol = 20000))))
}

# The largest gap, in Monte Carlo errors, between means or between variances.
largest_gap <- function(ours, theirs) {
  centre <- colMeans(ours)
  estimate <- function(draws) {
    both <- cbind(draws, sweep(draws, 2, centre)^2)
    ergodic:::summarise_array(array(both, c(nrow(both), 1, ncol(both))))
  }
  a <- estimate(ours)
  b <- estimate(theirs)
  error <- sqrt(a[, "mcse_mean"]^2 + b[, "mcse_mean"]^2)
  max(abs(a[, "mean"] - b[, "mean"]) / error)
}

check_mvnormal <- function(y, prior) {
  blocks <- c("theta", "Sigma")
  seen <- which(!is.na(y), arr.ind = TRUE)
  sharpness <- 1e8 / apply(y, 2, var, na.rm = TRUE)
  data <- list(value = y[seen], cell = seen, sharpness = sharpness)
  largest_gap(
    as.matrix(gibbs_mvnormal(y, prior, draws = 20000, seed = 1), blocks),
    jags_draws(mvnormal_code, y, prior, data, list(), blocks)
  )
}

check_mixture <- function(y, z, prior) {
  data <- c(list(y = y), prior$weight)
  inits <- list(z = z, theta = rowsum(y, z) / tabulate(z))
  blocks <- c("weight", "theta", "Sigma")
  largest_gap(
    as.matrix(gibbs_mixture(y, max(z), prior, draws = 20000, seed = 1)),
    jags_draws(mixture_code, y, prior, data, inits, blocks)
  )
}

air <- data.matrix(airquality[1:61, 1:4])
air_prior <- list(
  theta = prior_mvnormal(c(40, 150, 10, 75), diag(c(100, 900, 4, 25))),
  Sigma = prior_inv_wishart(6, diag(c(900, 8000, 12, 90)))
)

set.seed(1)
shape <- 0.95^abs(outer(1:3, 1:3, "-")) * tcrossprod(c(0.01, 1, 100))
tight <- matrix(rnorm(120), 40) %*% chol(shape)
tight[sample(120, 30)] <- NA
tight <- tight[rowSums(!is.na(tight)) > 0, ]
tight_prior <- list(
  theta = prior_mvnormal(c(0.005, 0, -50), shape),
  Sigma = prior_inv_wishart(5, shape)
)

geyser <- data.matrix(faithful[1:80, ])
kind <- 1 + (geyser[, "eruptions"] > 3)
geyser_prior <- list(
  weight = prior_dirichlet(c(2, 2)),
  theta = prior_mvnormal(c(3, 70), matrix(c(2, 20, 20, 400), 2)),
  Sigma = prior_inv_wishart(5, diag(c(0.4, 100)))
)

gaps <- c(
  "airquality, May and June" = check_mvnormal(air, air_prior),
  "strong correlations, a quarter missing" = check_mvnormal(tight, tight_prior),
  "mixture, faithful" = check_mixture(geyser, kind, geyser_prior)
)
writeLines(sprintf("%-40s largest gap %.1f errors", names(gaps), gaps))
quit(status = any(gaps > 4.5))
