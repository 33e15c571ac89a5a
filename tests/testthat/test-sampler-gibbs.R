# With the priors 1 and 1 / sigma2, theta is t and sigma2 is inverse gamma.
normal_conditionals <- list(
  theta = function(sigma2, y) rnorm(1, mean(y), sqrt(sigma2 / length(y))),
  sigma2 = function(y, theta) {
    1 / rgamma(1, length(y) / 2, sum((y - theta)^2) / 2)
  }
)

fit_midge <- function(conditionals = normal_conditionals,
                      init = list(sigma2 = 1), ...) {
  gibbs(conditionals, init, y = ergodic::midge, quiet = TRUE, ...)
}

exact_theta <- function(p, y = ergodic::midge) mean(y) + sd(y) / 3 * qt(p, 8)
exact_sigma2 <- function(p) 8 * var(ergodic::midge) / qchisq(1 - p, 8)

tiny <- function(...) {
  suppressWarnings(
    gibbs(..., draws = 10, warmup = 0, seed = 1),
    classes = "ergodic_convergence"
  )
}

test_that("the normal model has its exact posterior", {
  fit <- fit_midge(seed = 1)
  expect_quantiles(draws_of(fit, "theta"), exact_theta)
  expect_quantiles(draws_of(fit, "sigma2"), exact_sigma2)
  expect_identical(acceptance_rate(fit), rep(1, 4))
  expect_output(print(fit), "full conditionals: theta, sigma2")
})

test_that("each conditional sees the latest values, in the list's order", {
  fit <- tiny(list(a = \(b) b + 1, b = \(a, b) a + b), c(b = 0), chains = 1)
  expect_identical(as.matrix(fit)[1:3, "a"], c(1, 2, 4))
  expect_identical(as.matrix(fit)[1:3, "b"], c(1, 3, 7))
})

test_that("seeds follow the rules of every sampler", {
  run <- function(...) as.array(short_run(fit_midge(draws = 20, ...)))
  withr::local_seed(5)
  expect_false(identical(run(), run()))
  expect_identical(withr::with_seed(1, run()), withr::with_seed(1, run()))
  before <- .Random.seed
  draws <- run(seed = 1)
  expect_identical(draws, run(seed = 1, cores = 1))
  expect_refusal(tiny(list(a = function() stop(runif(1)))), "failed")
  expect_identical(.Random.seed, before)
  expect_identical(anyDuplicated(c(draws)), 0L)
})

test_that("thinning, and a longer run, leave the chain as it is", {
  conditionals <- list(
    a = function(b) rnorm(1, b / 2), b = step_metropolis(\(b, a) -(b - a)^2)
  )
  run <- function(...) {
    short_run(gibbs(conditionals, c(b = 0), warmup = 7, seed = 2, ...))
  }
  long <- run(draws = 60)
  thinned <- run(draws = 20, thin = 3)
  expect_identical(as.array(thinned), as.array(long)[1:20 * 3, , ])
  expect_identical(acceptance_rate(thinned), acceptance_rate(long))
  half <- unserialize(serialize(run(draws = 30), NULL))
  whole <- short_run(extend(half, draws = 30))
  expect_identical(as.array(whole), as.array(long))
})

test_that("variables keep their names, dimensions and logical type", {
  seen <- list()
  fit <- tiny(chains = 1, init = list(b = c(x = 0, y = 0)), list(
    b = function() diag(2) %*% 1:2,
    m = function() matrix(1:6, 2, dimnames = list(c("u", "v"), NULL)),
    z = function() c(FALSE, TRUE),
    s = function(...) {
      seen[[length(seen) + 1]] <<- list(...)
      length(seen)
    }
  ))
  expect_identical(seen[[5]], list(
    b = c(x = 1, y = 2),
    m = matrix(1:6 + 0, 2, dimnames = list(c("u", "v"), NULL)),
    z = c(FALSE, TRUE)
  ))
  expect_identical(
    as.matrix(fit)[1, c("b[y]", "m[v,2]", "z[2]")],
    c(`b[y]` = 2, `m[v,2]` = 4, `z[2]` = 1)
  )
})

