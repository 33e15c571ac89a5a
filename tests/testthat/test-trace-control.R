# Branches, loops, calls and errors, each against R.

y <- c(0.3, -1.2, 2, 0.8, -0.1, 1.4, NA, 0.6)
named <- list(c(a = 0.7, b = -0.4), c(a = -1.2, b = 2.3), c(a = 0, b = 0))
count_steps <- function(program) .Call(C_measure_program, program)[["steps"]]

test_that("branches and early returns follow the parameters", {
  expect_all_translate(
    if (x[1] > 0) x else -x, if (x[1] > 0 && x[2] < 0 || x[3] == 0) 1 else x[2],
    switch("b", a = stop("no"), b = , c = x[1], 0), switch(2, stop("no"), x),
    if (log(x[1]) > 0) 1 else 2, ifelse(x[1] > 0, x[1], stop("reached")),
    x[1] > 0 && log(x[1]) > -1, x[1] < 0 || stop("reached"),
    local({
      if (x[1] < 0) return(list(a = 1, b = x)$b)
      if (x[2] == 0) stop("reached")
      stopifnot(x[3] > 1, "named" = is.numeric(x))
      x^2
    })
  )
})

test_that("arms that share a costly function keep their own values", {
  z <- c(1, 0, 1, 1, 0, 0, 1, 0)
  u <- c(y[1:6], 3, -2)
  expect_all_translate(
    ifelse(z == 1, log(u * x[1] + 3), log(4 - u * x[2])),
    ifelse(u > log(x[1]), log(u + x[3]), log(x[3] - u)),
    ifelse(u < x[1], u - log1p(exp(u * x[2])), -log1p(exp(-u * x[3]))),
    sum(z * log(u * x[1] + 0.9)), sum((1 - z) * log(3 - u * x[2]))
  )
})

test_that("arguments are lazy, and matched as R matches them", {
  guarded <- function(ok, value) if (ok) value else -1
  checked <- function(x) if (x <= 0) stop("not positive at all") else log(x)
  defaults <- function(a, scale = 2 * shift, ...) {
    shift <- a + 1
    if (missing(scale)) scale + sum(...) else -scale
  }
  twice <- function(ok, value) (if (ok) value else 0) + value
  adder <- function(n) function(x) x + n
  expect_all_translate(
    guarded(x[1] > 0, checked(x[1])), guarded(FALSE, undefined_variable),
    defaults(x[1]), defaults(x[1], sc = x[2]), defaults(x[1], , x[2], 3),
    twice(x[1] > 0, exp(x[2])),
    adder(x[1])(x), (\(u, v = u) u * v)(x), stats::dnorm(sd = 2, x, l = TRUE)
  )
})

test_that("a function is known by what it is, not by its name", {
  dnorm <- function(x, ...) -abs(x)
  `+` <- function(a, b) a - b
  bell <- stats::dnorm
  sum <- 3
  expect_all_translate(dnorm(x, log = TRUE), x + 1, bell(x), sum(x) * sum)
})

test_that("a user's own generic is followed", {
  area <- function(shape, x) UseMethod("area")
  list2env(list("area.square" = function(shape, x) x^2), environment())
  shape <- structure(list(side = 2), class = "square")
  expect_all_translate(area(shape, x) * shape$side)
})

test_that("a loop that only adds is one sum", {
  f <- function(x, y) {
    total <- 0
    for (i in seq_along(y)) {
      if (is.na(y[i])) next
      if (y[i] > 0) total <- total + dnorm(y[i], x["a"], exp(x["b"]), TRUE)
      total <- total - (y[i] * x[["b"]])^2
    }
    total
  }
  args <- list(args = list(y = rep(y, 200)))
  expect_lt(count_steps(do.call(expect_translates, c(f, named, args))), 100)
})

test_that("a number that decays in a loop keeps its digits", {
  decay <- function(p) {
    level <- 1
    for (t in 1:60) level <- level - p * level
    log(level)
  }
  expect_equal(compile_density(decay, 0.5)(0.6), 60 * log(0.4))
})

