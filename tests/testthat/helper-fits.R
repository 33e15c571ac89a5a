schools_fit <- function(..., seed = 1) {
  prior <- get("book_prior")
  gibbs_compare(
    score ~ school, ergodic::math_scores, prior = prior, seed = seed, ...
  )
}

# A fit whose draws are independent normals in blocks of every shape.
blocks_fit <- function(draws = 20) {
  blocks <- list(
    mu = list(), theta = list(c("46", "2", "a b", "1")),
    Sigma = list(c("x", "y"), c("x", "y")),
    cube = list(c("1", "2"), c("x", "y"), c("p", "q", "r"))
  )
  fit <- gibbs_normal(ergodic::midge, chains = 2, seed = 1)
  fit$model <- new_model("plain", "none", list(), blocks, "", "")
  names <- fit$model$variables
  fit$draws <- array(
    withr::with_seed(1, stats::rnorm(2 * draws * length(names))),
    c(draws, 2, length(names)), list(NULL, NULL, names)
  )
  fit
}

# Defines variables in the global environment until the test ends.
local_globals <- function(..., .frame = parent.frame()) {
  rlang::local_bindings(..., .env = globalenv(), .frame = .frame)
}

in_global <- function(code) eval(substitute(code), globalenv())

# Other processes load the package from a library, not from its sources.
skip_if_not_in_library <- function() {
  testthat::skip_on_cran()
  built <- system.file("Meta", "package.rds", package = "ergodic")
  testthat::skip_if(built == "", "ergodic is not installed")
}
