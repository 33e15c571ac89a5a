# Slips that people make at the console, and what they are told.
schools <- gibbs_compare(score ~ school, math_scores, draws = 500, seed = 1)

test_that("a comparison that R reads as an assignment is refused", {
  typed <- c(
    "difference<-1|difference>1", "difference>1|difference<-1",
    "(difference<-1)|(difference>1)", "sum(theta<-1) > 0"
  )
  for (expr in lapply(typed, str2lang)) {
    expect_refusal(do.call(probability, list(schools, expr)), "`< -`")
    expect_refusal(do.call(transform, list(schools, far = expr)), "`< -`")
  }
  braced <- probability(schools, {
    size <- abs(difference)
    size > 1
  })
  expect_equal(braced, probability(schools, difference < -1 | difference > 1))
})

test_that("an unknown argument is named", {
  expect_refusal(probability(schools, mu > 0, level = 0.9), "`level`")
  expect_refusal(savage_dickey(schools, "mu", null = 0), "`null`")
  expect_refusal(acceptance_rate(schools, chain = 1), "`chain`")
  expect_refusal(prior_flat(lower = 0), "`lower`")
  expect_refusal(prior_jeffreys(df = 1), "`df`")
  expect_refusal(prior_fixed(1, sd = 2), "`sd`")
})

test_that("columns named outside a formula, or without data, are explained", {
  expect_refusal(gibbs_normal(score, data = math_scores), "`score ~ 1`")
  expect_refusal(gibbs_normal(log(score), math_scores), "`log[(]score[)] ~ 1`")
  expect_refusal(gibbs_compare(score, school, math_scores), "`score ~ group`")
  expect_refusal(gibbs_hierarchical(score, math_scores), "`score ~ group`")
  expect_error(gibbs_normal(stop("mine"), math_scores), "^mine$")
  expect_refusal(gibbs_compare(score ~ school), "as `data`")
})

test_that("badly read files are explained", {
  read <- function(...) utils::read.csv(text = c(...))
  for (sep in c(";", "\t")) {
    joined <- read(paste(c("group", "a", "b"), c("score", 1, 2), sep = sep))
    expect_refusal(gibbs_compare(score ~ group, joined), "sep =")
  }
  expect_refusal(gibbs_normal(score ~ 1, read("scores", 1, 2)), "Did you mean")
  expect_refusal(
    gibbs_compare(score ~ group, read("score,group", "1,", "2,")),
    "`group` is missing or blank"
  )
  expect_refusal(gibbs_normal(c("1,234", "987")), "thousands")
  expect_refusal(gibbs_normal(c("1,234", "987")), "dec =")
})

test_that("one draw is too few to leave a row out", {
  skip_if_not_installed("loo")
  fit <- suppressWarnings(gibbs_normal(midge, draws = 1, chains = 1))
  expect_refusal(loo::loo(fit), "one draw")
})

test_that("a known group is not taken for a new one, however it is written", {
  y <- rep(c(0, 50, 100), each = 4) + c(-1, 0, 0.5, 1)
  predicted <- function(labels, newdata) {
    group <- rep(labels, each = 4)
    fit <- gibbs_hierarchical(y ~ group, seed = 1, quiet = TRUE)
    mean(predict(fit, data.frame(group = newdata)))
  }
  expect_lt(predicted(1:3 * 100000L, 1e5), 5)
  expect_lt(predicted(1:3 * 1e5, 100000L), 5)
  expect_lt(predicted(c("007", "008", "009"), 7), 5)
  expect_lt(predicted(c("a\u00a0", "b", "c"), "a\u00a0"), 5)

  group <- rep(1:2 * 100000L, each = 4)
  expect_gt(coef(gibbs_compare(y[1:8] ~ group, reference = 1e5))[["delta"]], 0)
})

test_that("update() replaces data that followed the formula unnamed", {
  expect_identical(nobs(update(schools, data = math_scores[-1, ])), 58L)
})

test_that("vcov() is the covariance of the draws, far from zero too", {
  fit <- gibbs_normal(midge + 1e6, seed = 1)
  expect_equal(vcov(fit), cov(as.matrix(fit)))
  known <- gibbs_normal(midge, prior = list(sigma2 = prior_fixed(var(midge))))
  expect_identical(c(vcov(known, "sigma2")), 0)
})

test_that("names of variables without their quotes are pointed out", {
  fit <- gibbs_compare(score ~ school, math_scores, seed = 1)
  for (method in list(summary, coef, vcov, as.matrix, confint)) {
    expect_refusal(method(fit, difference), "must be names in quotes")
    expect_refusal(method(fit, sigma), "must be names in quotes")
  }
  for (type in c("posterior", "trace", "rank", "acf", "pairs", "path")) {
    expect_refusal(plot(fit, type, difference), "`variables` must be names in")
  }
  expect_refusal(gibbs_normal(midge, keep = theta), "`keep` must be names in")
})

test_that("draws that are not finite get advice that applies", {
  fit <- gibbs_compare(score ~ school, math_scores, seed = 1)
  expect_warning(
    transform(fit, z = 1 / (difference > 0)), "draws that are not finite"
  )
})

test_that("a message names the right sample, and cuts a very long label", {
  expect_refusal(
    gibbs_compare(rep(5, 12), midge, variance = "unequal"), "`x` has no spread"
  )
  error <- expect_error(gibbs_normal(midge, keep = strrep("a", 1e6)))
  expect_lt(nchar(conditionMessage(error)), 1000)
})

test_that("survival times are not flattened into a sample", {
  skip_if_not_installed("survival")
  times <- survival::Surv(c(5, 8, 3, 9), c(1, 0, 1, 1))
  expect_refusal(gibbs_normal(times), "numeric vector")
  expect_refusal(gibbs_normal(times ~ 1), "numeric vector")
})

test_that("slips in a comparison or an update get the right remedy", {
  expect_refusal(
    gibbs_compare(sleep$extra, as.character(sleep$group)), "formula form"
  )
  expect_refusal(
    gibbs_compare(score ~ school, math_scores, book_prior), "`prior`.*by name"
  )
  expect_refusal(update(lapply(list(midge), gibbs_normal)[[1]]), "lapply")
  tied <- function(...) {
    gibbs_compare(
      mpg ~ am, mtcars, likelihood = "t", seed = 1,
      prior = list(sigma = prior_half_t(3, 5), ...)
    )
  }
  expect_refusal(tied(), "fix `nu` above")
  expect_s3_class(tied(nu = prior_fixed(4)), "ergodic_fit")
})

test_that("a heavy upper tail does not round the lower limit away", {
  fit <- gibbs_compare(len ~ supp, ToothGrowth, prior_only = TRUE, seed = 1)
  row <- grep("^sigma2 ", capture.output(fit), value = TRUE)
  lower <- as.double(strsplit(row, " +")[[1]][4])
  expect_lt(abs(lower - confint(fit, "sigma2")[1]), 1)
})

test_that("a prior far from zero prints its digits", {
  expect_output(print(prior_normal(2020.5, 0.1)), "2020.5.*2020.3 to 2020.7")
})
