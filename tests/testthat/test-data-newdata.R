groups_of <- function(formula, newdata, data = mtcars) {
  new_labels(formula_groups(formula, data, quiet = TRUE), newdata)
}

test_that("new rows get the groups that they would have had in the data", {
  limit <- 3
  formulas <- c(
    mpg ~ as.numeric(factor(cyl)), mpg ~ cut(wt, 3), mpg ~ wt > limit,
    mpg ~ factor(am, labels = c("auto", "manual")), mpg ~ interaction(am, vs),
    mpg ~ ggplot2::cut_number(wt, 3), mpg ~ wt > median(wt)
  )
  for (formula in formulas) {
    all <- as.character(eval(formula[[3]], mtcars))
    for (rows in list(5, 1:4, 32:1)) {
      expect_equal(groups_of(formula, mtcars[rows, ]), all[rows])
    }
  }
})

test_that("new rows that would move the groups are refused", {
  heavy <- data.frame(wt = c(4, 5, 5.4))
  expect_refusal(groups_of(mpg ~ wt > median(wt), heavy), "other groups")
  expect_refusal(groups_of(mpg ~ cut(wt, 3), heavy * 2), "other groups")
  expect_refusal(groups_of(mpg ~ cut(hp, 3), heavy), "no column \"hp\"")
})

test_that("a factor's new level may come as a number or as text", {
  cars <- transform(mtcars, cyl = factor(cyl))
  for (cyl in list(c(6, 12), c("6", "12"), factor(c(6, 12)))) {
    labels <- groups_of(mpg ~ factor(cyl), data.frame(cyl), cars)
    expect_equal(labels, c("6", "12"))
    codes <- groups_of(mpg ~ as.numeric(cyl), data.frame(cyl), cars)
    expect_equal(codes, c("2", "4"))
  }
})

test_that("new values fall into the fitted bins", {
  bins <- levels(cut(mtcars$wt, 3))
  new <- data.frame(wt = c(5, mtcars$wt[1], 3.1))
  expect_equal(groups_of(mpg ~ cut(wt, 3), new), bins[c(3, 1, 2)])
})

test_that("a grouping row by row reads the new columns as they are", {
  days <- c("2020-01-05", "2020-02-05")
  rows <- data.frame(day = rep(days, 3), id = 99999:100000, y = sin(1:6))
  new <- data.frame(day = as.Date(days[2]), id = 99999, limit = 2e5)
  limit <- 0
  expect_equal(groups_of(y ~ factor(day), new, rows), days[2])
  expect_equal(groups_of(y ~ factor(id), new, rows), "99999")
  expect_equal(groups_of(y ~ id > limit, new, rows), "FALSE")
})

test_that("midnight alone is the group that it was among other times", {
  time <- as.POSIXct("2020-01-01", tz = "UTC") + rep(0:3, 3) * 43200
  rows <- data.frame(time, y = sin(1:12))
  expect_equal(
    groups_of(y ~ time, rows[3, ], rows), groups_of(y ~ time, NULL, rows)[3]
  )
})

test_that("sorted dates keep their bins, however the new ones are typed", {
  rows <- data.frame(day = as.Date("2020-01-01") + 0:59, y = sin(1:60))
  for (day in list(rows$day[25], "2020-01-25")) {
    label <- groups_of(y ~ cut(day, "2 weeks"), data.frame(day), rows)
    expect_equal(label, "2020-01-13")
  }
})

test_that("a factor stands for text or numbers, and may have stray spaces", {
  rows <- data.frame(
    text = c("a", "b"), code = 0:1, padded = factor(c("a ", "b ")), y = sin(1:6)
  )
  new <- expand.grid(text = "a", code = "1", padded = "b ")
  expect_equal(groups_of(y ~ relevel(factor(text), "b"), new, rows), "a")
  expect_equal(groups_of(y ~ factor(code, labels = 5:6), new, rows), "6")
  expect_equal(groups_of(y ~ as.integer(padded), new, rows), "2")
})
