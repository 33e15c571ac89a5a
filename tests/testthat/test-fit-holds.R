# Built as it runs, so that it is in no function's code.
secret <- function() paste0("PRIVATE", "-", "TEXT")

carries <- function(object) {
  length(grepRaw(secret(), serialize(object, NULL), fixed = TRUE)) > 0
}

trial <- data.frame(
  name = paste0(secret(), 1:6), y = c(1, 2, 4, 3, 7, 5), arm = c("a", "b"),
  row.names = paste0(secret(), 1:6)
)

# Runs code as a script whose source is kept, beside a private variable.
in_script <- function(...) {
  script <- withr::local_tempfile(lines = c(
    paste0("password <- '", secret(), "'"), ...
  ))
  frame <- list2env(list(trial = trial), parent = globalenv())
  quietly_run <- \(code) suppressMessages(suppressWarnings(code))
  quietly_run(source(script, local = frame, keep.source = TRUE)$value)
}

test_that("nothing holds its script or its caller's frame", {
  for (code in c(
    "metropolis(function(x) -x^2, init = 0)",
    "nuts(function(x, g = function(y) { y }) -g(x)^2, 0, engine = 'r')",
    "f <- compiler::cmpfun(\\(x) { -x^2 }); metropolis(f, 0, engine = 'r')",
    "gibbs(list(x = step_metropolis(\\(x) { -x^2 })), list(x = 0))",
    "transform(gibbs_normal(midge), z = sapply(theta, \\(x) { x }))",
    "gibbs_compare(y ~ sapply(arm, \\(x) { x }), trial)",
    "gibbs_mvnormal(model.frame(~ eruptions + waiting, faithful))",
    "em_mixture(sapply(faithful, \\(x) { x }), 2)",
    "m <- lm(dist ~ speed, cars)
     gibbs(list(x = \\() rnorm(1, predict(m)[1])), warmup = 0, draws = 9)",
    "p <- proposal_custom(\\(x) { x + rnorm(1) }, \\(old, new) { 0 })
     metropolis(\\(x) -x^2, 0, proposal = p)",
    "transform(gibbs_normal(midge), a = theta - mean(trial$y))",
    "metropolis(\\(m, d) -sum((d[['y']] - m)^2), 0, d = trial, engine = 'r')",
    "gibbs(list(m = \\(d) rnorm(1, mean(d$y))), d = trial)",
    "gibbs_mvnormal(structure(faithful, note = password))",
    "Model <- setRefClass('Model', list(y = 'numeric'), where = environment(),
       methods = list(score = function(p) { -sum((y - p)^2) }))
     model <- Model$new(y = 1:2)
     metropolis(\\(p) model$score(p), 0, draws = 10)",
    "compile_density(function(x) { -x^2 }, init = 0)",
    "inverse_cdf(function(x) { -x^2 })"
  )) {
    expect_false(carries(in_script(code)), label = code)
  }
  expect_true(carries(in_script("environment()")))
})

test_that("nothing comes along because it shares a name", {
  for (code in c(
    "log.post.other <- \\(x) password; f <- \\(x, d) -3 * log(1 + x^2)",
    "y <- password; f <- \\(x, d) -sum((d$y - x)^2)",
    "y <- password; f <- \\(x, d) -sum(sapply(d[['y']] - x, '^', 2))",
    "y <- password; f <- \\(x, d) with(d, -sum((y - x)^2))",
    "y <- password; s <- list(d = list(y = 1))
     f <- \\(x, d) with(s$d, -sum((y - x)^2))",
    "m <- password; f <- \\(x, d) with(as.list(x), -m^2)",
    "sum <- password; f <- \\(x, d) -sum(x^2)",
    "g <- \\() password; f <- \\(x, d) { g <- \\(x) x^2; -g(x) }"
  )) {
    fit <- in_script(
      code, "metropolis(f, d = list(y = 1:3), c(m = 0), engine = 'r')"
    )
    expect_false(carries(fit), label = code)
    expect_s3_class(short_run(extend(fit, 10)), "ergodic_fit")
  }
})

test_that("a translated function keeps only the columns that it reads", {
  parts <- split(trial, trial$arm)
  study <- list(key = secret(), data = trial)
  table <- as.matrix(`rownames<-`(trial, NULL))
  store <- list2env(study, parent = emptyenv())
  design <- model.matrix(~y, trial)
  named <- stats::setNames(trial$y, trial$name)
  noted <- structure(trial[2], note = secret())
  for (f in list(
    \(m) -sum((design %*% c(1, m))^2), \(m) -sum((named - m)^2),
    \(m) -sum((noted[, 1] - m)^2),
    \(m) sum(dnorm(trial$y, m, log = TRUE)),
    \(m) sum(dnorm(trial[, 2], m, log = TRUE)),
    \(m) sum(dnorm(trial[trial$arm == "a", ]$y, m, log = TRUE)),
    \(m) with(study$data, sum(dnorm(y, m, log = TRUE))),
    \(m) sum(sapply(parts, \(part) sum(dnorm(part$y, m, log = TRUE)))),
    \(m) sum(dnorm(as.numeric(table[, "y"]), m, log = TRUE)),
    \(m) sum(dnorm(store$data$y, m, log = TRUE)),
    \(m) if (m > 2) -sum((trial$y - m)^2) else -m^2 - 30
  )) {
    run <- function(draws) {
      short_run(metropolis(f, 1, engine = "compiled", draws = draws, seed = 1))
    }
    fit <- run(50)
    expect_false(carries(fit), label = deparse1(f))
    expect_identical(short_run(extend(fit))$draws, run(100)$draws)
    expect_false(carries(compile_density(f, init = 0)), label = deparse1(f))
  }
})

