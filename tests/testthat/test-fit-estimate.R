fit <- gibbs_compare(
  score ~ school, math_scores, prior = book_prior, draws = 500, seed = 1
)
estimates <- function(at) {
  above <- do.call(probability, list(fit, call(">", as.name("delta"), at)))
  list(above, savage_dickey(fit, "delta", at))
}

test_that("an estimate that was changed prints as a plain number", {
  for (x in estimates(0)) {
    expect_output(print(x), "Monte Carlo error|The data favour")
    expect_output(print(pmax(x, 50)), "^.1. 50$")
    x[1] <- 7
    expect_output(print(x), "^.1. 7$")
  }
  shares <- probability(fit, theta > 50)
  expect_equal(diff(shares), c(school2 = shares[[2]] - shares[[1]]))
})

test_that("estimates join into a column of a tibble", {
  skip_if_not_installed("dplyr")
  for (kind in 1:2) {
    values <- lapply(0:2, \(at) estimates(at)[[kind]])
    plain <- vapply(values, as.double, 0)
    rows <- lapply(c(values, 0.5), \(x) dplyr::tibble(x = x))
    expect_identical(dplyr::bind_rows(rows)$x, c(plain, 0.5))
    groups <- dplyr::group_by(data.frame(i = 1:3), i)
    expect_identical(dplyr::summarise(groups, x = values[[i]])$x, plain)
  }
})
