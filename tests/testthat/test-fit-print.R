printed <- function(x) paste(utils::capture.output(print(x)), collapse = "\n")

test_that("a fit prints its model, priors, estimates and convergence", {
  text <- printed(gibbs_compare(
    score ~ school, data = math_scores, prior = book_prior[1:2], seed = 1
  ))
  expect_match(text, "The difference is school1 minus school2")
  expect_match(text, "mu +normal, mean 50, sd 25\n")
  expect_match(text, "sigma2 +scaled inverse chi-square.*\\(default\\)")
  expect_match(text, "difference +4\\.\\d\\d +2\\.\\d\\d +-0\\.\\d\\d ")
  expect_match(text, "Acceptance rate 100%")
  expect_match(text, "Converged")
})

test_that("estimates are rounded at their Monte Carlo error", {
  expect_equal(
    format_estimate(
      c(4.6486, 4.6486, 12345.6, -0.001, 1.2345e-12, 1e9 + 0.123, 2),
      c(0.03, 0.002, 25, 0.3, 3e-14, 0.01, NA)
    ),
    c("4.65", "4.649", "12350", "0.0", "1.23e-12", "1000000000.12", "2")
  )
})

test_that("labels are printed as text, never as markup", {
  data <- data.frame(
    y = c(1:4, 3:6), g = rep(c("{stop()}", "a\nb%s"), each = 4)
  )
  text <- printed(gibbs_compare(y ~ g, data, seed = 1))
  expect_match(text, "theta[{stop()}]", fixed = TRUE)
  expect_match(text, "theta[a\\nb%s]", fixed = TRUE)
  expect_warning(gibbs_compare(y ~ g, data, draws = 10, keep = "theta"), "stop")
})

test_that("one draw of one variable in one chain prints, with the reason", {
  fit <- short_run(gibbs_normal(midge, draws = 1, chains = 1, keep = "sigma"))
  expect_match(printed(fit), "Not converged.*too short")
  expect_equal(dim(as.matrix(fit)), c(1, 1))
  expect_equal(nrow(summary(fit)), 1)
  expect_equal(acceptance_rate(fit), 1)
})

test_that("a prior prints its parameters and its central interval", {
  expect_match(printed(prior_normal(1, variance = 4)), "sd 2\n.*-2.92 to 4.92")
  ends <- format_number(6 / qchisq(c(0.975, 0.025), 3))
  expect_match(printed(prior_inv_chisq(3, 2)), paste(ends, collapse = " to "))
  expect_match(printed(prior_jeffreys()), "improper")
})