test_that("each chain begins at its own start, matched by name", {
  starts <- list(list(a = c(x = 1, y = 2)), list(a = c(y = 4, x = 3)))
  fit <- tiny(list(a = function(a) a), starts, chains = 2)
  expect_identical(unname(as.array(fit)[1, , ]), rbind(c(1, 2), c(3, 4)))
  expect_refusal(tiny(list(a = \(a) a), starts), "2 starts for 4 chains")
  expect_refusal(
    tiny(list(a = \(a) a), list(list(a = 1), list(a = 1:2)), chains = 2),
    "differ in the shape of `a`"
  )
  expect_refusal(fit_midge(init = NULL), "needs a value for `sigma2`")
  expect_refusal(fit_midge(init = c(sigma = 1)), "Did you mean `sigma2`")
  expect_refusal(
    tiny(list(a = \() c(y = 1, x = 2)), starts[[1]]), "another order"
  )
})

test_that("a Metropolis step stands in for a conditional", {
  conditionals <- normal_conditionals
  conditionals$sigma2 <- step_metropolis(lower = 0, function(v, theta, y) {
    sum(dnorm(y, theta, sqrt(v), log = TRUE)) - log(v)
  })
  fit <- fit_midge(conditionals, draws = 5000, seed = 1)
  expect_quantiles(draws_of(fit, "theta"), exact_theta)
  expect_quantiles(draws_of(fit, "sigma2"), exact_sigma2)
  expect_equal(acceptance_rate(fit), rep(0.44, 4), tolerance = 0.25)
})

test_that("steps account for bounds, and tune each element from far away", {
  fit <- gibbs(seed = 1, draws = 3000, quiet = TRUE, list(
    a = step_metropolis(\(a) dgamma(-a, 3, log = TRUE), upper = 0),
    b = step_metropolis(\(b) dbeta(b / 4, 2, 6, log = TRUE), 0, 4),
    v = step_metropolis(
      \(v) sum(dnorm(v, c(1e6, 0, 0), c(1e-3, 1e4, 1), log = TRUE)),
      lower = c(z = 0)
    )
  ), list(a = -1, b = 3.99, v = c(x = 0, y = 0, z = 1)))
  expect_identical(nrow(fit$problems), 0L)
  expect_posterior(fit, "a", -3, sqrt(3))
  expect_posterior(fit, "b", 1, 4 / sqrt(48))
  expect_posterior(fit, "v[x]", 1e6, 1e-3)
  expect_posterior(fit, "v[y]", 0, 1e4)
  expect_posterior(fit, "v[z]", sqrt(2 / pi))
  rates <- acceptance_rate(fit)
  expect_identical(colnames(rates), c("a", "b", "v"))
  expect_lt(max(abs(rates - 0.44)), 0.15)
  expect_equal(
    mean(rates[, "a"]), mean(diff(draws_of(fit, "a")) != 0), tolerance = 0.002
  )
})

test_that("each element's move starts from the last one's density", {
  step <- step_metropolis(\(v) -sum(v^2) / 2)
  fit <- gibbs(list(v = step), numeric(12), seed = 1, quiet = TRUE)
  expect_mean(rowMeans(as.array(fit)^2, dims = 2), 1)
})

test_that("a lone start is dispersed, so that a second mode shows", {
  step <- step_metropolis(\(x) -1000 * (abs(x) - 0.2)^2)
  fit <- tiny(list(x = step), 0.5, chains = 30)
  expect_setequal(sign(as.array(fit)[1, , ]), c(-1, 1))
})

test_that("a logical start stays logical, and one variable needs no name", {
  fit <- tiny(list(a = \(z) (4:6)[z], z = \(z) z), list(z = 1:3 == 2))
  expect_identical(as.matrix(fit)[[1, "a"]], 5)
  fit <- tiny(list(a = \(a) a), c(3, 4))
  expect_identical(as.matrix(fit)[1, ], c(`a[1]` = 3, `a[2]` = 4))
})

