# Random R functions and damaged programs, for the tests and for validation/.

# Templates of code. In each, S stands for a random number, V for a vector of
# six, M for a 3 x 2 matrix, B for a condition, K for an index from 1 to 6, and
# DO for statements.
random_grammar <- list(
  S = expression(
    S + S, S - S, S * S, S / (1 + abs(S)), -S, S^2, tanh(S), sin(S), log(S),
    sqrt(abs(S) + 0.5), exp(tanh(S)), plogis(S), V[K], V[[K]], M[2, 1], sum(V),
    sum(V), mean(V), max(V), min(V, S), prod(tanh(V)), var(V), sum(M),
    sum(V * V), drop(V %*% V), sum(V[V > S]), sum(V[y > 0]),
    length(which(V > S)),
    if (B) S else S, ifelse(B, S, S), helper(S, S), helper(b = S, S),
    early(S, S), dnorm(S, S, S, log = TRUE), sum(dnorm(y, V, S, log = TRUE)),
    sum(dpois(counts, V, log = TRUE)), sum((y - S - S * z)^2), sum(log(V)),
    sum(dbinom(y > 0, 1, plogis(V), log = TRUE)), V[1 + (B)], (B) * S,
    switch(1 + K %% 2, S, S), det(crossprod(M) + diag(2)),
    tryCatch(checked(S), error = function(e) S), with(list(a = S), a + S),
    sum((long - S)^2) / 40, sum(dnorm(long, S + S * sin(long), 2, log = TRUE)),
    sum(long * (S + S * long)) / 40, state$p, sum(grown),
    sum((long - S * V[bins] - long * V[rev(bins)] / 9)^2) / 40,
    mean(tanh(V[bins] * S)), Reduce(`+`, V),
    sum(V[parts[[K]]]), mean(V[parts[[K]]] * S), length(parts[[K]]),
    sum(split(V[bins], bins)[[K]]), sum(rep(S, length(parts[[K]]))),
    sum(sapply(rep(parts, 2), function(at) max(V[at] + y[at]))),
    sum(dnorm(wide, S + S * cos(wide), 2, log = TRUE)[wide > 0]) / 150,
    sum((wide - cbind(1, cos(wide)) %*% c(S, S))[wide < 1]^2) / 150,
    mean(softplus(S + wide * S)[wide > 0]), pt(S, 2 + abs(S), log.p = TRUE),
    pbeta(plogis(S), 1 + abs(S), 2, lower.tail = FALSE)
  ),
  V = expression(
    V + V, V - S, V * V, S * V, V / (2 + sin(V)), tanh(V), abs(V)^1.5, rev(V),
    cumsum(V), c(M), pmax(V, S), ifelse(V > S, V, V), ifelse(y > 0, V, S),
    ifelse(V > S, log(V), V - log(V)), (y > 0) * log(V),
    V[c(1, 1, 2, 6, 4, 4)], c(S, V[-1]), rep(c(S, S), 3), c(diff(V), S),
    sapply(1:6, function(j) V[j] * S), sapply(V, helper, S), sort(V),
    vapply(y, function(u) if (u > S) u else S, 0), mapply(early, V, V),
    rep(rowSums(M), 2), rep(apply(M, 2, max), 3), replace(V, K, S),
    rep(solve(crossprod(M) + diag(2), c(S, S)), 3), if (B) V else V,
    rowsum(V, counts)[counts + 1], dlogis(V, S), c(M %*% c(S, S), V[1:3])
  ),
  M = expression(
    matrix(V, 3), t(matrix(V, 2)), M * S, M + M, cbind(V[1:3], S),
    outer(V[1:3], c(S, S)), M %*% crossprod(tanh(M)), sweep(M, 2, c(S, S))
  ),
  B = expression(
    S > S, S <= S, S > 0, B && B, B || B, !(B), (B) & (B), any(V > S),
    all(V < 2), is.finite(S), is.na(S), y[K] > 0, K > 2, K %% 2 == 0
  ),
  DO = expression(
    a <- S, b <- S, a <- a + S, b <- b - S, b <- 0.5 * b + S, v <- V, w <- V,
    v[K] <- S, v[K] <- S, w[K] <- w[K] + S, w[[K]] <- S, m[1 + K %% 3, ] <- S,
    m <- M, v[v > S] <- S, w[c(1, 3)] <- c(S, S), state$p <- S, k <- K,
    grown <- c(grown, S), grown[K] <- S, flag <- B,
    if (B) DO, if (B) DO else DO, if (B) DO else DO, if (B) return(S),
    if (B && B) return(-Inf), if (B && B) stop("reached"), stopifnot(B || B),
    for (i in 1:6) LOOP, for (i in 2:6) LOOP, for (j in 6:1) LOOP,
    for (j in 1:2) LOOP, for (u in V) a <- a + u * S,
    for (i in c(1:6, 6:1)) LOOP, for (j in parts[[K]]) LOOP,
    w[parts[[K]]] <- S, piece <- V[parts[[K]]],
    try(b <- checked(S), silent = TRUE)
  )
)

