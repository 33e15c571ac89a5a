# Every elementwise function against R, on a grid of edge values: as single
# steps, as vectors, inside a sum, and with each argument known.

edges <- c(
  NA, NaN, -Inf, Inf, 0, 1, -1, 2, 3, 0.5, -2.5, 0.03, 0.999, 7.3, 40, -40,
  1e-5, 2e6
)

# A form is how many copies of its arguments a call gets, and the code around.
forms <- list(
  step = list(1, quote(value)), vector = list(7, quote(value[6])),
  sum = list(8, quote(sum(value) / 8))
)

grid_for <- function(call, values) {
  names <- all.vars(call)
  as.matrix(expand.grid(rlang::rep_named(names, list(values))))
}

fill <- function(call, values) do.call(substitute, list(call, values))
in_r <- function(call, points) suppressWarnings(eval(call, data.frame(points)))

run_on <- function(call, points, form) {
  copies <- form[[1]]
  parts <- lapply(seq_len(ncol(points)), function(i) {
    bquote(x[.((i - 1) * copies + seq_len(copies))])
  })
  f <- function(x) NULL
  call <- fill(call, stats::setNames(parts, colnames(points)))
  body(f) <- fill(form[[2]], list(value = call))
  x <- t(points[, rep(seq_len(ncol(points)), each = copies), drop = FALSE])
  program <- translate_density(f, list(), numeric(nrow(x)))
  withCallingHandlers(
    .Call(C_evaluate_program, program, x, TRUE),
    warning = function(w) testthat::fail(paste(deparse1(call), "called R"))
  )
}

# Where only R's intermediates underflow, a finite value is allowed.
expect_matches_r <- function(call, values = edges, kinds = names(forms)) {
  points <- grid_for(call, values)
  theirs <- in_r(call, points)
  for (form in forms[kinds]) {
    result <- run_on(call, points, form)
    ours <- ifelse(result$ok, result$value, theirs)
    same <- (is.na(ours) & is.na(theirs)) | ours == theirs |
      abs(ours - theirs) / pmax(1, abs(theirs)) <= 1e-9 |
      (theirs == -Inf & ours < -700) |
      (abs(theirs) > 1e307 & ours == theirs * Inf)
    at <- which(!same %in% TRUE)[1]
    testthat::expect(is.na(at), sprintf(
      "%s at %s is %.12g, not %.12g",
      deparse1(call), toString(points[at, ]), ours[at], theirs[at]
    ))
  }
}

expect_matches_with_data <- function(call) {
  for (name in all.vars(call)) {
    for (value in c(0, 1, 0.4, Inf)) {
      fixed <- fill(call, stats::setNames(list(value), name))
      expect_matches_r(fixed, kinds = "step")
    }
  }
}

expect_right_slopes <- function(call, kinds = c("step", "sum")) {
  points <- grid_for(call, c(0.3, 0.6, 0.8, 2, 3, 5.5, -0.7))
  centre <- in_r(call, points)
  for (form in forms[kinds]) {
    gradient <- run_on(call, points, form)$gradient * form[[1]]
    for (i in seq_len(ncol(points))) {
      step <- 1e-5 * (col(points) == i)
      up <- (in_r(call, points + step) - centre) / 1e-5
      down <- (centre - in_r(call, points - step)) / 1e-5
      smooth <- which(abs(up - down) < 1e-3 * pmax(1, abs(up)) & centre != 0)
      error <- (gradient[i * form[[1]], ] - (up + down) / 2) / pmax(1, abs(up))
      testthat::expect(
        isTRUE(all(abs(error[smooth]) < 1e-6)),
        paste("The slope of", deparse1(call), "in argument", i, "is wrong.")
      )
    }
  }
}

calls_of <- function(names, ...) {
  lapply(names, function(name) as.call(list(as.name(name), ...)))
}
with_arguments <- function(calls, ...) {
  lapply(calls, function(call) as.call(c(as.list(call), list(...))))
}

