# Indexing, lists, summaries and matrices, each against R.

y <- c(0.3, -1.2, 2, 0.8, -0.1, 1.4)
group <- factor(c("b", "a", "b", "c", "a", "b"))
design <- cbind(one = 1, y = y, square = y^2)
frame <- data.frame(y = y, group = group)

test_that("every kind of index and indexed assignment is R's", {
  expect_all_translate(
    x[-1], x[c(TRUE, FALSE)], x[c(3, 3, 1)], x[0], x[], x[[2]], x[group],
    is.na(x[5]), is.na(x[NA]), head(x, -1), tail(x, 2), rev(x),
    c(a = x[1], b = x[2])[c("b", "a")], c(p = x)["p2"],
    outer(x, y)[2, ], outer(x, y)[, -1], outer(x, y)[cbind(1:3, 4:6)],
    array(x, c(2, 3, 2))[2, , 2:1], aperm(array(x * 1:12, c(2, 3, 2))),
    replace(y, 2:4, x), append(y, x, 2), `[<-`(x, 5:4, 1), `length<-`(x, 2),
    `[<-`(design, 2, TRUE, x), `diag<-`(diag(3), x), rep(x, 1:3),
    rep(x, each = 2, length.out = 5), cbind(x, y = 1)[, "x"], rbind(x, 2, x),
    matrix(x, 2, 3, byrow = TRUE), diag(x), diag(x[1], 2), toeplitz(x),
    outer(x, x)[upper.tri(diag(3))], unlist(split(x * y, group)),
    structure(x, names = c("a", "b", "c"))["b"], embed(c(x, y), 2),
    kronecker(diag(2), t(x)), x %o% y, sweep(design, 2, x, "/"),
    stats::filter(y, x)[2:5], stats::filter(y * x, x[1:2], sides = 1)[-1],
    stats::filter(ts(y), x / 3, "rec", init = x), diff(ts(y) * x), dist(x * y),
    as.matrix(dist(design * x)), ave(x * y, group), prop.table(exp(x)),
    seq(x[1], x[2], length.out = 5)
  )
})

test_that("indices may depend on the parameters", {
  expect_all_translate(
    sum(y[y > x[1]]), mean(x[x > -1]), length(which(y < x[2])),
    sum(y[which(y > x[1])] * x[2]), max(-9, y[y < x[1]]),
    sum(is.na(y[y > log(x[2])])), `[<-`(x, x < 0, 5), y[1 + (x > 0)],
    x[which.max(x * 1:3)], findInterval(y, sort(x)), sort(x, decreasing = TRUE),
    x %in% c(0, 0.7), sum(na.omit(log(x + 0.1))), isSymmetric(x %o% y[1:3]),
    sum(y[1:(2 + (x[1] > 0))]), median(c(x, y)), is.unsorted(x),
    local({
      x[x > 0] <- log(x[x > 0])
      x
    })
  )
})

test_that("lists and data frames hold parameters", {
  expect_all_translate(
    list(alpha = x[1], beta = list(x))$al, list(1, list(x))[[2]][[1]],
    unlist(rev(list(x, 2, list(x[1])))), do.call(rbind, list(x, 1)),
    with(frame, y * x[group]), with(list(y = x), y + 1), lengths(list(x, 1)),
    data.frame(a = x, b = 1)[2:3, "a"], as.matrix(data.frame(a = x, b = 2)),
    nrow(data.frame(a = x)),
    unlist(modifyList(list(a = 1, b = 2), list(b = x))),
    cbind(frame, fit = y * x)$fit, `[<-`(frame, , "y", y * x)$y,
    subset(frame, group == "b")$y * x, model.matrix(~group, frame) %*% x,
    local({
      frame$fit <- x[frame$group]
      parts <- NULL
      parts$first <- frame[["fit"]]
      parts[c("u", "v")] <- x[1:2]
      parts$first + parts$v
    })
  )
})

test_that("summaries are R's, with missing values too", {
  gap <- c(1, NA, 2)
  expect_all_translate(
    sum(x, y, 1), prod(x + 1, 2), max(x, 1), min(x), range(x, y), any(x > 1),
    all(x > -1), mean(x), var(x), sd(x * y), cov(x, y[1:3]), var(design * x),
    cor(x + 1:3, y[1:3]), weighted.mean(x, 1:3), cumsum(x), cumprod(x * y),
    cummax(x * y), cummin(x * y), diff(x * y, 2), diff(design * x),
    sum(x * gap), sum(x * gap, na.rm = TRUE), mean(x * gap, na.rm = TRUE),
    max(x * gap), max(x * gap, na.rm = TRUE), any(x * gap > 1), anyNA(x * gap),
    sum(x[0]), rowSums(design * x), colSums(design * x)["y"],
    rowSums(array(x * 1:12, c(2, 3, 2)), dims = 2), colSums(x %o% design),
    rowMeans(design * x), colMeans(design * x * gap, na.rm = TRUE),
    rowsum(design * x, group), rowsum(y * x, group, reorder = FALSE),
    tapply(y * x, group, sum)["b"], tapply(y * x, group, mean),
    tapply(y * x, group, max), norm(x + 1, "2"), norm(design + x, "F"),
    scale(design[, -1] + x, scale = FALSE), isTRUE(x[1] > 0)
  )
})

