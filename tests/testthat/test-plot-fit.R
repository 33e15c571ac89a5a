fit <- schools_fit()

expect_drawn <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_silent(ggplot2::ggplotGrob(plot))
}

line_of <- function(plot, line) plot$data[plot$data$line == line, ]

test_that("the default shows the difference, its interval and its prior", {
  plot <- ggplot2::autoplot(fit)
  expect_identical(plot$labels$x, "difference (school1 minus school2)")
  expect_equal(
    range(ggplot2::layer_data(plot, 1)$x), c(confint(fit, "difference"))
  )
  prior <- line_of(plot, "Prior")
  expect_equal(prior$y, dnorm(prior$x, 0, 50))
  inside <- format_percent(c(probability(fit, abs(difference) <= 1)))
  expect_match(
    plot(fit, rope = c(-1, 1))$labels$subtitle, paste(inside, "within -1 to 1")
  )
})

test_that("a prior's overlay matches draws from it, on any scale", {
  for (prior in list(
    list(theta = prior_conjugate(3, 2), sigma2 = prior_inv_chisq(9, 4)),
    list(theta = prior_normal(3, 2), sigma = prior_half_t(8, 3))
  )) {
    drawn <- gibbs_normal(
      prior = prior, prior_only = TRUE, thin = 20, seed = 1
    )
    for (name in c("theta", "sigma", "sigma2")) {
      density <- function(x) exp(variable_prior(prior, name)(x))
      exact <- integrate(density, 2, 5)$value
      expect_mean(abs(draws_of(drawn, name) - 3.5) < 1.5, exact)
    }
  }
})

test_that("each group and column gets its own prior's overlay", {
  overlay <- function(fit, name) line_of(plot(fit, variables = name), "Prior")
  own <- prior_mvnormal(c(waiting = 70, eruptions = 3), diag(c(25, 1)))
  joint <- gibbs_mvnormal(faithful, prior = list(theta = own), seed = 1)
  curve <- overlay(joint, "theta[waiting]")
  expect_equal(curve$y, dnorm(curve$x, 70, 5))
  two <- gibbs_compare(score ~ school, math_scores, variance = "unequal")
  curve <- overlay(two, "sigma[school2]")
  scale <- sqrt(two$prior$`sigma2[school2]`$variance)
  expect_equal(curve$y, 2 * dnorm(scale / curve$x) * scale / curve$x^2)
})

test_that("a density estimate is right at a bound and between far modes", {
  edge <- density_curve(qexp(ppoints(1e4)))
  expect_lt(max(abs(edge$y - dexp(edge$x))), 0.15)
  modes <- density_curve(c(qnorm(ppoints(5000)), qnorm(ppoints(5000), 30)))
  expect_equal(max(modes$y), dnorm(0) / 2, tolerance = 0.1)
})

test_that("a one-dimensional target is normalised over its whole support", {
  expect_target <- function(exact, init, ...) {
    drawn <- metropolis(\(x) log(exact(x)) - 900, init, ..., seed = 1)
    target <- line_of(plot(drawn), "Target")
    expect_equal(mean(target$y / exact(target$x)), 1, tolerance = 5e-3)
  }
  short_run({
    expect_target(\(x) dbeta(x, 0.5, 2), 0.5, lower = 0, upper = 1)
    expect_target(\(x) dcauchy(x, 1e6, 1e-3), 1e6)
  })
})

test_that("a reduced trace keeps every chain's extremes", {
  long <- schools_fit(draws = 20001)
  trace <- plot(long, "trace", variables = "mu")$data
  expect_lt(nrow(trace), 5000)
  draws <- draws_of(long, "mu")
  expect_equal(trace$y, draws[cbind(trace$x, as.integer(trace$chain))])
  expect_equal(c(tapply(trace$y, trace$chain, max)), apply(draws, 2, max),
               ignore_attr = TRUE)
})

test_that("ranks expose a stray chain, and autocorrelations are R's", {
  stray <- fit
  stray$draws[, 2, "mu"] <- stray$draws[, 2, "mu"] + 100
  ranks <- plot(stray, "rank", variables = "mu")$data
  expect_equal(unique(ranks$y[ranks$chain == 2 & ranks$x > 0.8]), 4)
  lags <- plot(fit, "acf", variables = "mu", lags = 5)$data
  exact <- acf(draws_of(fit, "mu")[, 3], 5, plot = FALSE)$acf
  expect_equal(lags$y[lags$chain == 3], c(exact))
})

test_that("a path turns right angles under Gibbs, and counts rejections", {
  route <- function(...) plot(fit, "path", steps = 3, ...)$layers[[2]]$data
  corner <- unlist(route(variables = c("sigma2", "mu"))[2, ])
  expect_equal(
    unname(corner), unname(c(fit$draws[1, 1, "sigma2"], fit$draws[2, 1, "mu"]))
  )
  expect_equal(nrow(route(variables = c("mu", "delta"))), 3)
  wide <- short_run(
    metropolis(\(p) -sum(p^2), c(0, 0), proposal = proposal_normal(2), seed = 1)
  )
  expect_equal(
    plot(wide, "path")$data$stays, rle(wide$draws[1:30, 1, 1])$lengths
  )
})

test_that("pairs mark every divergent draw", {
  marked <- fit
  marked$model$notes <- "divergent"
  marked$notes <- array(0, c(2500, 4, 1), list(NULL, NULL, "divergent"))
  marked$notes[c(7, 9001)] <- 1
  points <- plot(marked, "pairs", variables = c("mu", "sigma"))$data
  expect_equal(
    points$x[points$kind == "Divergent"], draws_of(fit, "mu")[c(7, 9001)]
  )
})

test_that("every type is drawn, also for one draw of one variable", {
  tiny <- short_run(schools_fit(draws = 1, chains = 1, keep = "mu"))
  for (type in names(shared_plots())) {
    expect_drawn(plot(fit, type))
    if (type != "predictive") expect_drawn(plot(tiny, type))
  }
  expect_drawn(plot(gibbs_normal(sample_stats(9, 1, 1)), "predictive"))
  expect_drawn(plot(blocks_fit()))
  expect_drawn(plot(prior_half_t(1, 2)))
})

test_that("bad plot arguments are refused", {
  expect_refusal(plot(fit, "traces"), "`type` must be")
  expect_refusal(plot(fit, "trace", level = 0.5), "no argument `level`")
  expect_refusal(plot(fit, rope = 1), "`rope`")
  expect_refusal(plot(fit, "path", chain = 9), "`chain`")
  expect_refusal(plot(fit, "predictive", groups = "c"), "`groups` label")
  expect_refusal(plot(prior_flat()), "no density")
})
