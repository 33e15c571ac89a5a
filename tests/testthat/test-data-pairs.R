before <- sleep$extra[1:10]
after <- sleep$extra[11:20]
paired_draws <- function(...) {
  as.matrix(gibbs_compare(..., paired = TRUE, seed = 1))
}

test_that("flat priors give the paired t test", {
  fit <- gibbs_compare(
    before, after, paired = TRUE, seed = 1,
    prior = list(difference = prior_flat(), sigma2 = prior_jeffreys())
  )
  test <- t.test(before, after, paired = TRUE)
  expect_quantiles(
    draws_of(fit, "difference"), \(p) test$estimate + test$stderr * qt(p, 9)
  )
  expect_equal(
    fit_variables(fit), c("difference", "sigma2", "sigma", "effect_size")
  )
  expect_equal(
    draws_of(fit, "effect_size"),
    draws_of(fit, "difference") / draws_of(fit, "sigma")
  )
})

test_that("pairs with t errors are one sample of differences", {
  expect_equal(
    unname(paired_draws(before, after, likelihood = "t")[, -4]),
    unname(as.matrix(gibbs_normal(before - after, likelihood = "t", seed = 1)))
  )
})

test_that("a formula pairs by id, in any order of rows", {
  expected <- paired_draws(before, after)
  mixed <- sleep[c(20:16, 1:10, 11:15), ]
  column <- "ID"
  expect_equal(paired_draws(extra ~ group, mixed, id = ID), expected)
  expect_equal(paired_draws(extra ~ group, mixed, id = column), expected)
  expect_equal(paired_draws(extra ~ group, data = mixed, id = ~ID), expected)
  expect_equal(paired_draws(extra ~ group, mixed, id = mixed$ID), expected)
  expect_equal(
    paired_draws(extra ~ group, mixed, id = ID, reference = 1),
    paired_draws(after, before)
  )
  summaries <- sample_stats(10, mean(before - after), sd(before - after))
  expect_equal(paired_draws(summaries), expected)
})

test_that("an incomplete pair is dropped whole, and counted", {
  expected <- paired_draws(before[-(2:3)], after[-(2:3)])
  expect_message(
    draws <- paired_draws(replace(before, 2, NA), replace(after, 3, NA)),
    "Dropped 2 pairs"
  )
  expect_equal(draws, expected)
  gaps <- transform(sleep, extra = replace(extra, 2, NA))[-13, ]
  expect_message(
    draws <- paired_draws(extra ~ group, gaps, id = ID), "Dropped 2 pairs"
  )
  expect_equal(draws, expected)
  expect_silent(paired_draws(extra ~ group, gaps, id = ID, quiet = TRUE))
})

test_that("what can't be paired is an error that says why", {
  expect_refusal(paired_draws(extra ~ group, sleep), "needs `id`")
  expect_refusal(paired_draws(extra ~ group, sleep, id = Id), "`ID`")
  expect_refusal(paired_draws(extra ~ group, sleep, id = "who"), "`id` column")
  expect_refusal(paired_draws(extra ~ group, sleep, id = 1:3), "`id` has 3")
  expect_refusal(paired_draws(extra ~ group, sleep, id = 1:20), "no complete")
  expect_refusal(
    paired_draws(extra ~ group, sleep[c(1:20, 4), ], id = ID), "repeats \"4\""
  )
  expect_refusal(paired_draws(before, after[-1]), "one length")
  expect_refusal(paired_draws(before), "second sample")
  expect_refusal(paired_draws(c(Inf, 1, 2), c(Inf, 3, 7)), "infinite")
  expect_refusal(paired_draws(before, sleep$group[6:15]), "formula")
  expect_refusal(paired_draws(before, after, id = 1:10), "by position")
  expect_refusal(paired_draws(before, after, variance = "unequal"), "variance")
  expect_refusal(paired_draws(sample_stats(5, 1:2, 1)), "summaries")
  expect_refusal(paired_draws(before, before + 0.1), "no spread")
  expect_refusal(gibbs_compare(extra ~ group, sleep, id = ID), "paired = TRUE")
  expect_refusal(gibbs_compare(before, after, paired = NA), "`paired`")
})

test_that("vectors whose names are in different orders earn a warning", {
  before <- c(ann = 1, bo = 2, cy = 3, di = 7)
  after <- before + c(0.1, 0.5, 0.2, 0.4)
  expect_warning(gibbs_compare(before, rev(after), paired = TRUE), "by name")
  expect_silent(gibbs_compare(before, after, paired = TRUE, seed = 1))
})
