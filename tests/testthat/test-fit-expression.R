# The definition: R's own value with each draw's blocks, one draw at a time.
by_definition <- function(fit, expr, env) {
  draws <- as.matrix(fit)
  values <- lapply(seq_len(nrow(draws)), function(i) {
    blocks <- Map(names(fit$model$blocks), fit$model$blocks, f = \(name, l) {
      shape_block(unname(draws[i, block_names(name, l)]), l)
    })
    unname(c(suppressWarnings(eval(expr, blocks, env))))
  })
  stopifnot(length(unique(lengths(values))) == 1)
  do.call(rbind, values)
}

evaluated <- function(fit, expr, env = parent.frame(), ...) {
  quosure <- rlang::new_quosure(expr, env)
  drawn <- evaluate_draws(quosure, fit_scope(fit), draw_count(fit), ...)
  do.call(cbind, unname(drawn$columns))
}

is_vectorised <- function(fit, expr, env = parent.frame()) {
  quosure <- rlang::new_quosure(expr, env)
  context <- new_context(quosure, fit_scope(fit), draw_count(fit))
  is_drawn(try_vectorise(resolve_names(expr, context), context))
}

fit <- blocks_fit()

test_that("common expressions run on columns, and mean what one draw does", {
  weights <- c(1, -2, 0.5, 3)
  limits <- list(low = -1)
  label <- "a b"
  max2 <- function(x, floor = 2 * low, low = -0.1) {
    top <- sort(x)[length(x) - 1]
    max(top, floor)
  }
  common <- alist(
    sort(theta), median(theta), median(cube[, "x", "p"]), rank(-theta)["46"],
    max2(theta), max2(low = mu, Sigma["x", ]),
    min(theta), max(theta, mu, 0), sum(theta > 0), prod(theta), mean(theta),
    sd(theta), var(theta), range(theta), diff(theta), cumsum(theta),
    any(theta > 1), all(Sigma > -1), which.max(theta), which.min(theta),
    names(which.max(theta)) == "46", theta - mu, theta * c(1, -1), -mu,
    theta[label], theta[["46"]], theta[c("1", "2")], theta[c(TRUE, FALSE)],
    Sigma["x", ], Sigma[, "y", drop = FALSE], t(Sigma), diag(Sigma),
    Sigma %*% Sigma["x", ], weights %*% theta, cube["2", , ], cube[, "y", "r"],
    Sigma["x", "y"] / sqrt(abs(Sigma["x", "x"])), c(mu > 0, theta), rev(theta),
    mu > limits$low && theta["2"] < 0, mu > 0 || all(theta > 0), !!(mu > 0),
    if (mu > 0) log(mu) else 0L, ifelse(theta > 0, 1L, 0.5),
    ifelse(mu > 0, mu, NA), ifelse(mu > 0, NA, mu), pmax(theta, 0),
    stats::pnorm(1, theta, 2, FALSE), dgamma(abs(mu), 2, scale = 3, log = TRUE),
    sum(theta) / length(theta), round(mu, 1), mu > mean(weights),
    {
      gap <- theta - mu
      max(gap) - gap[2]
    }
  )
  for (expr in common) {
    exact <- by_definition(fit, expr, environment())
    expect_true(is_vectorised(fit, expr), label = deparse1(expr))
    expect_equal(evaluated(fit, expr), exact, label = deparse1(expr))
    slow <- suppressWarnings(evaluated(fit, expr, vectorise = FALSE))
    expect_equal(slow, exact, label = deparse1(expr))
  }
})

test_that("any other expression means what one draw does", {
  max <- function(x) x[[1]]
  spread <- function(...) diff(range(...))
  halve <- function(x) if (abs(x) < 0.5) x else halve(x / 2)
  others <- alist(
    max(theta), spread(theta), halve(mu), det(Sigma), rank(round(theta)),
    c(sort(theta), 2 * theta)["2"], (sort(theta) - theta)["2"],
    sum(theta[theta > 0]), theta[which.max(theta)],
    apply(cube, 3, sum), sapply(names(theta), function(j) theta[j] - mu),
    sapply(list(1:3), function(theta) theta[2] + mu), get("mu"),
    mean(theta, trim = 0.3), names(sort(theta))[1] == "2",
    {
      total <- 0
      for (j in names(theta)) total <- total + theta[j]
      theta["2"] <- total
      theta
    }
  )
  for (expr in others) {
    expect_equal(
      evaluated(fit, expr), by_definition(fit, expr, environment()),
      label = deparse1(expr)
    )
  }
  expect_length(unique(c(evaluated(fit, quote(0 * mu + runif(1))))), 40)
})