vectorised <- c(
  calls_of(c(
    "-", "!", "sqrt", "abs", "exp", "log", "log1p", "lgamma", "plogis", "is.na",
    "is.finite", "expm1", "sin", "cos", "tanh", "pnorm"
  ), quote(a)),
  calls_of(c(
    "+", "-", "*", "/", "^", "<", "<=", ">", ">=", "==", "!=", "&", "|", "pmax",
    "pmin"
  ), quote(a), quote(b)),
  alist(ifelse(a, b, 2))
)
arithmetic <- c(
  vectorised,
  calls_of(c(
    "log2", "log10", "gamma", "digamma", "trigamma", "factorial", "lfactorial",
    "floor", "ceiling", "trunc", "round", "sign", "tan", "sinpi", "cospi",
    "tanpi", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh", "atanh",
    "is.nan", "is.infinite", "as.logical", "as.integer", "qnorm", "qlogis"
  ), quote(a)),
  calls_of(
    c("%%", "%/%", "xor", "atan2", "lbeta", "beta", "lchoose", "log"),
    quote(a), quote(b)
  ),
  alist(
    a^0, a^2, a^3, a^4, a^0.5, a^-2, a^-1, a^1.5, 2^a, round(a, 1), log(a, 2),
    signif(a, 2), choose(a, 3), pmax(a, b, na.rm = TRUE), besselI(a, 0),
    besselI(a, 1.5, TRUE), besselI(a, 5)
  )
)
densities <- alist(
  dnorm(a, b, c), dlnorm(a, b, c), dcauchy(a, b, c), dlogis(a, b, c),
  dunif(a, b, c), dgamma(a, b, c), dgamma(a, b, scale = c), dbeta(a, b, c),
  dweibull(a, b, c), df(a, b, c), dbinom(a, b, c), dnbinom(a, b, c),
  dnbinom(a, b, mu = c), dexp(a, b), dchisq(a, b), dt(a, b), dpois(a, b),
  dgeom(a, b)
)
probabilities <- alist(
  pnorm(a, b, c), plnorm(a, b, c), pcauchy(a, b, c), plogis(a, b, c),
  punif(a, b, c), pgamma(a, b, c), pgamma(a, b, scale = c), pbeta(a, b, c),
  pweibull(a, b, c), pbinom(a, b, c), pnbinom(a, b, c), pnbinom(a, b, mu = c),
  pexp(a, b), pchisq(a, b), pt(a, b), ppois(a, b), pgeom(a, b), qnorm(a, b, c),
  qlnorm(a, b, c)
)

test_that("arithmetic gives R's values and slopes", {
  for (call in arithmetic) {
    expect_matches_r(call)
    expect_right_slopes(call)
  }
})

test_that("so does the portable build of the vector operations", {
  withr::local_envvar(ERGODIC_SIMD = "portable")
  for (call in vectorised) {
    expect_matches_r(call)
    expect_right_slopes(call)
  }
})

test_that("densities give R's values and slopes", {
  for (call in with_arguments(densities, log = TRUE)) {
    expect_matches_r(call)
    expect_matches_with_data(call)
    expect_right_slopes(call)
  }
  for (call in densities) expect_matches_r(call, c(-1:3, 0.4), "step")
})

test_that("distribution functions give R's values in each tail", {
  calls <- c(
    probabilities, with_arguments(probabilities, lower.tail = FALSE),
    with_arguments(probabilities, log.p = TRUE),
    with_arguments(probabilities, lower.tail = FALSE, log.p = TRUE)
  )
  values <- c(NA, -Inf, Inf, -1:3, 0.03, 0.999, 7.3, 1e-5, 2e3)
  for (call in calls) {
    expect_matches_r(call, values, "vector")
    expect_right_slopes(call, "step")
  }
})

test_that("quantile functions give R's values", {
  calls <- alist(qexp(a, b), qweibull(a, b, c), qunif(a, b, c), qlogis(a, b, c))
  for (call in calls) {
    expect_matches_r(call, c(NA, -1:2, 0.03, 0.999))
    expect_right_slopes(call)
  }
})

