posterior_of <- function(...) as.matrix(gibbs_compare(..., seed = 1))
scores <- split(math_scores$score, math_scores$school)
clean <- posterior_of(score ~ school, math_scores)
with_labels <- function(labels) {
  data.frame(score = ergodic::math_scores$score, school = labels)
}

test_that("vectors, a formula and summaries give the same draws", {
  stats <- sample_stats(
    rev(lengths(scores)), sapply(scores, mean), sapply(scores, sd)
  )
  expect_equal(posterior_of(stats), clean)
  expect_equal(unname(posterior_of(scores[[1]], scores[[2]])), unname(clean))
  expect_equal(posterior_of(math_scores$score ~ math_scores$school), clean)
  skip_if_not_installed("tibble")
  tibble <- tibble::as_tibble(math_scores)
  expect_equal(posterior_of(score ~ school, data = tibble), clean)
})

test_that("missing values and blank labels are dropped, and counted", {
  gaps <- data.frame(school = c("school1", NA, ""), score = c(NA, 1, 2))
  data <- rbind(gaps, math_scores)
  expect_message(fit <- posterior_of(score ~ school, data), "Dropped 3")
  expect_equal(fit, clean)
  expect_silent(posterior_of(score ~ school, data, quiet = TRUE))
  expect_refusal(gibbs_normal(c(1, 2, Inf)), "infinite")
  expect_refusal(gibbs_normal(c(NA, NA)), "no observations")
})

test_that("each label keeps its own data", {
  levels <- c("unused", "school2", "school1")
  fit <- posterior_of(
    score ~ school, with_labels(factor(math_scores$school, levels))
  )
  expect_equal(colnames(fit)[5:6], c("theta[school2]", "theta[school1]"))
  expect_mean(fit[, "theta[school1]"], mean(scores$school1))

  fit <- posterior_of(score ~ school, with_labels(rep(c(10, 9), c(31, 28))))
  expect_equal(colnames(fit)[5:6], c("theta[9]", "theta[10]"))
  expect_mean(fit[, "theta[10]"], mean(scores$school1))
})

test_that("labels as people type them are tidied or shown", {
  labels <- as.character(math_scores$school)
  padded <- with_labels(replace(labels, 1, "school1 "))
  expect_message(fit <- posterior_of(score ~ school, padded), '"school1 "')
  expect_equal(fit, clean)
  cased <- with_labels(replace(labels, 1, "School1"))
  expect_warning(as_groups(score ~ school, cased, "x", FALSE), "only in case")
  expect_refusal(
    suppressWarnings(posterior_of(score ~ school, cased)), "School1"
  )
})

test_that("text and factors are never read as codes", {
  expect_refusal(gibbs_normal(c("52,11", "48,2")), '"52,11".*dec =')
  expect_refusal(gibbs_normal(c("52.1", "n/a")), 'not numbers: "n/a"')
  expect_refusal(gibbs_normal(factor(c(52.1, 48))), "a factor.*as.numeric")
  expect_refusal(gibbs_normal(cbind(1:3, 4:6)), "numeric vector")
  expect_refusal(
    gibbs_compare(math_scores$score, math_scores$school), "formula"
  )
  expect_refusal(gibbs_compare(1:4, c(TRUE, FALSE)), "formula")
})

test_that("integer64 columns give their numbers, not their bits", {
  skip_if_not_installed("bit64")
  data <- data.frame(y = c(3L, 5L, 9L, 2L, 4L, 4L), g = rep(c(2L, 10L), 3))
  wide <- data.frame(lapply(data, bit64::as.integer64))
  expect_equal(posterior_of(y ~ g, wide), posterior_of(y ~ g, data))
})

test_that("a binary outcome earns a warning", {
  expect_warning(gibbs_normal(c(0, 1, 1, 0, 1)), class = "ergodic_binary")
  expect_warning(gibbs_normal(c(TRUE, FALSE, TRUE)), class = "ergodic_binary")
  expect_silent(gibbs_normal(c(0, 1, 0.5, 1, 0)))
})

test_that("bad formulas and summaries name their fault", {
  expect_refusal(posterior_of(scor ~ school, math_scores), "mean `score`")
  expect_refusal(posterior_of(score ~ school + x, math_scores), "formula must")
  expect_refusal(posterior_of(~school, math_scores), "formula must")
  expect_refusal(posterior_of(score ~ 1, math_scores), "second sample")
  expect_refusal(sample_stats(2.5, 1, 1), "`n` must be whole")
  expect_refusal(sample_stats(1:3, 1:2, 1), "`n` has 3 values")
  expect_refusal(sample_stats(c(a = 5, b = 6), 1:2, 1), "`mean` needs them")
  expect_refusal(sample_stats(5, 1, -1), "`sd` must be")
})