test_that("recurrences carry numbers, vectors and matrices", {
  expect_translates(named[[1]], named[[2]], named[[3]], f = function(x) {
    state <- c(u = 1, v = x[["b"]])
    previous <- older <- 0
    path <- matrix(NA, 20, 2)
    seen <- NULL
    for (t in 1:20) {
      older <- previous
      previous <- state[["u"]]
      state["u"] <- tanh(state["v"] * x["a"] + older)
      if (state["u"] > 0.2) state <- state / 2 else state[["v"]] <- sin(t)
      path[t, ] <- if (t == 1) state else path[t - 1, ] + state
      seen <- c(seen, older, t)
    }
    sum(path * 1:40) + sum(seen * 1:40) + t + previous
  })
})

test_that("a loop may end early, or fail, in any iteration", {
  f <- function(x) {
    for (i in 1:8) {
      if (abs(i - x[1]) < 0.5) return(-1)
      if (abs(i - x[2]) < 0.5) stop("reached")
    }
    x[1]
  }
  expect_translates(f, c(0.1, 0), c(3, 6), c(6, 3), c(4, 4), c(0, 8))
  expect_translates(function(x) {
    total <- 0
    for (i in 1:8) {
      if (total > 2) break
      total <- total + x
    }
    repeat {
      i <- 3
      break
    }
    while (i < 6) i <- i + 1
    total * i
  }, 0.7, 0.1, 5)
})

test_that("a while loop that counts is as good as a for loop", {
  f <- function(x, last) {
    total <- 0
    i <- 3
    while (i < last) {
      total <- total + sin(i * x)
      i <- i + 1
    }
    total + i
  }
  for (last in c(0, 3.5, 9, 9.5)) expect_translates(f, 1, args = list(last))
  expect_translates(f, 1e-3, args = list(20000))
})

test_that("a loop over data alone stays known", {
  expect_translates(named[[1]], named[[2]], named[[3]], f = function(x) {
    count <- 0
    for (value in y) if (!is.na(value)) count <- count + 1
    sum(rep(x, count))
  })
})

test_that("a long recurrence is traced once, not once for each step", {
  series <- sin(1:1e5)
  f <- function(x) {
    level <- numeric(length(series))
    for (t in 2:length(series)) level[t] <- x[1] * level[t - 1] + series[t]
    mean((level - x[2])^2)
  }
  # Unrolled, it would be far over the budget of calls.
  expect_translates(f, c(0.5, 1))
})

test_that("long vectors run block by block, on every path", {
  case <- long_case()
  for (simd in c("portable", "best")) {
    withr::local_envvar(ERGODIC_SIMD = simd)
    program <- expect_translates(case$log_density, case$init, -case$init)
  }
  expect_gt(measure(program)[["fused"]], 5)
})

test_that("an arm that is not taken does not poison the gradient", {
  gradient <- function(f, x) {
    program <- translate_density(f, list(), x)
    attr(evaluate_program(program, x, TRUE), "gradient")
  }
  x <- c(4, -1, 0, -2, 1, -3)
  slopes <- c(0.25, 0, 0, 0, 0.5, 0)
  expect_equal(gradient(function(x) sum(ifelse(x > 0, sqrt(x), 0)), x), slopes)
  expect_equal(gradient(function(x) sum(sqrt(x)[x > 0]), x), slopes)
  expect_equal(gradient(function(x) sum(sqrt(pmax(x, 0))[-3]), x), slopes)
  expect_equal(gradient(function(x) if (x > 0) log(x) else 2 * x, -1), 2)
  design <- cbind(1, c(y, y))
  f <- function(x) sum(design %*% x, na.rm = TRUE)
  expect_equal(gradient(f, 1:2), c(14, 2 * sum(y, na.rm = TRUE)))
  f <- function(x) sum(dpois(c(0, 1, 0, 2, 0), c(0, 1, 1, 1, 1) * x, TRUE))
  expect_equal(gradient(f, 3), -3)
})

test_that("sufficient statistics keep every digit far from zero", {
  far <- 1e9 + sin(1:500)
  time <- 1e6 + 1:500
  f <- function(x) sum(dnorm(far, x[1], x[2], log = TRUE))
  program <- translate_density(f, list(), 1:2)
  for (x in list(c(1e9, 1), c(0, 2), c(Inf, 1), c(1e9, 0), c(1e9, -1))) {
    ours <- evaluate_program(program, x)
    expect_true(same_value(ours, value_in_r(f, x), 1e-12))
  }
  g <- function(x) -sum((far - x[1] - x[2] * time - x[3] * time)^2)
  program <- translate_density(g, list(), 1:3)
  for (x in list(c(1e9 - 1e6, 0.5, 0.5), c(1e9, 0, 0), c(0, Inf, 0))) {
    ours <- evaluate_program(program, x)
    expect_true(same_value(ours, value_in_r(g, x), 1e-7))
  }
})

