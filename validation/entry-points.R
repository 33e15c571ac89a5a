# Reaches every registered C routine on small inputs, errors and interrupts
# included. With the argument `torture`, R collects garbage at each allocation
# within a routine, users' callbacks included.
library(ergodic)

torture <- "torture" %in% commandArgs(trailingOnly = TRUE)
routines <- names(getDLLRegisteredRoutines("ergodic")$.Call)
calls <- rlang::rep_named(routines, 0)

# A run with this warm-up is sent Ctrl-C.
endless <- 2e9

# The package's functions are moved under an environment with its own .Call().
namespace <- asNamespace("ergodic")
watcher <- new.env(parent = namespace)
watcher$topenv <- function(...) watcher
watcher[[".Call"]] <- function(routine, ...) {
  calls[[routine$name]] <<- calls[[routine$name]] + 1
  arguments <- list(...)
  if (routine$name == "run") {
    hooks <- c("on_turn", "on_pause")
    arguments[[4]][hooks] <- lapply(arguments[[4]][hooks], spared)
    if (arguments[[4]]$warmup == endless) {
      system(paste("(sleep 2; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    }
  }
  watched <- calls[[routine$name]] <= 3 || routine$name == "run"
  before <- gctorture(torture && watched)
  on.exit(gctorture(before))
  withCallingHandlers(
    do.call(base::.Call, c(list(routine), arguments), quote = TRUE),
    condition = \(condition) gctorture(FALSE)
  )
}

# The package's own R code would take hours under torture. One collection as it
# is called shows as well whether C has left anything unprotected.
spared <- function(hook) {
  force(hook)
  function(argument) {
    before <- gctorture(FALSE)
    on.exit(gctorture(before))
    if (torture) gc()
    hook(argument)
  }
}
invisible(compiler::enableJIT(0))
for (name in names(Filter(is.function, as.list(namespace)))) {
  moved <- namespace[[name]]
  if (identical(environment(moved), namespace)) environment(moved) <- watcher
  watcher[[name]] <- moved
}

brief <- function(sampler, ..., draws = 6, warmup = 3) {
  suppressWarnings(watcher[[sampler]](
    ..., draws = draws, warmup = warmup, chains = 2, seed = 1, quiet = TRUE
  ))
}
fails <- function(code) {
  ending <- tryCatch(code, ergodic_error = identity, interrupt = identity)
  stopifnot(inherits(ending, "condition"))
}

bowl <- function(x) -sum(x^2)

# For routines that call it thousands of times: torture ends at the tenth.
evaluations <- 0
tiring_bowl <- function(x) {
  evaluations <<- evaluations + 1
  if (evaluations %% 10 == 0) gctorture(FALSE)
  bowl(x)
}

fit <- brief("gibbs_normal", midge, likelihood = "t")
invisible(watcher$probability(fit, y_new > theta))
invisible(watcher$simulate.ergodic_fit(fit))
fit <- brief("gibbs_normal", midge)
invisible(watcher$summarise_array(array(cumsum(rnorm(600)), c(300, 2, 1))))
invisible(suppressWarnings(watcher$extend(fit, draws = 4)))
for (likelihood in c("normal", "t")) {
  for (variance in c("equal", "unequal")) {
    brief(
      "gibbs_compare", score ~ school, math_scores, variance = variance,
      likelihood = likelihood
    )
  }
}
fit <- brief("gibbs_hierarchical", weight ~ feed, chickwts)
invisible(watcher$predict.ergodic_fit(fit, c("casein", "barley")))
fit <- brief("gibbs_mvnormal", airquality[1:20, 1:3])
invisible(watcher$imputations(fit, 2))
invisible(watcher$pointwise_log_lik(fit))
fit <- brief("gibbs_mixture", faithful, 2)
invisible(watcher$predict.ergodic_fit(fit, type = "density"))
invisible(watcher$pointwise_log_lik(fit))
invisible(watcher$em_mixture(faithful, 2, starts = 1))
invisible(watcher$vb_mixture(faithful, 2, starts = 1))
invisible(watcher$inverse_cdf(tiring_bowl)(0.3))
invisible(brief("gibbs", init = c(a = 0, b = 0), conditionals = list(
  a = \(b) rnorm(1, b / 2), b = step_metropolis(\(b, a) -(b - a / 2)^2)
)))
invisible(watcher$free_memory())
invisible(watcher$format.ergodic_graph(watcher$trace_density(bowl, list(), 1)))
invisible(watcher$.Call(
  namespace$C_measure_program, watcher$translate_density(bowl, list(), 1)
))
constrained <- list(
  w = parameter(c(0.4, 0.6), "simplex"), o = parameter(1:2, "ordered"),
  s = parameter(diag(2), "covariance"), r = parameter(diag(3), "correlation")
)
bowls <- function(w, o, s, r) tiring_bowl(c(w, o, s, r))
fit <- brief("gibbs", list(s = step_metropolis(tiring_bowl)), constrained["s"])

for (sampler in c("metropolis", "nuts")) {
  brief(sampler, bowl, c(1, 1), lower = 0, draws = 2000, warmup = 1000)
  brief(sampler, tiring_bowl, 1, engine = "r")
  brief(sampler, bowls, constrained, engine = "r")
  fails(brief(sampler, \(x) if (x > 1) stop() else -x^2, 0, draws = 1000))
  fails(brief(sampler, bowl, rep(1, 20), warmup = endless))
}
fails(brief("gibbs_normal", midge, warmup = endless))
walk <- function(f) {
  brief("metropolis", f, 0, engine = "r", proposal = proposal_normal(0.01))
}
fails(walk(\(x) if (x %in% c(0, 0.1)) -1 else stop()))
fails(walk(\(x) if (x == 0) -1 else "text"))
fails(walk(\(x) if (x == 0) -1 else rlang::interrupt()))

print(calls)
stopifnot(calls > 0)
