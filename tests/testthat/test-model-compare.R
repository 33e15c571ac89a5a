fit_groups <- function(x, y, prior = list(), ...) {
  gibbs_compare(x, y, prior = prior, draws = 25000, seed = 1, ...)
}
signs <- function(x, y) cbind(1, rep(c(1, -1), c(length(x), length(y))))
few <- c(9.1, 12.4, 11.0)
many <- 7 + 2 * qnorm(ppoints(40))

test_that("the two schools give the book's exact answers", {
  fit <- gibbs_compare(
    score ~ school, math_scores, prior = book_prior, draws = 1e5, seed = 1
  )
  exact <- exact_regression(
    math_scores$score, signs(1:31, 1:28), c(50, 0), c(25, 25),
    inv_chisq_kernel(1, 100)
  )
  expect_equal(exact(c(0, 1))$mean, 2.3243, tolerance = 1e-4)
  expect_exact(fit, "mu", exact(c(1, 0)))
  expect_exact(fit, "difference", exact(c(0, 2)))
  expect_exact(fit, "theta[school2]", exact(c(1, -1)))
  expect_posterior(fit, "sigma2", attr(exact, "sigma2"))
  difference <- draws_of(fit, "difference")
  expect_mean(difference > 0, 0.95641)
  expect_mean(difference < -0.6997, 0.025)
  expect_equal(
    draws_of(fit, "effect_size"), difference / draws_of(fit, "sigma")
  )
  new <- withr::with_seed(1, predict(fit))
  expect_mean(new[, "school1"] > new[, "school2"], 0.62306)
})

test_that("strong priors on unequal groups give the exact posterior", {
  fit <- fit_groups(few, many, list(
    mu = prior_normal(6, 0.4), difference = prior_normal(1, 1.4),
    sigma2 = prior_inv_chisq(4, 9)
  ))
  exact <- exact_regression(
    c(few, many), signs(few, many), c(6, 0.5), c(0.4, 0.7), inv_chisq_kernel(
      4, 9
    )
  )
  expect_exact(fit, "mu", exact(c(1, 0)))
  expect_exact(fit, "delta", exact(c(0, 1)))
  expect_exact(fit, "theta[y]", exact(c(1, -1)))
  expect_posterior(fit, "sigma2", attr(exact, "sigma2"))
})

test_that("a known mu or delta leaves the other exact", {
  y <- c(few, many)
  x <- signs(few, many)
  prior <- list(
    mu = prior_normal(6, 2), delta = prior_normal(6, 2),
    sigma2 = prior_inv_chisq(4, 9)
  )
  for (known in 1:2) {
    fit <- fit_groups(few, many, replace(prior, known, list(prior_fixed(3))))
    exact <- exact_regression(
      y - 3 * x[, known], x[, -known], 6, 2, inv_chisq_kernel(4, 9)
    )
    expect_exact(fit, names(prior)[3 - known], exact(1))
  }
})

test_that("conjugate priors give their t posterior", {
  fit <- fit_groups(few, many, list(
    mu = prior_conjugate(5, 2), difference = prior_conjugate(-2, 1.5),
    sigma2 = prior_inv_chisq(3, 2)
  ))
  # The priors are two more rows of a regression.
  x <- rbind(signs(few, many), c(sqrt(2), 0), c(0, 2 * sqrt(1.5)))
  regression <- lm.fit(x, c(few, many, 5 * sqrt(2), -2 * sqrt(1.5)))
  squares <- 6 + sum(regression$residuals^2)
  scale <- sqrt(squares / 46 * solve(crossprod(x))[2, 2])
  expect_quantiles(
    draws_of(fit, "delta"), \(p) regression$coefficients[2] + scale * qt(p, 46)
  )
  expect_posterior(fit, "sigma2", squares / 44)
})

test_that("flat and Jeffreys priors give the pooled t interval", {
  fit <- fit_groups(few, many, list(
    mu = prior_flat(), delta = prior_flat(), sigma2 = prior_jeffreys()
  ))
  error <- t.test(few, many, var.equal = TRUE)$stderr
  expect_quantiles(
    draws_of(fit, "difference"), \(p) mean(few) - 7 + error * qt(p, 41)
  )
})

test_that("groups of 3 and 3,000 mix as well as equal ones", {
  fit <- gibbs_compare(few, 7 + 2 * qnorm(ppoints(3000)), seed = 1)
  expect_gt(min(summary(fit)$ess_bulk), 8000)
})

test_that("default intervals are t.test's, however far apart the groups are", {
  x <- qnorm(ppoints(10))
  for (gap in c(0, 100, 1e6)) {
    result <- summary(fit_groups(x + gap, 1.2 * x), c("difference", "sigma"))
    ends <- t.test(x + gap, 1.2 * x, var.equal = TRUE)$conf.int
    misses <- c(result$q2.5[1], result$q97.5[1]) - ends
    expect_lt(max(abs(misses)), diff(ends) / 20)
    expect_equal(result$median[2], 1.1, tolerance = 0.1)
  }
})

test_that("the reference group comes second", {
  fit <- gibbs_compare(score ~ school, math_scores, reference = "school1")
  expect_lt(mean(draws_of(fit, "difference")), -4)
  expect_gt(mean(draws_of(fit, "theta[school1]")), 50)
  expect_output(print(fit), "school2 minus school1")
  expect_refusal(
    gibbs_compare(score ~ school, math_scores, reference = "x"), '"school1"'
  )
})

test_that("prior_only draws from the prior", {
  fit <- fit_groups(few, many, book_prior, prior_only = TRUE)
  expect_posterior(fit, "difference", 0, 50)
  expect_posterior(fit, "theta[x]", 50, 25 * sqrt(2))
  expect_quantiles(draws_of(fit, "sigma2"), \(p) 100 / qchisq(1 - p, 1))
})

test_that("a group of one borrows the other's spread", {
  expect_posterior(fit_groups(7, many), "difference", 0)
  expect_refusal(gibbs_compare(1, 2), "no spread within groups")
})