test_that("group effects reduce to sufficient statistics", {
  n <- 600
  a <- rep(1:40, length.out = n)
  b <- rep(1:3, each = n / 3)
  u <- replace(cos(1:n), a == 7, 0)
  z <- 1e6 + sin(1:n)
  start <- c(1e6, sin(1:45))
  densities <- list(
    function(x) sum(dnorm(z, x[1] + x[2] * x[6 + a] + x[3] * u, 2, log = TRUE)),
    function(x) sum((z - x[1] - u * x[6 + a] - x[b + 1])^2),
    function(x) sum((z - 1e6 - x[6 + a])^2) + sum(exp(x[6 + a] * x[b + 1])),
    function(x) sum(u * (x[6 + a] + x[b + 1] + x[5] * u))
  )
  for (f in densities) {
    program <- expect_translates(f, start, start * (1 + 1e-6))
    expect_lt(measure(program)[["active_cells"]], n + 150)
  }
})

test_that("a sum over a subset is rewritten like any other", {
  z <- sin(1:600)
  design <- cbind(1, cos(1:600))
  y <- replace(z + design[, 2], z > 0.9, NA)
  f <- function(x) {
    sum(dnorm(y, design %*% x[1:2], x[3], log = TRUE)[!is.na(y)]) +
      sum((z - design %*% x[2:3])[z > 0]^2)
  }
  program <- expect_translates(f)
  expect_lt(measure(program)[["active_cells"]], 150)
  g <- function(x) {
    eta <- x[1] + x[2] * z
    log_p <- ifelse(eta < 0, eta - log1p(exp(eta)), -log1p(exp(-eta)))
    log_q <- ifelse(eta < 0, -log1p(exp(eta)), -eta - log1p(exp(-eta)))
    sum(log_p[design[, 2] > 0]) + sum(log_q[design[, 2] <= 0])
  }
  expect_translates(g, c(0.3, 2), c(0, 900), c(Inf, 1), c(-Inf, 1), c(NaN, 1))
})

test_that("ragged groups are traced once for each size", {
  group <- rep(1:400, 1:400 %% 4 + 1)
  y <- sin(seq_along(group))
  members <- split(seq_along(group), group)
  densities <- list(
    function(x) {
      total <- 0
      for (j in 1:400) {
        gap <- y[group == j] - x[1] * j / 400
        total <- total - log1p(sum(gap^2)) / length(gap)
      }
      total + x[2] * weighted_total(gap)
    },
    function(x) {
      parts <- split(y * x[1], group)
      weighted_total(sapply(parts, \(v) v[1] - log(sum(exp(v))))) / 400
    },
    function(x) {
      fitted <- numeric(length(y))
      level <- 0
      for (at in members) {
        for (i in at) level <- level * x[3] / 2 + y[i]
        fitted[at] <- level + x[1] * seq_along(at)
      }
      weighted_total(fitted) / 1000
    }
  )
  for (f in densities) {
    expect_lt(measure(expect_translates(f))[["instructions"]], 200)
  }
})

test_that("the mean of equal numbers is that number, as in R", {
  group <- rep(1:2, c(6, 7))
  densities <- list(
    function(x) sum(rep(x, 6) != mean(rep(x, 6))),
    function(x) sum(pmax(x, -(1:300)) != mean(pmax(x, -(1:300)))),
    function(x) x != mean(c(x, NA, x, x), na.rm = TRUE),
    function(x) sum(sapply(1:6, function(i) i * x != mean(rep(i * x, 7)))),
    function(x) sum(tapply(x * group, group, mean) != x * 1:2),
    function(x) sd(rep(x, 7))
  )
  points <- t(sqrt(2:60))
  for (f in densities) {
    program <- translate_density(f, list(), 1)
    values <- .Call(C_evaluate_program, program, points, FALSE)$value
    expect_identical(values, numeric(59))
  }
  expect_translates(function(x) mean(x * 1:3) + mean(x), c(0, 0, 0), 1:3)
})

test_that("random programs give R's values, errors and gradients", {
  withr::local_seed(1)
  functions <- replicate(80, random_function())
  faults <- unlist(lapply(functions, translation_fault))
  expect_identical(setdiff(faults, "refused"), character())
  expect_lt(length(faults), 20)
})
