fit <- schools_fit()

test_that("derived variables are labelled, and work as others do", {
  more <- transform(
    fit, cv = sigma / theta, worst = max(cv), sorted = sort(theta),
    gaps = outer(theta, theta, "-")
  )
  draws <- as.data.frame(more)
  expect_equal(draws$`cv[school2]`, draws$sigma / draws$`theta[school2]`)
  expect_equal(draws$worst, draws$sigma / draws$`sorted[1]`)
  expect_equal(draws$`gaps[school1,school2]`, draws$difference)
  expect_equal(
    probability(more, gaps["school1", "school2"] > 0),
    probability(fit, difference > 0)
  )
  expect_output(print(more), "worst.*Converged")
  again <- transform(more, cv = 2 * worst)
  expect_equal(c(as.matrix(again, "cv")), 2 * draws$worst)
})

test_that("extend() derives the new draws as the old, whatever has changed", {
  k <- 2
  steps <- function(fit) {
    transform(transform(fit, a = k * theta, b = max(a)), a = b - k)
  }
  short <- steps(fit)
  long <- steps(schools_fit(draws = 3000))
  k <- 100
  expect_identical(as.array(extend(short, 500)), as.array(long))
})

test_that("one call's expressions share their new observation", {
  new <- as.matrix(transform(fit, a = y_new[school1], b = y_new))
  expect_identical(new[, "a"], new[, "b[school1]"])
})

test_that("bad derived variables are refused or warned of", {
  expect_refusal(transform(fit, sigma / mu), "Name each")
  expect_refusal(transform(fit, sigma = 1), "`sigma` is taken")
  expect_refusal(transform(fit, `a[1]` = mu), "bracket")
  expect_refusal(transform(fit, a = names(theta)), "`a` must be numbers")
  expect_warning(transform(fit, a = log(difference)), "not finite")
})