test_that("large data far from zero are reduced accurately", {
  y <- 1e9 + (1:1e6 %% 7) / 8
  groups <- as_groups(y, NULL, "y", quiet = TRUE)
  expect_equal(groups$squares, var(y - 1e9) * (1e6 - 1), tolerance = 1e-10)
  expect_equal(as_groups(1:1e6, NULL, "y", TRUE)$mean, 500000.5)
  expect_refusal(gibbs_normal(midge * 1e200), "Change its units")
  expect_refusal(gibbs_normal(midge * 1e-200), "Change its units")
})

test_that("long numeric labels stay apart, or earn a warning", {
  y <- c(1, 2, 11, 12, 21, 22)
  groups_by <- \(g) as_groups(y ~ rep(g, each = 2), NULL, "y", FALSE)
  groups <- groups_by(c(1e15 + 2, 1e15 + 1, 1e5))
  expect_equal(
    groups$labels, c("100000", "1000000000000001", "1000000000000002")
  )
  expect_equal(groups$mean, c(21.5, 11.5, 1.5))
  expect_equal(groups_by(c(0.3, 0.1 + 0.2, -0))$labels, c("0", "0.3"))
  expect_warning(groups_by(1e17 + c(1, 2, 64)), "colClasses")
  expect_refusal(groups_by(as.raw(1:3)), "group labels")
})

test_that("text labels are in factor order, and lose only their outer spaces", {
  set.seed(1)
  for (symbols in list(c("a", "b", "1"), c("a", "B", "\u00e9", "_", " "))) {
    x <- c(NA, replicate(50, paste(sample(symbols, 4, TRUE), collapse = "")))
    expect_identical(as_factor(x, "x"), factor(x))
    expect_identical(trim_labels(x), trimws(x))
  }
  spaced <- paste0("a", strrep(" ", 1e6), "b")
  expect_identical(trim_labels(paste0(" ", spaced, "\t")), spaced)
})

test_that("the leavings of a spreadsheet earn a warning", {
  y <- c(midge, 2)
  groups_by <- \(g) as_groups(y ~ rep(g, 5), NULL, "y", FALSE)
  expect_warning(groups_by(c("New York", "New  York")), "spacing")
  expect_warning(groups_by(c("a", "N/A")), "na.strings")
  expect_warning(gibbs_normal(c(midge, sum(midge))), class = "ergodic_total")
  expect_silent(gibbs_normal(c(midge, 1.01 * sum(midge)), seed = 1))
  totals <- rbind(faithful[1], sum(faithful[1]))
  expect_warning(gibbs_mvnormal(totals), class = "ergodic_total")

  saved <- read.csv(text = capture.output(write.csv(faithful)))
  expect_warning(gibbs_mvnormal(saved), "only numbers the rows")
  expect_warning(em_mixture(saved, 1), "only numbers the rows")
})

test_that("misread files and formulas name their cause", {
  titled <- read.csv(text = c("Report,,", "school,score,age", "a,1,2"))
  expect_refusal(posterior_of(score ~ school, titled), "`skip`")
  padded <- read.csv(text = c("a, b", "1, NA", "2, 3"))
  expect_refusal(gibbs_mvnormal(padded), "strip.white")
  expect_refusal(gibbs_mvnormal(cbind(trees, id = "s1")), "leave out any label")
  expect_refusal(posterior_of(score ~ class, math_scores), "column `class`")
  expect_refusal(posterior_of(score ~ "school", math_scores), "without quotes")
  expect_refusal(posterior_of(score ~ NA_real_, math_scores), "formula must")
  skip_if_not(l10n_info()[["UTF-8"]])
  unreadable <- c("a", rawToChar(as.raw(0xe9)))
  expect_refusal(gibbs_normal(unreadable), "<e9>")
  expect_refusal(gibbs_mvnormal(setNames(cars, unreadable)), "fileEncoding")
  expect_refusal(gibbs_compare(1:4 ~ rep(unreadable, 2)), "fileEncoding")
})

