skip_if_not_installed("dbplyr")
skip_if_not_installed("RSQLite")

connection <- DBI::dbConnect(RSQLite::SQLite())
withr::defer(DBI::dbDisconnect(connection))

as_table <- function(data) {
  DBI::dbWriteTable(connection, "rows", data, overwrite = TRUE)
  dplyr::tbl(connection, "rows")
}

reduced <- function(formula, data) {
  formula_groups(formula, data, TRUE)[c("labels", "n", "mean", "squares")]
}

test_that("a table gives the posterior of its rows, and sends none", {
  table <- as_table(math_scores)
  fit <- gibbs_compare(score ~ school, table, prior = book_prior, seed = 1)
  expect_equal(as.array(fit), as.array(schools_fit()))
  expect_null(fit$model$data$rows)
  expect_equal(dim(simulate(fit, 2)), c(59, 2))
  shift <- 3
  for (formula in c(log(score + shift) ~ 1, score ~ factor(school))) {
    expect_equal(
      reduced(formula, dplyr::group_by(table, school)),
      reduced(formula, math_scores)
    )
  }
})

test_that("awkward names, NULLs, stray spaces and a large offset do no harm", {
  withr::local_seed(1)
  data <- data.frame(
    1e12 + rnorm(600, sd = 2), c("b'; --", "a", "a ", "", NA, "b'; --"), n = 1
  )
  names(data)[1:2] <- c("my \"y\"; drop", "group by")
  data[1:7, 1] <- NA
  formula <- `my "y"; drop` ~ `group by`
  found <- reduced(formula, as_table(data))
  exact <- reduced(formula, data)
  expect_identical(found[1:2], exact[1:2])
  expect_equal(found$mean - 1e12, exact$mean - 1e12, tolerance = 1e-2)
  expect_equal(found$squares, exact$squares, tolerance = 1e-4)
  expect_match(
    capture_messages(formula_groups(formula, as_table(data), FALSE)),
    "Dropped 205 ", all = FALSE
  )
})

test_that("integers neither overflow nor round, and ties have no spread", {
  data <- data.frame(y = c(2e9L, -2e9L, 1L, 2L, 4L, 2e9L), g = c(10, 9))
  expect_equal(
    reduced(y ~ g, as_table(data)), reduced(y ~ g, data), tolerance = 1e-6
  )
  tied <- as_table(data.frame(y = rep(0.1, 30)))
  expect_identical(reduced(y ~ 1, tied)$squares, 0)
})

test_that("bad columns get the messages that a data frame's do", {
  table <- as_table(data.frame(y = c(0, 1), none = NA_real_, g = 1:20))
  expect_warning(reduced(y ~ 1, table), class = "ergodic_binary")
  expect_refusal(reduced(none ~ g, table), "no observations")
  expect_refusal(reduced(yy ~ g, table), "no `data` column `yy`")
  expect_refusal(reduced(unknown(y) ~ g, table), "Can't evaluate")
  DBI::dbExecute(connection, "UPDATE rows SET y = 'n/a' WHERE g = 3")
  expect_refusal(reduced(y ~ g, table), "not numbers: \"n/a\"")
})

test_that("arithmetic, logicals and NaN are R's", {
  source(test_path("fixtures", "database.R"), local = TRUE)$value(as_table)
})

test_that("a table that changes as it is read gives one state's answer", {
  DBI::dbWriteTable(connection, "many", data.frame(g = rep(1:2, 500)))
  restless <- dplyr::tbl(connection, dplyr::sql(
    "SELECT g, (abs(random()) % 2) * 100 AS y FROM many LIMIT -1 OFFSET 0"
  ))
  found <- suppressWarnings(reduced(y ~ g, restless))
  expect_equal(found$squares, 500 * found$mean * (100 - found$mean))
})

test_that("the SQL for other databases is one grouped query, with no cast", {
  spark <- dbplyr::simulate_dbi("Spark SQL")
  for (simulated in list(dbplyr::simulate_postgres(), spark)) {
    table <- dbplyr::lazy_frame(`a b` = 1, g = "a", con = simulated)
    first <- data.frame(`a b` = 1, check.names = FALSE)
    y <- sql_number(quote(log(`a b`) / 2), first, baseenv())
    query <- database_sums(table, y, quote(g), list(quote(`a b`)), 0)
    expect_no_warning(sql <- dbplyr::sql_render(query))
    expect_match(sql, "SUM\\(.*[`\"]a b[`\"] \\* EXP\\(0\\).*GROUP BY")
    expect_no_match(sql, "CAST|OVER|JOIN|ifelse|is.na")
  }
})