test_that("no operation calls R, however extreme its arguments", {
  values <- c(
    5e-324, 1e-305, 1e-160, 750, 1e17, 1e160, 1e305, 1.7e308, Inf, 0.5, 3,
    -1e-305, -1 + 1e-12, -750
  )
  for (call in c(arithmetic, densities, probabilities)) {
    points <- grid_for(call, values)
    expect_length(run_on(call, points, forms$step)$value, nrow(points))
  }
})

test_that("the machine's own special functions keep twelve digits", {
  withr::local_seed(1)
  wide <- c(rnorm(2000) * c(1e-8, 0.05, 1, 10), 0:20 * pi / 2, 99999)
  shapes <- exp(runif(2000, -5, 6))
  tails <- cbind(a = shapes * exp(rnorm(2000, sd = c(0.1, 2))), b = shapes)
  expect_digits <- function(call, points) {
    theirs <- in_r(call, points)
    error <- abs(run_on(call, points, forms$vector)$value - theirs) /
      pmax(abs(theirs), 1e-290)
    expect_lt(max(error[is.finite(theirs)]), 5e-12, label = deparse1(call))
  }
  calls <- alist(
    expm1(a), tanh(a), sin(a), cos(a), pnorm(a), pnorm(a, log.p = TRUE)
  )
  for (simd in c("portable", "best")) {
    withr::local_envvar(ERGODIC_SIMD = simd)
    for (call in calls) expect_digits(call, cbind(a = wide))
    expect_digits(quote(lgamma(a) + 1), cbind(a = abs(wide)))
  }
  expect_digits(quote(pgamma(a, b)), tails)
  expect_digits(quote(pgamma(a, b, lower.tail = FALSE)), tails)
})

test_that("beta and t tails keep nine digits, at any shape", {
  withr::local_seed(1)
  shape <- function() exp(runif(2000, -3, 9))
  points <- cbind(a = 0, b = shape(), c = shape())
  points[, "a"] <- rbeta(2000, points[, "b"], points[, "c"])^c(1, 1.1)
  scores <- cbind(a = rnorm(2000) * c(1e-3, 1, 3, 20), b = shape())
  expect_digits <- function(call, points) {
    theirs <- in_r(call, points)
    error <- abs(run_on(call, points, forms$vector)$value / theirs - 1)
    expect_lt(max(error[theirs > 1e-200]), 1e-9, label = deparse1(call))
  }
  for (simd in c("portable", "best")) {
    withr::local_envvar(ERGODIC_SIMD = simd)
    expect_digits(quote(pbeta(a, b, c)), points)
    expect_digits(quote(pbeta(a, b, c, lower.tail = FALSE)), points)
    expect_digits(quote(pt(a, b)), scores)
    expect_right_slopes(quote(pbeta(a, b, c)), "sum")
    expect_right_slopes(quote(pt(a, b)), "sum")
  }
})

test_that("exp and log are within 2 ulp, and right at the extremes", {
  withr::local_seed(1)
  ulps <- function(ours, theirs) {
    ulp <- pmax(2^(floor(log2(abs(theirs))) - 52), 5e-324)
    ifelse(ours == theirs, 0, abs(ours - theirs) / ulp)
  }
  # The gradient in the weights is the vector of values.
  values_of <- function(f, x) {
    n <- length(x)
    weighted <- function(z) sum(f(z[1:n]) * z[n + 1:n])
    program <- translate_density(weighted, list(), c(x, x))
    attr(evaluate_program(program, c(x, rep(0, n)), TRUE), "gradient")[-(1:n)]
  }
  for (simd in c("portable", "best")) {
    withr::local_envvar(ERGODIC_SIMD = simd)
    x <- c(runif(2e4, -750, 709.78), rnorm(2e4), -745.1, -Inf, 0, 1e-300)
    expect_lte(max(ulps(values_of(exp, x), exp(x))), 2)
    x <- c(exp(runif(2e4, -744, 709)), runif(2e4, 0.5, 2), 1, 5e-324, 1.7e308)
    expect_lte(max(ulps(values_of(log, x), log(x))), 2)
    expect_matches_r(quote(exp(a)), c(709.78, 709.79, 1e305, -1e305))
  }
})