test_that("NaN and singular matrices reject a proposal, with one warning", {
  for (f in list(\(x) log(x) - x, \(x) 2 * log(chol(x)) - x)) {
    expect_warning(
      fit <- gibbs(list(x = step_metropolis(f)), 1, seed = 1, quiet = TRUE),
      class = "ergodic_nan"
    )
    expect_posterior(fit, "x", 2)
  }
})

test_that("an unusable result names its conditional, early or late", {
  late <- function(value) {
    tiny(list(n = \(n) n + 1, b = \(n) if (n < 5) 0 else value), c(n = 0))
  }
  for (bad in list(NULL, 1:2, "a", list(1), factor(1), quote(stop()))) {
    expect_refusal(late(bad), "of `b` must return 1 number, but at n = 5")
  }
  for (bad in list(NA, NA_integer_, NaN, Inf, -Inf)) {
    expect_refusal(late(bad), "conditional of `b` gave .* at n = 5")
    expect_refusal(tiny(list(b = \() bad)), "conditional of `b` gave")
  }
  expect_refusal(late(stop("{oops}")), "of `b` failed at n = 5.*\\{oops\\}")
  expect_refusal(tiny(list(b = \() numeric())), "`b` must return numbers")
  expect_refusal(tiny(list(b = \() 1:3), c(b = 0)), "`b` must return 1 number")
  expect_refusal(
    tiny(list(n = \(n) n + 1, b = \(n) if (n < 5) TRUE else 2), c(n = 0)),
    "logical values at first"
  )
})

test_that("an unusable log conditional is named", {
  walk <- function(f, ...) {
    conditionals <- list(n = \(n) n + 1, x = step_metropolis(f, ...))
    tiny(conditionals, c(n = 0, x = 1), chains = 1)
  }
  expect_refusal(walk(\(x) -c(x, x)), "log conditional of `x`.*sum")
  expect_refusal(walk(\(x) log(x - 1)), "`x` is `-Inf` at x = 1")
  expect_refusal(walk(\(x, n) if (n > 3) NaN else -x^2), "`NaN` at n = 4")
  expect_refusal(walk(\(x, n) if (n > 3) Inf else -x^2), "gave `Inf` at n = 4")
  expect_refusal(walk(\(n) -n), "must take `x`")
  expect_refusal(walk(\(x) -x, lower = 1), "strictly between")
  expect_refusal(walk(\(x) -x, lower = 3, upper = 2), "below `upper`")
  expect_refusal(walk(\(x) -x, lower = c(0, 0)), "`lower` has 2 values")
  expect_warning(walk(\(x) dnorm(x)), class = "ergodic_never_negative")
})

test_that("a variable that is read from the workspace is refused", {
  sigma2 <- 1
  conditionals <- normal_conditionals
  conditionals$theta <- function(y) rnorm(1, mean(y), sqrt(sigma2 / 9))
  expect_refusal(fit_midge(conditionals), "uses `sigma2`, but does not take")
  helper <- function(y) rnorm(1, mean(y), sqrt(sigma2 / 9))
  outer_helper <- function(y) helper(y)
  local_globals(sigma2 = 1, draw = in_global(\(y) rnorm(1, 2, sqrt(sigma2))))
  for (theta in c(
    \(y) helper(y), \(y, sigma2) outer_helper(y),
    \(y) sapply(list(y), draw), (\(lazy) \(y) lazy(y))(draw),
    \(y, v = sigma2) rnorm(1, mean(y), sqrt(v / 9))
  )) {
    conditionals$theta <- theta
    expect_refusal(fit_midge(conditionals), "uses `sigma2`, but does not take")
  }
  n <- 3
  turns <- function() n * pi
  fit <- tiny(list(pi = \() 0.5, b = \(pi, n) pi * turns()), n = 3L)
  expect_equal(as.matrix(fit)[1, ], c(pi = 0.5, b = 1.5 * pi))
  make <- function(extra) list(a = \() if (FALSE) extra() else 1)
  expect_equal(coef(tiny(make())), c(a = 1))
  own <- (\(a) \() a)(5)
  down <- function(n) if (n == 0) 0 else 1 + down(n - 1)
  fit <- tiny(list(a = \() down(3), b = \() own()))
  expect_identical(as.matrix(fit)[1, ], c(a = 3, b = 5))
  # Neither a function nor a local variable of that name is a mistake.
  fit <- tiny(list(beta = \() 1, gamma = \() beta(1, 2), c = function() {
    gamma <- 3
    gamma
  }))
  expect_identical(as.matrix(fit)[1, ], c(beta = 1, gamma = 0.5, c = 3))
})

