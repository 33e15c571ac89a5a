test_that("the conjugate prior gives its closed form", {
  set.seed(1)
  y <- normal_table(12)
  mean <- c(0, -60, 1.2)
  scale <- diag(c(3, 500, 0.05))
  fit <- gibbs_mvnormal(y, prior = list(
    theta = prior_conjugate(mean, 2), Sigma = prior_inv_wishart(5, scale)
  ))
  exact <- conjugate_posterior(y, mean, 2, 5, scale)
  expect_block_means(fit, "theta", exact$theta)
  expect_block_means(fit, "Sigma", exact$Sigma)
  gap <- \(j) as.array(fit, "theta")[, , j] - exact$theta[j]
  expect_mean(gap(1) * gap(2), exact$Sigma[1, 2] / 14)
  draw <- as.matrix(fit)[7, ]
  expect_equal(unname(draw[13:21]), c(cov2cor(matrix(draw[4:12], 3))))
})

test_that("flat and Jeffreys priors give t margins and an inverse Wishart", {
  set.seed(2)
  y <- normal_table(12)
  fit <- gibbs_mvnormal(
    y, prior = list(theta = prior_flat(), Sigma = prior_jeffreys())
  )
  scatter <- scatter_of(y)
  expect_block_means(fit, "Sigma", scatter / (11 - 4))
  expect_quantiles(draws_of(fit, "theta[b]"), function(p) {
    mean(y[, "b"]) + qt(p, 9) * sqrt(scatter[2, 2] / 9 / 12)
  })
})

test_that("draws from the prior have the prior's moments", {
  scale <- matrix(c(2, 1.2, 1.2, 1), 2)
  fit <- gibbs_mvnormal(prior_only = TRUE, seed = 1, prior = list(
    theta = prior_mvnormal(c(u = 3, v = -1), 4 * scale),
    Sigma = prior_inv_wishart(10, scale)
  ))
  expect_block_means(fit, "Sigma", scale / 7)
  expect_posterior(fit, "theta[v]", -1, 2)
  expect_mean(draws_of(fit, "theta[u]") * draws_of(fit, "theta[v]"), 4.8 - 3)
  scaled <- short_run(gibbs_mvnormal(faithful, prior_only = TRUE, seed = 1))
  expect_posterior(
    scaled, "theta[waiting]", mean(faithful$waiting), 10 * sd(faithful$waiting)
  )
  expect_refusal(gibbs_mvnormal(prior_only = TRUE), "With no data")
})

test_that("the semi-conjugate prior agrees with quadrature", {
  set.seed(3)
  y <- normal_table(8)[, 1:2]
  prior <- list(
    theta = prior_mvnormal(c(4, -90), matrix(c(1, -6, -6, 100), 2)),
    Sigma = prior_inv_wishart(4, matrix(c(3, 10, 10, 400), 2))
  )
  fit <- gibbs_mvnormal(y, prior)
  exact <- semi_conjugate_grid(
    y, prior, list(seq(-2, 10, 0.04), seq(-150, -30, 0.4))
  )
  mean <- colSums(exact$p * exact$theta)
  sd <- sqrt(colSums(exact$p * exact$theta^2) - mean^2)
  expect_posterior(fit, "theta[a]", mean[1], sd[1])
  expect_posterior(fit, "theta[b]", mean[2], sd[2])
  gaps <- tcrossprod(t(t(t(exact$theta) - colMeans(y)) * sqrt(exact$p)))
  expect_block_means(fit, "Sigma", (exact$scale + 8 * gaps) / (12 - 3))
})

test_that("a prior far from the data leaves no chain in a negligible mode", {
  set.seed(4)
  y <- normal_table(30, c(a = 0, b = 0), diag(2))
  for (distance in c(12, 30)) {
    prior <- list(
      theta = prior_mvnormal(c(distance, 0), diag(2)),
      Sigma = prior_inv_wishart(3, diag(2))
    )
    exact <- semi_conjugate_grid(
      y, prior, list(seq(-2, 36, 0.04), seq(-6, 6, 0.04))
    )
    mean <- sum(exact$p * exact$theta[, 1])
    fit <- short_run(gibbs_mvnormal(y, prior))
    expect_posterior(fit, "theta[a]", mean)
    expect_lt(sd(draws_of(fit, "theta[a]")), 1.5)
  }
})