test_that("functionals name and simplify as R's do", {
  twice <- Vectorize(function(a, b) if (a > b) a else 2 * b)
  expect_all_translate(
    sapply(y, function(u) u * x), sapply(c(p = 1, q = 2), `*`, x[1])["q"],
    sapply(1:7, function(i) c(lo = i, hi = x[1]))["hi", ],
    unlist(lapply(1:6, function(i) x[1:(1 + i %% 3)])),
    vapply(1:6, function(i) y[i] > x[1], NA), mapply(dnorm, y, x),
    unlist(Map(function(a, b) a * b, x, 1:3)), apply(design * x, 1, max),
    apply(design, 1, function(row) row["y"] * x), apply(design * x, 1:2, exp),
    Reduce(function(a, b) a * x[1] + b, y, accumulate = TRUE),
    do.call("dnorm", list(y, sd = 2, x)), get("exp")(x), twice(y, x),
    outer(x, y, function(a, b) exp(-(a - b)^2))
  )
})

test_that("linear algebra is R's", {
  positive <- function(x) crossprod(design * x) + diag(3)
  general <- function(x) outer(x, y[1:3]) + diag(3) + upper.tri(diag(3))
  expect_all_translate(
    design %*% x, x %*% t(design), x %*% x, x %*% t(x),
    rep(x[1], 40) %*% rep(x[2], 40), crossprod(design, y * x),
    crossprod(design * x), tcrossprod(design * x, design), general(x) %*% x,
    t(design[rep(1:6, 9), ]) %*% (rep(y, 9) * x), solve(general(x)),
    solve(general(x), x), solve(positive(1), x), chol(positive(x)),
    chol(positive(x) + lower.tri(diag(3))), chol2inv(chol(positive(x))),
    backsolve(general(x), design[1:3, ] * x), forwardsolve(general(x), x),
    backsolve(general(x), x, transpose = TRUE), det(general(x) - 2),
    unlist(determinant(general(x) - 2)), cov2cor(positive(x)),
    eigen(positive(x) + diag(1:3))$values, mahalanobis(design, x, positive(x)),
    sapply(1:6, function(i) design[i, ] %*% solve(positive(x), design[i, ]))
  )
})

test_that("multivariate densities are mvtnorm's", {
  skip_if_not_installed("mvtnorm")
  sigma <- function(x) matrix(c(2, x[1], x[1], 1), 2)
  points <- list(c(0.7, -0.4, 1.9), c(3, 1, 1))
  expect_all_translate(
    points = points,
    mvtnorm::dmvnorm(design[, 2:3], x[2:3], sigma(x), log = TRUE),
    mvtnorm::dmvnorm(x), mvtnorm::dmvt(design[, 2:3], x[2:3], sigma(x), df = 4),
    sapply(1:6, function(i) mvtnorm::dmvnorm(design[i, 2:3], sigma = sigma(x))),
    dmultinom(c(2, 0, 5), prob = exp(x), log = TRUE)
  )
})

test_that("a singular matrix gives NaN, or goes to its handler", {
  f <- function(x) sum(solve(matrix(c(1, x, x, 1), 2)))
  expect_translates(f, 0.5, 1, NaN)
  expect_translates(function(x) sum(chol(matrix(c(1, x, x, 1), 2))), 0.5, 2)
  expect_translates(function(x) tryCatch(f(x), error = function(e) -7), 0.5, 1)
  expect_translates(function(x) {
    root <- try(chol(matrix(c(1, x, x, 1), 2)), silent = TRUE)
    if (inherits(root, "try-error") || x < -0.5) -Inf else sum(root)
  }, 0.5, 2, -0.7)
})

test_that("operands of unusual form get R's value, or else are left to R", {
  cube <- function(x) array(c(x, x, 1, 2), c(2, 2, 2))
  expect_all_translate(
    var(x[0]), diff(cube(x)), choose(NA, x - 3), as.numeric(as.list(x))
  )
  for (code in alist(
    x %*% NULL, solve(diag(x), NULL), as.numeric(list(x, 1)), cov2cor(x),
    cov(x, factor(1:3)), kronecker(cube(x), diag(2)), findInterval(x, x[5]),
    unlist(c(factor(1:2), as.list(x))), unlist(data.frame(u = x)["typo"])
  )) {
    f <- function(x) NULL
    body(f) <- call("sum", code)
    expect_null(tryCatch(
      evaluate_program(translate_density(f, list(), 1:3), 1:3),
      ergodic_refusal = function(refusal) NULL
    ))
  }
})