test_that("unread columns take no room in a fit or in a worker's job", {
  wide <- as.data.frame(matrix(stats::runif(2e5), 1000))
  f <- \(m, d) sum(dnorm(d$V7, m, log = TRUE))
  fit <- short_run(metropolis(f, d = wide, 0, draws = 10, seed = 1))
  expect_lt(length(serialize(fit, NULL)), 1e5)
  groups <- gibbs_compare(y ~ name, trial[c(1, 1, 2, 2), ] |> within(y <- 1:4))
  expect_true(carries(groups))
  expect_false(carries(new_job(groups$model, groups$controls)$model$data))
})

test_that("rows keep no names, and no labels of rows that were left out", {
  expect_false(carries(gibbs_normal(stats::setNames(trial$y, trial$name))))
  sites <- within(trial, arm <- factor(arm, c("a", secret(), "b")))
  expect_false(carries(gibbs_compare(y ~ arm, sites)))
})

test_that("do.call() leaves no data in the call, and update() still works", {
  pairs <- cbind(sleep, pupil = paste0(secret(), sleep$ID))
  f <- \(m, d) sum(dnorm(d$y, m, log = TRUE))
  walk <- step_metropolis(\(s, y) -s * sum(y), lower = 0)
  calls <- list(
    list(gibbs_compare, y ~ arm, data = trial, reference = "a"),
    list("gibbs_normal", y ~ 1, trial),
    list(gibbs_hierarchical, y ~ arm, trial),
    list(gibbs_compare, extra ~ group, pairs, paired = TRUE, id = pairs$pupil),
    list(gibbs_mvnormal, faithful), list(gibbs_mixture, faithful, 2),
    list(metropolis, f, c(m = 0), d = trial),
    list(gibbs, list(s = walk), list(s = 1), y = midge)
  )
  for (call in calls) {
    run <- function(...) short_run(do.call(call[[1]], c(call[-1], list(...))))
    fit <- run(draws = 20, seed = 1)
    expect_false(carries(fit))
    expect_lt(length(serialize(fit$call, NULL)), 1000)
    again <- short_run(update(update(fit, seed = 3), seed = 2))
    expect_identical(again$draws, run(draws = 20, seed = 2)$draws)
  }
  fit <- do.call(gibbs_compare, list(y ~ arm, trial, seed = 1))
  expect_refusal(update(fit, log(.) ~ .), "Give `data` again")
  expect_s3_class(update(fit, log(.) ~ ., data = trial), "ergodic_fit")
  fit <- do.call(metropolis, list(f, 0, d = trial, seed = 1))
  expect_refusal(update(fit, f = \(m, d) -m^2 * d$name[1]), "Give `d` again")
})

test_that("data.table's edits by reference change nothing that was made", {
  skip_if_not_installed("data.table")
  withr::local_seed(1)
  table <- data.table::data.table(
    y = rnorm(100, rep(c(0, 5), each = 50)), x = runif(100),
    g = factor(rep(c("a", "b"), each = 50))
  )
  numbers <- data.table::data.table(y = table$y + 0, x = table$x + 0)
  f <- \(m, d) sum(dnorm(d$y, m, log = TRUE))
  made <- list(
    gibbs_compare(y ~ g, table), gibbs_normal(table$y),
    gibbs_hierarchical(y ~ cut(x, 3), table), gibbs_mvnormal(numbers),
    gibbs_mixture(table$y, 2), em_mixture(table$y, 2),
    gibbs_hierarchical(sample_stats(mean = table$y, se = table$x)),
    metropolis(f, d = table, 0), metropolis(f, d = table, 0, engine = "r"),
    gibbs(list(m = \() rnorm(1, table$y[1]))),
    transform(gibbs_normal(midge), z = theta - table$y[1]),
    compile_density(f, d = table, init = 0)
  )
  before <- lapply(made, serialize, NULL)
  for (edited in list(table, numbers)) {
    data.table::setorderv(edited, "x")
    data.table::set(edited, 1L, "y", 99)
    data.table::setnames(edited, "y", "z")
  }
  data.table::setattr(table$g, "levels", c("c", "d"))
  expect_identical(lapply(made, serialize, NULL), before)
})

test_that("a compiled density keeps the values that it was made with", {
  k <- 1
  fast <- compile_density(function(p) k * sort(c(p, NA))[1], init = 1)
  k <- 100
  expect_identical(fast(2), 2)
})