test_that("summaries match by label, in any shape", {
  plain <- sample_stats(5, c(a = 1, b = 2), c(20, 1))
  expect_equal(
    sample_stats(5, cbind(c(a = 1, b = 2)), cbind(c(b = 1, a = 20))), plain
  )
  expect_equal(sample_stats(5, c("a " = 1, b = 2), c(b = 1, a = 20)), plain)
  expect_refusal(sample_stats(5, c(a = 1, b = 2), c(b = 1)), "`sd` has 1 value")
  expect_refusal(sample_stats(5, diag(2), 1), "`mean` must be a vector")
})

test_that("what a column's class calls missing is missing", {
  skip_if_not_installed("haven")
  y <- c(10, 11, 12, 9, 10.5, 999, 8, 13, -7)
  g <- c(1, 2, 1, 2, 9, 1, 1, 2, 2)
  coded <- data.frame(
    y = haven::labelled_spss(y, na_values = 999, na_range = c(-9, -1)),
    g = haven::labelled_spss(g, c(refused = 9), na_values = 9), x = sin(1:9)
  )
  plain <- data.frame(
    y = replace(y, c(6, 9), NA), g = replace(g, 5, NA), x = sin(1:9)
  )
  for (fit in list(
    \(d) gibbs_normal(d$y, seed = 1),
    \(d) gibbs_compare(y ~ g, d, seed = 1),
    \(d) gibbs_compare(log(y) ~ factor(g), d, seed = 1),
    \(d) gibbs_normal(I(d$y / 2) ~ 1, seed = 1),
    \(d) gibbs_compare(d$y, d$x, paired = TRUE, seed = 1),
    \(d) short_run(gibbs_mvnormal(d[c("y", "x")], seed = 1))
  )) {
    suppressMessages(expect_identical(fit(coded)$draws, fit(plain)$draws))
  }
  expect_refusal(sample_stats(mean = coded$y, se = 1), "`mean` must be finite")
})

test_that("a no-break space is a space, wherever a label is given", {
  d <- data.frame(y = sin(1:10), g = rep(c("North High", "Citt\u00e0"), 5))
  odd <- d
  odd$g[c(1, 3, 5)] <- paste0("North", c("\u00a0", "\u202f", " \u200b"), "High")
  fit <- gibbs_compare(y ~ g, odd, reference = "North\u00a0High", seed = 1)
  plain <- gibbs_compare(y ~ g, d, reference = "North High", seed = 1)
  expect_identical(fit$draws, plain$draws)
  expect_identical(colnames(predict(fit, odd[1, ])), "North High")
  expect_identical(
    probability(fit, theta["North\u00a0High"] > 0)[[1]],
    probability(fit, theta["North High"] > 0)[[1]]
  )
  expect_refusal(gibbs_normal(c("1\u00a0200", "900")), "no-break")
})

test_that("a measurement is not taken for groups, but codes and doses are", {
  expect_refusal(gibbs_hierarchical(mpg ~ wt, mtcars), "`wt` looks like a meas")
  expect_refusal(gibbs_compare(mpg ~ wt, mtcars), "`wt` looks like a meas")
  expect_warning(
    gibbs_hierarchical(dist ~ speed, cars), class = "ergodic_measure"
  )
  expect_warning(
    short_run(gibbs_hierarchical(stations ~ depth, quakes, draws = 10)),
    class = "ergodic_measure"
  )
  withr::local_seed(1)
  for (ids in list(sample(120, 100), sample(1e6, 100))) {
    g <- rep(ids, sample(3, 100, TRUE))
    expect_no_warning(as_groups(sin(seq_along(g)) ~ g, NULL, "y", TRUE))
  }
  coded <- data.frame(g = rep(1:30, 4), y = rnorm(120, 1:30))
  expect_no_warning(gibbs_hierarchical(y ~ g, coded))
  expect_no_warning(gibbs_hierarchical(y ~ I(sample(9999, 30)[g]), coded))
  expect_no_warning(gibbs_hierarchical(dist ~ factor(speed), cars))
  expect_no_warning(gibbs_hierarchical(len ~ dose, ToothGrowth))
})

test_that("advice fits the function that gives it", {
  studies <- data.frame(effect = c(0.1, 0.4, 0.3), study = c("a", "b", "c"))
  expect_refusal(gibbs_hierarchical(effect ~ study, studies), "sample_stats")
  advice <- \(code) capture_warnings(code)[1]
  expect_match(advice(gibbs_normal(mtcars$am)), "outcome ~ group")
  for (fit in c(gibbs_mvnormal, \(y) em_mixture(y, 1))) {
    expect_match(advice(fit(mtcars[c("mpg", "am")])), "leave out")
    expect_no_match(advice(fit(mtcars[c("mpg", "am")])), "~")
  }
})
