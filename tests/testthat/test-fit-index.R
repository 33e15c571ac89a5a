# Three groups so far apart that a mean tells which one was picked.
apart <- function(labels, seed = 1) {
  rows <- list(
    group = factor(rep(labels, each = 8), labels),
    y = rep(c(200, 300, 100), each = 8) + sin(1:24)
  )
  gibbs_hierarchical(y ~ group, rows, seed = seed, draws = 500)
}
picked <- function(fit, expr) {
  fit <- rlang::inject(transform(fit, x = !!rlang::enquo(expr)))
  unname(round(coef(fit, "x"), -2))
}

test_that("labels that R reads as logical are labels", {
  fit <- apart(c("T", "F", "C"))
  expect_equal(picked(fit, !!str2lang("theta[T]")), 200)
  expect_equal(picked(fit, !!str2lang("max(theta[C], theta[F])")), 300)
  fit <- apart(c("TRUE", "FALSE", "none"))
  expect_equal(picked(fit, theta[FALSE] - theta[TRUE]), 100)
  none <- c(FALSE, TRUE, FALSE)
  expect_equal(picked(fit, theta[none]), 300)
})

test_that("a computed position is not taken for a numeric label", {
  fit <- apart(c(3, 1, 2))
  expect_equal(picked(fit, theta[3]), 200)
  expect_equal(picked(fit, theta[which(names(theta) == "2")]), 100)
  expect_equal(picked(fit, theta[order(theta)[1]]), 100)
  expect_equal(picked(fit, theta[length(theta)]), 100)
  expect_equal(picked(fit, sum(theta[-order(theta)[1]])), 500)
  expect_equal(picked(fit, theta[length(theta) - 1]), 300)
  sizes <- c(`3` = 5, `1` = 9, `2` = 4)
  expect_equal(picked(fit, theta[which.max(sizes)]), 300)
  expect_equal(picked(fit, sum(theta[-which.max(sizes)])), 300)
  sizes <- sizes[c("1", "2", "3")]
  expect_refusal(picked(fit, theta[which.max(sizes)]), "could be a position")
  sizes <- unname(sizes)
  expect_refusal(picked(fit, theta[which.max(sizes)]), "could be a position")
  expect_equal(picked(fit, theta[names(theta)[which.max(sizes)]]), 200)
  expect_equal(picked(fit, theta[as.character(which.max(sizes))]), 300)
  expect_equal(picked(apart(letters[1:3]), theta[which.min(sizes)]), 300)
})

test_that("a position among other labels is refused, unless they are 1 to k", {
  expect_equal(picked(apart(1:3), theta[which.max(diff(theta))]), 200)
  sizes <- c(`3` = 9, `1` = 5, `2` = 4)
  expect_refusal(picked(apart(1:3), theta[which.max(sizes)]), "could be a pos")
  expect_equal(picked(apart(2001:2003), theta[2000 + which.max(theta)]), 300)
  fits <- list(a = apart(c("x", "y", "z")), b = apart(c("z", "x", "y"), 2))
  expect_refusal(
    picked(fits$a, theta[which.max(diff(theta))]), "could be a position"
  )
  expect_refusal(
    probability(fits, b$theta[order(a$theta)[1]] > 0), "could be a position"
  )
  expect_equal(c(probability(fits, b$theta[order(b$theta)[1]] < 150)), 1)
})

test_that("a position or a slip of case is not silently a new group", {
  fit <- apart(c("ash", "beech", "cedar"))
  expect_refusal(probability(fit, y_new[2] > y_new[3]), "never a position")
  expect_refusal(predict(fit, 2), "not their positions")
  expect_warning(predict(fit, c("Ash", "elm")), "Ash.*only in case")
  expect_equal(colnames(predict(apart(c(1, 3, 4)), 2)), "2")
})
