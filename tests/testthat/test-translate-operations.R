# Every elementwise function against R, on a grid of edge values: as single
# steps, as vectors, inside a sum, and with each argument known.

edges <- c(
  NA, NaN, -Inf, Inf, 0, 1, -1, 2, 3, 0.5, -2.5, 0.03, 0.999, 7.3, 40, -40, 1e-5,
  2e6
)
extremes <- c(5e-324, 1e-305, 1e-160, 750, -750, 1e17, 1e160, 1e305, 1.7e308)

# The points where the two disagree, as text. Where only R's intermediates
# overflow or underflow, a finite value is allowed.
disagreements <- function(ours, theirs, points) {
  same <- (is.na(ours) & is.na(theirs)) | ours == theirs |
    (is.finite(theirs) & abs(ours - theirs) <= 1e-9 * pmax(1, abs(theirs))) |
    (theirs == -Inf & ours < -700 & is.finite(ours)) |
    (is.finite(theirs) & abs(theirs) > 1e307 & ours == theirs * Inf)
  wrong <- utils::head(which(!same %in% TRUE), 4)
  where <- apply(points[wrong, , drop = FALSE], 1, toString)
  sprintf("at %s: %.12g, not %.12g", where, ours[wrong], theirs[wrong])
}

run_on <- function(f, points, copies) {
  x <- t(points[, rep(seq_len(ncol(points)), each = copies), drop = FALSE])
  program <- translate_density(f, list(), numeric(nrow(x)))
  expect_silent(result <- .Call(C_evaluate_program, program, x, TRUE))
  result
}

as_density_of <- function(call, copies, wrap) {
  names <- all.vars(call)
  parts <- lapply(seq_along(names), function(i) {
    bquote(x[.((i - 1) * copies + seq_len(copies))])
  })
  call <- do.call(substitute, list(call, stats::setNames(parts, names)))
  as.function(c(alist(x = ), wrap(call)), globalenv())
}

expect_matches_r <- function(call, values = edges) {
  names <- all.vars(call)
  points <- as.matrix(expand.grid(rep(list(values), length(names))))
  colnames(points) <- names
  theirs <- suppressWarnings(eval(call, as.data.frame(points)))
  forms <- list(
    list(1, identity), list(7, function(call) bquote(.(call)[6])),
    list(8, function(call) bquote(sum(.(call)) / 8))
  )
  for (form in forms) {
    result <- run_on(as_density_of(call, form[[1]], form[[2]]), points, form[[1]])
    wrong <- disagreements(ifelse(result$ok, result$value, theirs), theirs, points)
    expect(length(wrong) == 0, paste(deparse1(call), wrong, collapse = "\n"))
  }
}

expect_matches_with_data <- function(call, data = c(0, 1, 3, 0.4, -1, Inf, NA)) {
  for (name in all.vars(call)) {
    for (value in data) {
      fixed <- do.call(substitute, list(call, stats::setNames(list(value), name)))
      points <- as.matrix(expand.grid(rep(list(edges), length(all.vars(fixed)))))
      colnames(points) <- all.vars(fixed)
      theirs <- suppressWarnings(eval(fixed, as.data.frame(points)))
      result <- run_on(as_density_of(fixed, 1, identity), points, 1)
      wrong <- disagreements(ifelse(result$ok, result$value, theirs), theirs, points)
      expect(length(wrong) == 0, paste(deparse1(fixed), wrong, collapse = "\n"))
    }
  }
}

expect_right_slopes <- function(call) {
  inside <- c(0.3, 0.6, 0.8, 2, 3, 5.5, -0.7)
  points <- as.matrix(expand.grid(rep(list(inside), length(all.vars(call)))))
  colnames(points) <- all.vars(call)
  in_r <- function(points) suppressWarnings(eval(call, as.data.frame(points)))
  for (copies in c(1, 8)) {
    f <- as_density_of(call, copies, function(call) bquote(sum(.(call))))
    gradient <- run_on(f, points, copies)$gradient
    for (i in seq_len(ncol(points))) {
      step <- 1e-5 * (col(points) == i)
      up <- (in_r(points + step) - in_r(points)) / 1e-5
      down <- (in_r(points) - in_r(points - step)) / 1e-5
      smooth <- which(abs(up - down) < 1e-3 * pmax(1, abs(up)) & in_r(points) != 0)
      ours <- gradient[i * copies, smooth]
      expect_equal(ours, (up + down)[smooth] / 2, tolerance = 1e-6, label = deparse1(call))
    }
  }
}

unary <- c(
  "-", "!", "sqrt", "abs", "exp", "log", "log1p", "expm1", "log2", "log10",
  "lgamma", "gamma", "digamma", "trigamma", "factorial", "lfactorial", "floor",
  "ceiling", "trunc", "round", "signif", "sign", "sin", "cos", "tan", "sinpi",
  "cospi", "tanpi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh",
  "acosh", "atanh", "is.na", "is.nan", "is.finite", "is.infinite", "as.logical",
  "as.integer", "plogis", "pnorm", "qnorm", "qlogis"
)
binary <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "&",
  "|", "xor", "pmax", "pmin", "atan2", "lbeta", "beta", "lchoose", "log"
)
arithmetic <- c(
  lapply(unary, function(name) call(name, quote(a))),
  lapply(binary, function(name) call(name, quote(a), quote(b))),
  alist(
    a^2, a^3, a^4, a^0.5, a^-2, a^-1, a^1.5, 2^a, round(a, 1), log(a, 2),
    choose(a, 3), pmax(a, b, na.rm = TRUE), ifelse(a, b, 2),
    besselI(a, 0), besselI(a, 1.5, TRUE), besselI(a, 5)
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
with_arguments <- function(calls, ...) {
  lapply(calls, function(call) as.call(c(as.list(call), list(...))))
}

for (simd in c("portable", "best")) {
  test_that(paste("arithmetic gives R's values on the", simd, "path"), {
    withr::local_envvar(ERGODIC_SIMD = simd)
    for (call in arithmetic) expect_matches_r(call)
    for (call in setdiff(arithmetic, alist(signif(a)))) expect_right_slopes(call)
  })
}

test_that("log densities give R's values and slopes", {
  for (call in with_arguments(densities, log = TRUE)) {
    expect_matches_r(call)
    expect_matches_with_data(call)
    expect_right_slopes(call)
  }
  for (call in densities) expect_matches_r(call, c(0, 1, 0.4, 3, -1))
})

test_that("distribution functions give R's values in each tail", {
  calls <- c(
    probabilities, with_arguments(probabilities, lower.tail = FALSE),
    with_arguments(probabilities, log.p = TRUE),
    with_arguments(probabilities, lower.tail = FALSE, log.p = TRUE)
  )
  for (call in calls) {
    expect_matches_r(call, c(NA, -Inf, Inf, -1:3, 0.03, 0.999, 7.3, 1e-5, 2e3))
    expect_right_slopes(call)
  }
})

test_that("no operation calls R, however extreme its arguments", {
  for (call in c(arithmetic, densities, probabilities)) {
    values <- c(extremes, -extremes[1:2], 0.5, 3, -1 + 1e-12, Inf)
    points <- as.matrix(expand.grid(rep(list(values), length(all.vars(call)))))
    run_on(as_density_of(call, 1, identity), points, 1)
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
    weighted <- function(z) sum(rev(f(z[1:n])) * z[2 * n + 1 - 1:n])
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