test_that("data and arguments must match", {
  expect_refusal(gibbs(normal_conditionals, c(sigma2 = 1)), "takes `y`")
  expect_refusal(fit_midge(drawz = 10), "Did you mean `draws`")
  expect_refusal(tiny(list(a = \(...) 1), chain = 1), "Did you mean `chains`")
  expect_refusal(fit_midge(theta = 1), "can't be data")
  expect_refusal(tiny(list(a = \(seed = 2) seed)), "could be meant")
  expect_refusal(tiny(list(a = \() 1), c(a = 1), 3), "unnamed")
  fit <- tiny(list(a = \(i, c, scale = 2, ...) (i + c) * scale), i = 1, c = 2)
  expect_identical(as.matrix(fit)[[1]], 6)
})

test_that("bad arguments are named", {
  expect_refusal(gibbs(), "`conditionals`")
  expect_refusal(step_metropolis(), "`log_conditional`")
  for (bad in list(NULL, NA, NaN, numeric(), "a", factor(1), list(1))) {
    expect_refusal(gibbs(bad), "`conditionals`")
    expect_refusal(gibbs(list(a = bad)), "`conditionals\\$a`")
    expect_refusal(fit_midge(init = list(sigma2 = bad)), "`init\\$sigma2`")
    expect_refusal(step_metropolis(bad), "`log_conditional`")
    expect_refusal(step_metropolis(\(x) 1, lower = bad), "`lower`")
    expect_refusal(step_metropolis(\(x) 1, upper = bad), "`upper`")
  }
  expect_refusal(gibbs(list(`a[1]` = \() 1)), "plain names")
  expect_refusal(gibbs(list(a = \() 1, a = \() 1)), "more than once")
  expect_refusal(gibbs(rep(list(\() 1), 1001)), "over 1,000")
  expect_refusal(gibbs(list(a = \() numeric(2e6))), "over 1,000,000")
})

test_that("a Metropolis step refuses a discrete variable", {
  step <- step_metropolis(\(k) dpois(k, 5, log = TRUE), lower = 0)
  expect_refusal(tiny(list(k = step), 3), "`k` has density only at whole")
  expect_refusal(step_metropolis(\(x) -x, lowr = 0), "Did you mean `lower`")
})

test_that("a fit says when its chains shared one start", {
  printed <- \(...) toString(capture.output(tiny(list(a = \(a) a), ...)))
  expect_match(printed(1), "began at one point")
  expect_false(grepl("one point", printed(list(1, 2), chains = 2)))
})

test_that("a draw that is held elsewhere keeps its own attributes", {
  held <- c(u = 1, v = 2)
  conditionals <- list(
    a = function() held,
    b = function() structure(runif(2), class = "odd"),
    c = function(a, b) {
      stopifnot(identical(names(a), c("x", "y")), is.null(attributes(b)))
      sum(a, b)
    }
  )
  fit <- suppressWarnings(
    gibbs(conditionals, init = list(a = c(x = 0, y = 0)), draws = 50, seed = 1)
  )
  draws <- as.matrix(fit)
  expect_equal(draws[, "c"], rowSums(draws[, 1:4]))
  expect_named(held, c("u", "v"))
})

test_that("chains that take turns never see each other's values", {
  fit <- suppressWarnings(gibbs(
    list(a = \(b) b + 2, b = \(a) a - 1), init = list(c(b = -1), c(b = 999)),
    chains = 2, draws = 100, warmup = 0
  ))
  expect_equal(c(as.array(fit, "a")), c(1:100, 1000 + 1:100))
})