test_that("with Sigma known, any missing cells give the normal posterior", {
  set.seed(5)
  y <- normal_table(60)
  y[sample(180, 70)] <- NA
  precision <- diag(1 / 2500, 3)
  pull <- numeric(3)
  for (i in which(rowSums(!is.na(y)) > 0)) {
    seen <- !is.na(y[i, ])
    inverse <- solve(skewed_covariance[seen, seen])
    precision[seen, seen] <- precision[seen, seen] + inverse
    pull[seen] <- pull[seen] + inverse %*% y[i, seen]
  }
  fit <- gibbs_mvnormal(y, quiet = TRUE, prior = list(
    theta = prior_normal(0, 50), Sigma = prior_fixed(skewed_covariance)
  ))
  mean <- solve(precision, pull)
  sd <- sqrt(diag(solve(precision)))
  for (j in 1:3) expect_posterior(fit, fit_variables(fit)[j], mean[j], sd[j])
})

test_that("a monotone pattern gives the regression's closed form", {
  set.seed(6)
  mean <- c(a = 5, b = -100, c = 1)
  scale <- diag(c(3, 500, 0.05))
  # One incomplete row is not rotated, three leave one spare, and 30 leave many.
  for (lacking in c(1, 3, 30)) {
    y <- normal_table(10 + lacking)
    y[-(1:10), c("a", "c")] <- NA
    fit <- gibbs_mvnormal(y, draws = 10000, prior = list(
      theta = prior_fixed(mean), Sigma = prior_inv_wishart(6, scale)
    ))
    after <- scale + scatter_of(y[1:10, ], mean)
    slope <- after[2, ] / after[2, 2]
    residual <- (after - after[2, 2] * tcrossprod(slope)) / (16 - 3)
    variance <- (500 + sum((y[, 2] + 100)^2)) / (4 + nrow(y) - 2)
    exact <- residual + variance * (tcrossprod(slope) + residual / after[2, 2])
    expect_block_means(fit, "Sigma", exact)
  }
})

test_that("one column is the model of gibbs_normal()", {
  fit <- gibbs_mvnormal(midge, seed = 1, prior = list(
    theta = prior_normal(1.9, 0.95), Sigma = prior_inv_chisq(1, 0.01)
  ))
  expect_mean(draws_of(fit, "Sigma[y,y]"), 0.020707)
  expect_equal(dim(predict(fit)), c(10000, 1))
  expect_s3_class(plot(fit, "ellipses"), "ggplot")
})

test_that("default priors follow the units and keep strong correlations", {
  y <- as.matrix(airquality[1:4])
  units <- c(1e-40, 1, 1e40, 1)
  moved <- t(t(y) * units + c(0, 1e9, 0, 0))
  before <- as.matrix(gibbs_mvnormal(y, seed = 1))
  after <- as.matrix(gibbs_mvnormal(moved, seed = 1))
  expect_equal(t(t(after[, 5:20]) / c(tcrossprod(units))), before[, 5:20],
               tolerance = 1e-6)
  expect_equal(after[, 2] - 1e9, before[, 2], tolerance = 1e-6)

  set.seed(7)
  x <- rnorm(15, sd = 100)
  y <- cbind(before = x, after = x + rnorm(15, 1))
  interval <- t.test(y[, 2] - y[, 1])$conf.int
  for (rows in list(y, rbind(y, c(0, NA)))) {
    gain <- as.matrix(gibbs_mvnormal(rows), "theta") %*% c(-1, 1)
    errors <- quantile(gain, c(0.025, 0.975)) - interval
    expect_lt(max(abs(errors)), diff(interval) / 10)
  }
})

test_that("awkward columns get a proper answer or an error that names them", {
  set.seed(8)
  y <- as.data.frame(normal_table(20))
  jeffreys <- list(Sigma = prior_jeffreys())
  summed <- transform(y, d = a + b)
  collinear <- "\"a\", \"b\", and \"d\""
  expect_refusal(gibbs_mvnormal(summed), collinear)
  expect_refusal(gibbs_mvnormal(summed, jeffreys), collinear)
  summed$a[1] <- NA
  expect_refusal(gibbs_mvnormal(summed), collinear)
  expect_refusal(gibbs_mvnormal(transform(y, d = 3)), "spread in column \"d\"")
  expect_refusal(gibbs_mvnormal(transform(y, d = NA)), "`d` has no observ")
  expect_refusal(gibbs_mvnormal(transform(y, d = Inf)), "`d` has infinite")
  expect_refusal(gibbs_mvnormal(transform(y, d = "5,1")), "`d` must be numeric")
  expect_refusal(gibbs_mvnormal(iris), "`Species` must be numeric")
  expect_refusal(gibbs_mvnormal(cbind(a = 1:3, a = 3:1)), "more than once")
  expect_refusal(gibbs_mvnormal(y[1:3, ], jeffreys), "too few")
  expect_refusal(gibbs_mvnormal(matrix(0, 2, 301)), "limit is 300")

  own <- list(Sigma = prior_inv_wishart(6, diag(4)))
  expect_posterior(gibbs_mvnormal(transform(y, d = 3), own), "theta[d]", 3)
  wide <- gibbs_mvnormal(matrix(rnorm(40), 5))
  expect_true(all(is.finite(as.array(wide))))

  y[1:10, "a"] <- y[11:20, "b"] <- NA
  expect_warning(fit <- short_run(gibbs_mvnormal(y)), "never observed together")
  expect_true(all(is.finite(as.array(fit))))
  y <- rbind(faithful, NA)
  expect_message(fit <- gibbs_mvnormal(y), "Dropped 1 row")
  expect_false(anyNA(imputations(fit, 1)[[1]]))
})

