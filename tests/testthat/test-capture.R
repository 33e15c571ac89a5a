test_that("a copy keeps the variables, helpers and dots that it reads", {
  local_globals(y = 1:3, sd = 2, helper = in_global(\(n) {
    if (n == 0) sd * sd(y) else helper(n - 1)
  }))
  make <- in_global(function(scale, unused, ...) {
    function(x) {
      y <- y + do.call("helper", list(2))
      scale * sum(y, ...) + if (x > 0) unused else 0
    }
  })
  copy <- capture_globals(list(inner = list(f = make(10, , 4, 5))))
  local_globals(y = 0, sd = 0, helper = NULL, sum = function(...) 0)
  expect_equal(unserialize(serialize(copy, NULL))$inner$f(0), 210)
})

test_that("copies share state with each other, and not with the originals", {
  store <- new.env()
  store$count <- 0
  store$self <- store
  pair <- list(add = \() store$count <- store$count + 1, get = \() store$count)
  copy <- capture_globals(pair)
  copy$add()
  expect_equal(c(copy$get(), pair$get()), c(1, 0))
})

test_that("functions that packages make, and formulas, still work", {
  k <- 2
  model <- ~ I(k * a)
  copy <- capture_globals(list(
    approxfun(0:1, c(0, 4)), Vectorize(function(x) k * x), dnorm,
    function(a) model.matrix(model, list(a = a))[[2]]
  ))
  k <- 0
  copy <- unserialize(serialize(copy, NULL))
  expect_equal(vapply(copy, \(f) f(0.5), 0), c(2, 1, dnorm(0.5), 1))
})

test_that("data too deep to copy cost the fit only its extension", {
  deep <- Reduce(function(inner, i) list(inner), 1:5000, list())
  fit <- metropolis(\(x, d) -x^2 * length(d), 0, d = deep, engine = "r")
  expect_refusal(extend(fit), "Can't copy")
})

test_that("a copy leaves out what the function does not read", {
  local_globals(x = runif(1e5), total = runif(1e5), other = runif(1e5))
  f <- in_global(function(x) {
    total <- sum(x)
    total
  })
  expect_lt(length(serialize(capture_globals(f), NULL)), 1e5)
})

test_that("names are read by R's rules of scope", {
  reads <- function(f) {
    value_of <- \(name, is_own) if (name == "d") list(column = 1)
    sort(outside_names(f, value_of)$values)
  }
  expect_identical(reads(\(x) d$field + x@slot + stats::sd(x)), "d")
  expect_identical(reads(\(x) sapply(x, \(y, z = y) z + d[["y"]])), "d")
  expect_identical(reads(\(x) with(d, column + free)), c("d", "free"))
  expect_identical(reads(\(x) lm(column ~ free, data = d)), c("d", "free"))
  expect_identical(reads(\(x) get("named") + nchar("text")), "named")
  expect_identical(reads(function(x) {
    early <- early + 1
    if (x > 0) maybe <- 1
    if (x > 1) both <- 1 else both <- 2
    if (x > 2) stop() else rest <- 1
    for (i in 1:2) looped <- i
    part[1] <- early + maybe + both + rest + looped
  }), c("early", "looped", "maybe", "part"))
  long <- str2lang(paste0("a", 1:3000, collapse = " + "))
  expect_length(outside_names(long)$values, 3000)
})

test_that("methods come along for the classes and generics in use", {
  local_globals(
    log.wing = in_global(\(x, ...) 7), log.post.other = in_global(\(x) 8),
    mean.made = in_global(\(x, ...) 2)
  )
  f <- in_global(\(x) log(x) + mean(structure(1, class = "made")))
  copy <- capture_globals(list(f = f, x = structure(1, class = "wing")))
  local_globals(log.wing = NULL, mean.made = NULL, log.post.other = NULL)
  expect_identical(copy$f(copy$x), 9)
  expect_null(get0("log.post.other", environment(copy$f)))
})

test_that("code that reaches variables in odd ways works in a new process", {
  skip_if_not_installed("callr")
  skip_if_not_installed("data.table")
  skip_if_not_in_library()
  fits <- callr::r(function() {
    evalq(envir = globalenv(), {
      centre <- 2
      table <- data.table::data.table(y = c(1, 3, 50), z = 0)
      slope <- deriv(~ -(p - centre)^2, "p")
      bell <- function(x) dnorm(x, centre)
      make <- function(kept) function(p) parent.env(environment())$kept(p)
      hidden <- make(function(p) -(p - centre)^2)
      setGeneric("score", function(x, p) standardGeneric("score"))
      setMethod("score", "numeric", function(x, p) -(p - centre * x)^2)
      lapply(ergodic::metropolis, init = 1, seed = 1, draws = 20, X = list(
        \(p) table[1:2, -sum((y - p)^2)], \(p) c(eval(slope)), \(p) hidden(p),
        \(p) log(integrate("bell", p, p + 1)$value), \(p) score(1, p)
      ))
    })
  })
  sizes <- callr::r(args = list(fits), function(fits) {
    vapply(fits, \(fit) nrow(ergodic::extend(fit)$draws), 0)
  })
  expect_identical(sizes, rep(40, 5))
})
