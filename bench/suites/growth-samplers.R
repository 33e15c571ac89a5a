# How the samplers of users' functions grow: the time for each unit of a job,
# against the same on a job a tenth of the size. A unit of nuts() is one
# parameter in one leapfrog step, of which a path takes more in more dimensions,
# so its times are for one step of each iteration.
# The runs are short, so their warnings about convergence are dropped.
measure <- source("bench/measure.R")$value
set.seed(1)

# `job(size)` gives a function that does the work and returns its units.
growth <- function(case, size, job) {
  measure$growth(case, size, function(n) {
    work <- job(n)
    units <- NULL
    seconds <- measure$seconds(\() units <<- suppressWarnings(work()), 3)
    seconds * n / units
  })
}
counted <- function(call) {
  call <- substitute(call)
  function(n) {
    function() {
      eval(call)
      n
    }
  }
}

bell <- function(x) -sum(x^2) / 2
named <- function(n, value) setNames(rep(value, n), paste0("p", seq_len(n)))
ring <- function(n) {
  before <- paste0("p", c(n, seq_len(n - 1)))
  code <- sprintf("function(%s) rnorm(1, %s / 2)", before, before)
  setNames(lapply(str2expression(code), eval, globalenv()), names(named(n, 0)))
}
y <- rcauchy(1e4)

rbind(
  growth("metropolis(), 100,000 draws", 25000, counted(
    metropolis(bell, numeric(3), draws = n, cores = 1, quiet = TRUE)
  )),
  growth("metropolis(), 1,000 rows", 1000, counted(metropolis(
    \(m, y) sum(dcauchy(y, m, log = TRUE)), 0, y = y[1:n], cores = 1
  ))),
  growth("metropolis(), 10,000 named bounds", 1e4, counted(metropolis(
    bell, named(n, 0.5), lower = named(n, -9), proposal = proposal_normal(0.01),
    draws = 20, warmup = 0, cores = 1, quiet = TRUE
  ))),
  growth("nuts(), 1,000 parameters", 1000, function(n) {
    function() {
      fit <- nuts(
        bell, rnorm(n), draws = 300, warmup = 100, chains = 1, quiet = TRUE
      )
      n * mean(fit$notes[, , "n_leapfrog"])
    }
  }),
  growth("gibbs(), 100 conditionals", 100, counted(
    gibbs(ring(n), init = named(n, 0), draws = 50, warmup = 0, quiet = TRUE)
  )),
  growth("gibbs(), 10,000 values", 1e4, counted(gibbs(
    list(z = \(n) rnorm(n)), n = n, draws = 10, warmup = 0, quiet = TRUE
  ))),
  growth("inverse_cdf(), 100 rows", 100, counted(
    inverse_cdf(\(m, y) sum(dcauchy(y, m, log = TRUE)), y = y[1:n])
  )),
  growth("inverse_cdf(), a million quantiles", 1e6, function(n) {
    quantile <- inverse_cdf(bell)
    p <- runif(n)
    function() length(quantile(p))
  })
)
