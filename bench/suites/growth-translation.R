# How translation grows: the time of compile_density() for each unit of a job,
# against the same on a job a tenth of the size. Then the time for each row of
# an evaluation, at sizes that are both beyond the processor's cache, and
# densities that are made of distribution functions against R itself.
measure <- source("bench/measure.R")$value
set.seed(1)

# Each job takes a size, and gives the arguments of compile_density().
jobs <- list(
  "100,000 rows" = list(1e5, function(n) {
    x <- rnorm(n)
    y <- rpois(n, exp(x / 2))
    list(function(b) sum(dpois(y, exp(b[1] + b[2] * x), log = TRUE)), c(0, 0))
  }),
  "10,000 parameters" = list(1e4, function(n) {
    group <- rep(seq_len(n), 5)
    y <- rnorm(5 * n)
    list(function(m) sum(dnorm(y, m[group], log = TRUE), -m^2), numeric(n))
  }),
  "50,000 steps of a recurrence" = list(5e4, function(n) {
    y <- rnorm(n)
    list(function(p) {
      level <- total <- 0
      for (value in y) {
        total <- total + dnorm(value, level, log = TRUE)
        level <- level + p * (value - level)
      }
      total
    }, 0.5)
  }),
  "1,000 ragged groups" = list(1000, function(n) {
    groups <- lapply(sample(2:30, n, TRUE), rnorm)
    list(function(m) sum(sapply(groups, \(y) -log1p(sum((y - m)^2)))), 0)
  }),
  "100 unrolled iterations" = list(100, function(n) {
    list(function(p) {
      sum(Reduce(\(a, i) tanh(a * p + i), seq_len(n), 0, accumulate = TRUE))
    }, 0.5)
  })
)

compile <- function(job) compile_density(job[[1]], init = job[[2]])

translation <- Map(function(job, name) {
  measure$growth(paste("translate", name), job[[1]], function(size) {
    made <- job[[2]](size)
    measure$seconds(function() compile(made), times = 3)
  })
}, jobs, names(jobs))

evaluation <- measure$growth("evaluate 500,000 x 10", 5e5, function(n) {
  design <- matrix(runif(10 * n), n)
  f <- function(b) -sum(log1p(exp(design %*% b)))
  fast <- compile_density(f, init = numeric(10))
  measure$seconds(function() fast(rep(0.1, 10)), times = 10)
})

scores <- rnorm(1e4)
counts <- rbinom(1e4, 40, 0.4)
tails <- list(
  pt = function(p) sum(pt(p[1] + scores, p[2], log.p = TRUE)),
  pbeta = function(p) sum(pbeta(plogis(scores), p[2], p[3], log.p = TRUE)),
  pbinom = function(p) sum(pbinom(counts, 40, plogis(p[1] + scores / 3)))
)
against_r <- Map(function(f, name) {
  start <- c(0.1, 3.3, 5.2)
  seconds <- function(f) measure$seconds(function() f(start), times = 20)
  ratio <- seconds(f) / seconds(compile_density(f, init = start))
  measure$result(paste(name, "of 10,000 values"), "R", ratio, 3)
}, tails, names(tails))

do.call(rbind, unname(c(translation, list(evaluation), against_r)))
