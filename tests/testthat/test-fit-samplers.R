samplers <- source(test_path("fixtures", "samplers.R"))$value

run_sampler <- function(name, ...) {
  suppressWarnings(samplers[[name]](..., seed = 1, quiet = TRUE))
}

for (name in names(samplers)) {
  test_that(paste("the shared methods work for", name), {
    fit <- run_sampler(name, draws = 60, chains = 2)
    variables <- dimnames(as.array(fit))[[3]]
    for (longer in list(
      suppressWarnings(extend(run_sampler(name, draws = 1, chains = 2), 59)),
      if (requireNamespace("future", quietly = TRUE)) {
        run_sampler(name, draws = 60, chains = 2, parallel = "future")
      } else {
        fit
      }
    )) {
      parts <- c("draws", "notes", "chains")
      expect_identical(longer[parts], fit[parts])
    }

    last <- base_names(variables[length(variables)])
    copied <- suppressWarnings(
      rlang::inject(transform(fit, copy = !!as.name(last)))
    )
    expect_equal(
      as.matrix(copied, "copy"), as.matrix(fit, last), ignore_attr = TRUE
    )
    expect_identical(rownames(confint(fit, type = "hdi")), variables)
    expect_identical(generics::glance(fit)$nobs, nobs(fit))

    modelled <- !is.na(nobs(fit))
    if (modelled) {
      expect_identical(dim(simulate(fit, 2)), c(nobs(fit), 2L))
      expect_identical(dim(pointwise_log_lik(fit)), c(120L, nobs(fit)))
      expect_length(probability(fit, y_new > 0), ncol(predict(fit)))
    }
    for (type in setdiff(names(shared_plots()), if (!modelled) "predictive")) {
      expect_gt(nrow(expect_silent(plot(fit, type))$data), 0)
    }
  })
}

test_that("the pointwise likelihood under t errors is R's", {
  fit <- run_sampler("robust", draws = 10)
  draws <- as.data.frame(fit)
  scale <- draws$`sigma[school2]`
  z <- (math_scores$score[59] - draws$`theta[school2]`) / scale
  expect_equal(pointwise_log_lik(fit)[, 59], log(dt(z, draws$nu) / scale))
})

test_that("an unseen label is a new group", {
  withr::local_seed(1)
  fit <- transform(
    run_sampler("hierarchical"),
    new = (y_new["barley"] - mu) / sqrt(tau2 + sigma2),
    known = (y_new["casein"] - theta["casein"]) / sigma
  )
  expect_posterior(fit, "new", 0, 1)
  expect_posterior(fit, "known", 0, 1)
})

test_that("unseen labels that differ in the 16th digit stay apart", {
  withr::local_seed(1)
  fit <- run_sampler("hierarchical")
  new <- predict(fit, 1234567890123456 + c(0, 1))
  expect_equal(colnames(new), c("1234567890123456", "1234567890123457"))
  draws <- as.data.frame(fit)
  gap <- (new[, 1] - new[, 2]) / sqrt(2 * (draws$tau2 + draws$sigma2))
  expect_lt(abs(mean(gap^2) - 1), 4.5 * sqrt(2 / length(gap)))
  expect_warning(predict(fit, 1e17), "too long")
})

test_that("the outcomes of one new row are drawn together", {
  withr::local_seed(1)
  fit <- transform(
    gibbs_mvnormal(faithful, seed = 1),
    surplus = (y_new["waiting"] - theta["waiting"]) *
      (y_new["eruptions"] - theta["eruptions"]) - Sigma["waiting", "eruptions"]
  )
  expect_posterior(fit, "surplus", 0)
})