test_that("starts are used, by name or by position", {
  first <- function(init) {
    fit <- short_run(
      gibbs_mvnormal(faithful, init = init, warmup = 0, draws = 1, seed = 1)
    )
    as.matrix(fit)[, "Sigma[waiting,waiting]"]
  }
  far <- first(list(theta = c(3, 1000)))
  expect_true(all(far > 1e5))
  expect_equal(first(list(theta = c(waiting = 1000, eruptions = 3))), far)
  expect_refusal(first(list(theta = 1:3)), "init\\$theta")
  expect_refusal(first(list(mu = 1)), "no `init` variable `mu`")
  expect_refusal(first(list(Sigma = matrix(1, 2, 2))), "positive definite")
  expect_refusal(first(list(theta = c(1e30, 0))), "`init` is over")
})

test_that("imputations and predictions are the conditional normal's", {
  set.seed(9)
  y <- as.data.frame(normal_table(6))
  y$a[2] <- y$c[2] <- y$b[5] <- NA
  mean <- c(5, -100, 1)
  fit <- gibbs_mvnormal(y, prior = list(
    theta = prior_fixed(mean), Sigma = prior_fixed(skewed_covariance)
  ))
  slope <- 0.9 * 2 / 30
  expected <- 5 + slope * (y$b[2] + 100)
  completed <- imputations(fit, 2000)
  expect_identical(completed[[1]][-c(2, 5), ], y[-c(2, 5), ])
  for (a in list(sapply(completed, \(x) x$a[2]), predict(fit, y)[, "a[2]"])) {
    expect_mean(a, expected)
    expect_mean((a - expected)^2, 4 * (1 - 0.9^2))
  }
  new <- predict(fit)
  expect_mean((new[, "b"] + 100) * (new[, "c"] - 1), skewed_covariance[2, 3])
  replicates <- simulate(fit, 2000)
  expect_equal(dim(replicates), c(6, 2000))
  expect_mean(sapply(replicates, \(x) var(x[, "b"])), 900)
  expect_refusal(imputations(fit, 1e6), "`m`")
  expect_refusal(imputations(gibbs_normal(midge)), "gibbs_mvnormal")
  expect_refusal(predict(fit, y[1:2]), "no column \"c\"")
  expect_refusal(imputations(gibbs_mvnormal(y, keep = "theta")), "not kept")
})

test_that("the log likelihood is that of each row's observed cells", {
  y <- as.matrix(airquality[1:30, 1:3])
  fit <- gibbs_mvnormal(y, seed = 1)
  draw <- as.matrix(fit)[123, ]
  exact <- apply(y, 1, function(row) {
    seen <- which(!is.na(row))
    covariance <- matrix(draw[4:12], 3)[seen, seen, drop = FALSE]
    normal_log_density(row[seen], draw[seen], covariance)
  })
  expect_equal(log_likelihood(fit)[123, ], unname(exact))
})

test_that("labels, misread numbers and unknown arguments are told apart", {
  expect_refusal(gibbs_mvnormal(iris), "setosa.*leave out")
  for (file in c("a;b\n1;2", "a\tb\n1\t2")) {
    expect_refusal(gibbs_mvnormal(read.csv(text = file)), "`sep`")
  }
  expect_refusal(gibbs_mvnormal(data.frame(a = c("1,5", "2,5"))), "decimal")
  expect_refusal(imputations(NULL, n = 3), "no argument `n`")
  expect_refusal(prior_mvnormal(0, sigma = 1), "no argument `sigma`")
  expect_refusal(prior_inv_wishart(nu = 3, 1), "no argument `nu`")
  expect_refusal(prior_dirichlet(1, k = 3), "no argument `k`")
})