random_leaves <- list(
  S = expression(x[1], x[2], x[["c"]], x["d"], a, a, b, b, y[K], 0.5, 2, -1),
  V = expression(v, v, w, y, x[c(1:4, 1:2)]), M = expression(m),
  B = expression(a > b, x[1] > 0, K > 3, flag),
  K = expression(i, i, i, j, j, k, 3, max(i - 1, 1), 7 - i),
  DO = expression(a <- a + S, v[K] <- S, b <- S)
)

random_code <- function(kind, depth, in_loop = FALSE) {
  if (kind %in% c("DO", "LOOP")) {
    in_loop <- in_loop || kind == "LOOP"
    return(random_statements(sample(3, 1), depth, in_loop))
  }
  leaf <- kind == "K" || depth <= 0 || stats::runif(1) < 0.3
  choices <- (if (leaf) random_leaves else random_grammar)[[kind]]
  fill_template(sample(choices, 1)[[1]], depth - 1, in_loop)
}

random_statements <- function(count, depth, in_loop) {
  jumps <- if (in_loop) expression(if (B) next, if (B) next, if (B) break)
  choices <- if (depth > 0) c(random_grammar$DO, jumps) else random_leaves$DO
  statements <- lapply(sample(choices, count, TRUE), function(statement) {
    fill_template(statement, depth - 1, in_loop)
  })
  as.call(c(quote(`{`), statements))
}

fill_template <- function(code, depth, in_loop) {
  if (is.call(code)) {
    as.call(lapply(as.list(code), fill_template, depth, in_loop))
  } else if (rlang::is_symbol(code, c(names(random_leaves), "LOOP"))) {
    random_code(deparse(code), depth, in_loop)
  } else {
    code
  }
}

random_scope <- list2env(list(
  y = c(0.3, -1.2, 2, 0.8, -0.1, 1.4), z = c(1, 2, 4, 3, 0, -2) / 3,
  counts = c(0, 2, 1, 1, 0, 2), long = sin(1:40) * 3, bins = 1:40 %% 6 + 1,
  wide = sin(1:300) * 3, parts = list(1:2, c(6, 2, 3), 4:5, 1:3, c(5, 1), 6:4),
  softplus = function(x) ifelse(x > 0, x + log1p(exp(-x)), log1p(exp(x))),
  helper = function(a, b, scale = a / 2) scale * tanh(b),
  early = function(a, b) if (a > 0) b else -a,
  checked = function(a) if (a < 0) stop("negative") else sqrt(a + 1)
))

random_frame <- quote({
  a <- FIRST
  b <- x[[3]]
  v <- SIX
  w <- z
  m <- matrix(y, 3) + x[[2]]
  state <- list(p = 1)
  grown <- NULL
  piece <- 0
  flag <- TRUE
  i <- j <- k <- 2L
  DO
  a + 2 * b + sum(v * 1:6) + sum(w * y) + sum(m * z) + state$p + sum(grown) +
    sum(piece) + flag + i + 3 * j + 5 * k
})

# A function of four named parameters.
random_function <- function() {
  f <- function(x) NULL
  body(f) <- do.call(substitute, list(random_frame, list(
    FIRST = sample(expression(0, x[[1]], x[2]), 1)[[1]],
    SIX = sample(expression(numeric(6), y * x[[4]], rep(x[[1]], 6)), 1)[[1]],
    DO = random_statements(sample(4, 1), sample(2:3, 1), FALSE)
  )))
  environment(f) <- random_scope
  f
}

# The program with a few numbers changed, or an element cut short or replaced.
damage_program <- function(program) {
  for (hit in seq_len(sample(3, 1))) {
    at <- sample(length(program), 1, prob = c(1, 8, 3, 1, 0.3))
    part <- program[[at]]
    if (length(part) == 0 || !is.numeric(part) || stats::runif(1) < 0.03) {
      others <- list(NULL, "a", 1.5, list(), utils::head(part, -3))
      program[at] <- sample(others, 1)
      next
    }
    i <- sample(length(part), 1)
    most <- .Machine$integer.max
    values <- c(
      -2:3, NA, most, -most, 46341, part[i] + c(-1, 1, 4, -4, 100),
      part[sample(length(part), 4, TRUE)], sample(70, 4)
    )
    program[[at]][i] <- suppressWarnings(as.integer(sample(values, 1)))
  }
  program
}

# TRUE if the program ran, and FALSE if it was turned away.
runs_damaged <- function(program, x) {
  tryCatch(
    {
      ergodic:::evaluate_program(program, x, gradient = TRUE)
      TRUE
    },
    error = function(error) {
      if (!grepl("translated density", conditionMessage(error))) stop(error)
      FALSE
    }
  )
}

# A regression long enough for its instructions to run block by block.
long_case <- function(n = 33001) {
  design <- cbind(1, sin(seq_len(n)), cos(seq_len(n) / 7))
  group <- seq_len(n) %% 2 + 1
  y <- as.numeric(seq_len(n) %% 3 == 0)
  f <- function(x) {
    eta <- drop(design %*% x[1:3]) + x[group + 3]
    spread <- sum((eta - mean(eta))^2) + sum(diff(eta)^2)
    (sum(dbinom(y, 1, plogis(eta), log = TRUE)) - spread + max(eta)) / n
  }
  list(log_density = f, init = c(0.2, -0.5, 0.3, 0.1, -0.4))
}