test_that("random expressions agree with their definition", {
  withr::local_seed(1)
  leaves <- alist(mu, theta, Sigma, 2, theta["2"], Sigma[, "x"], c(1, -1), TRUE)
  unary <- c("-", "abs", "sum", "min", "mean", "rev", "diff", "sd", "t", "sqrt")
  unary <- c(unary, "sort", "rank", "median", "which.max", "cumsum")
  binary <- c("+", "*", "/", ">", "&", "c", "pmin", "max", "%*%")
  grow <- function(depth) {
    if (depth == 0) {
      return(sample(leaves, 1)[[1]])
    }
    f <- sample(c(unary, binary), 1)
    parts <- lapply(sample(depth, 1 + f %in% binary, TRUE) - 1, grow)
    as.call(c(as.name(f), parts))
  }
  small <- blocks_fit(3)
  compared <- 0
  for (i in 1:300) {
    expr <- grow(3)
    exact <- tryCatch(by_definition(small, expr, globalenv()),
                      error = function(error) NULL)
    if (length(exact) == 0) next
    compared <- compared + 1
    value <- suppressWarnings(evaluated(small, expr))
    expect_equal(value, exact, label = deparse1(expr))
  }
  expect_gt(compared, 100)
})

test_that("an index is a label, never a position", {
  column <- function(name) unname(as.matrix(fit, name))
  i <- 1
  expect_equal(evaluated(fit, quote(theta[46])), column("theta[46]"))
  expect_equal(evaluated(fit, quote(theta[[i]])), column("theta[1]"))
  expect_equal(evaluated(fit, quote(`theta[a b]`)), column("theta[a b]"))
  expect_equal(evaluated(fit, quote(theta[factor(2)])), column("theta[2]"))
  expect_equal(evaluated(fit, quote(cube[2, y, q])), column("cube[2,y,q]"))
  for (expr in alist(
    theta[1:2], sapply(1:2, function(j) theta[j]), (\(x = theta[1:2]) x)()
  )) {
    expect_equal(evaluated(fit, expr), column(c("theta[1]", "theta[2]")))
  }
  expect_equal(
    evaluated(fit, quote(theta[-1])),
    column(c("theta[46]", "theta[2]", "theta[a b]"))
  )
  for (expr in alist(theta[3], theta[-3], sapply(3, function(j) theta[j]))) {
    expect_refusal(evaluated(fit, expr), "no label \"3\"")
  }
  expect_refusal(evaluated(fit, quote(Sigma[1, 1])), "no label \"1\"")
})

test_that("a bare label is not mistaken for the data of that name", {
  x <- midge
  y <- midge + 1
  two <- gibbs_compare(x, y, seed = 1)
  expect_equal(c(probability(two, theta[x] < theta[y])), 1)
  x <- "y"
  expect_equal(c(probability(two, theta[x] == theta["y"])), 1)
})

test_that("elements of a start make up a vector", {
  pair <- metropolis(\(p) -sum(p^2), list(b = c(u = 0, v = 0), s = 1), seed = 1)
  expect_equal(
    c(evaluated(pair, quote(max(b) + b["v"] * s))),
    apply(as.matrix(pair), 1, function(p) max(p[1:2]) + p[[2]] * p[[3]])
  )
})

test_that("what was not kept is an error, never the caller's own value", {
  part <- schools_fit(keep = "theta[school1]")
  mu <- 100
  expect_equal(
    probability(part, identity(theta["school1"]) > 50),
    probability(schools_fit(), theta["school1"] > 50)
  )
  expect_refusal(probability(part, min(theta) > 0), "school2.*not kept")
  expect_refusal(probability(part, mu > 0), "`mu`, which were not kept")
})

test_that("failures say where, and warnings come once", {
  expect_refusal(evaluated(fit, quote(thetta + mu)), "Did you mean `theta`")
  expect_refusal(evaluated(fit, quote(chol(Sigma))), "chol\\(Sigma\\).*draw")
  expect_refusal(evaluated(fit, quote(theta[theta > 0])), "one length")
  expect_refusal(evaluated(fit, quote(list(mu))), "must give numbers")
  expect_length(capture_warnings(evaluated(fit, quote(sqrt(identity(mu))))), 1)
})

test_that("an expression may nest 100 calls, and no more", {
  fit <- short_run(gibbs_normal(midge, draws = 10, seed = 1))
  total <- function(terms) {
    Reduce(\(a, b) call("+", a, b), rep(list(quote(theta)), terms))
  }
  above <- \(terms) eval(bquote(probability(fit, .(total(terms)) > 100 * 1.8)))
  expect_equal(c(above(100)), mean(as.matrix(fit, "theta") > 1.8))
  for (terms in c(101, 3000)) expect_refusal(above(terms), "more than 100")
})

test_that("a name typed as it is printed is that variable", {
  means <- c(`(Intercept)` = 5, age = 0.3, lwt = 0.2, `age:lwt` = -0.3)
  f <- \(b) sum(dnorm(b, means, 0.05, log = TRUE))
  fit <- metropolis(f, means, seed = 1)
  typed <- transform(fit, a = 2 * age:lwt + (Intercept))
  quoted <- transform(fit, a = 2 * `age:lwt` + `(Intercept)`)
  expect_identical(typed$draws, quoted$draws)
  expect_gt(probability(fit, (Intercept) > 4), 0.99)
  expect_refusal(probability(fit, -age:lwt > 0), "backticks")
  expect_refusal(probability(fit, lwt:age > 0), "backticks")
  within <- metropolis(f, list(b = means), seed = 1)
  expect_lt(probability(within, b[age:lwt] > 0), 0.01)
})
