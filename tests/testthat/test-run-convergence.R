problems_of <- function(draws) {
  dimnames(draws) <- list(NULL, NULL, paste0("v", seq_len(dim(draws)[3])))
  convergence_problems(list(draws = draws, controls = list(cores = 1)))
}

test_that("the quick check finds just what the exact diagnostics find", {
  withr::local_seed(1)
  memory <- c(0, 0.5, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995)
  draws <- vapply(rep(memory, 5), FUN.VALUE = matrix(0, 10000, 4), \(memory) {
    matrix(stats::filter(rnorm(40000), memory, "recursive"), 10000)
  })
  draws[, 1, 1] <- 2 * draws[, 1, 1]
  draws[, 2, 9] <- draws[, 2, 9] + 0.5
  failing <- which(alarm(summarise_array(draws)) > 1)
  expect_true(all(c(1, 8, 9) %in% failing))
  expect_setequal(rownames(problems_of(draws)), paste0("v", failing))
})

test_that("frozen, constant and infinite draws are named, with the reason", {
  withr::local_seed(1)
  draws <- array(rnorm(16000), c(1000, 4, 4))
  draws[, 3, 1] <- 0
  draws[, , 2] <- 1
  draws[1000, 1, 3] <- Inf
  found <- describe_problems(problems_of(draws))
  expect_match(found, "disagree.*: v1\\.$", all = FALSE)
  expect_match(found, "never change.*: v2\\.$", all = FALSE)
  expect_match(found, "not finite.*: v3\\.$", all = FALSE)
})

test_that("a short run warns with advice, even when it is quiet", {
  expect_warning(
    gibbs_normal(midge, draws = 30, quiet = TRUE), "more `draws`",
    class = "ergodic_warning"
  )
})

test_that("chains in different modes warn", {
  modes <- function(x) log(dnorm(x, -20) + dnorm(x, 20))
  expect_warning(
    metropolis(modes, list(-20, 20), chains = 2, proposal = proposal_normal(1)),
    "disagree"
  )
})
