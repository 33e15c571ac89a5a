# The search for a mixture's best optimum. Many starts climb by EM on a sample
# of the rows, and the best few go on to climb on all of them.
#
# A run is what climb() returns. With `prior`, the encoded priors, it climbs the
# variational bound in place of the likelihood.

climb <- function(y, spread, start, tol, max_iter, prior = NULL,
                  rival = -Inf) {
  run <- .Call(C_mixture_ascend, c(prior, list(
    y = y, p = ncol(y), k = nrow(start), spread = spread, start = t(start),
    tol = tol, max_iter = max_iter, rival = rival
  )))
  if (is.null(run)) {
    abort_singular(if (identical(rlang::frame_fn(user_call()), em_mixture)) {
      "Look for wild rows and nearly collinear columns."
    })
  }
  counts <- run$moments[1, ]
  list(
    start = start, moments = t(run$moments), components = t(run$components),
    trace = c(run$trace), value = run$trace[length(run$trace)],
    converged = run$converged,
    # With p + 1 rows, a component can fit any that happen to be near a plane.
    collapsed = is.null(prior) &
      (c(run$held) == 1 | counts < ncol(y) + 1.5 & length(counts) > 1)
  )
}

is_sound <- function(run) !any(run$collapsed)

# Returns a function that climbs from a start. A climb gives up once it is too
# slow to catch the best sound one before it.
racer <- function(y, spread, tol, prior = NULL) {
  best <- -Inf
  function(start, max_iter) {
    run <- climb(y, spread, start, tol, max_iter, prior, best)
    if (is_sound(run)) best <<- max(best, run$value)
    run
  }
}

# Sound runs first, and then by value.
rank_runs <- function(runs) {
  runs[order(!vapply(runs, is_sound, TRUE), -vapply(runs, `[[`, 0, "value"))]
}

# A ranked run for each of the starts. Unless nearly all agree, moves then try
# to improve on the best.
pilot_runs <- function(data, k, starts, seed) {
  kept <- nrow(data$sample) + 3 * k * (ncol(data$y) + 1)^2
  check_memory(starts, kept, "starts")
  race <- racer(data$sample, data$spread, 1e-5)
  pilot <- \(start) race(start, 100)
  with_search_seed(seed, {
    partitions <- start_partitions(data, k, starts)
    distinct <- unique(partitions)
    runs <- lapply(distinct, function(labels) {
      pilot(partition_moments(data$sample, labels, k, data$covariance))
    })
    twin <- \(labels) Position(\(other) identical(labels, other), distinct)
    runs <- rank_runs(runs[vapply(partitions, twin, 0)])
    best <- runs[[1]]
    agree <- abs(vapply(runs, `[[`, 0, "value") - best$value) < same_optimum
    if (mean(agree) < 0.75) best <- improve_by_moves(best, data, pilot, starts)
    c(list(best), runs)
  })
}

# Log likelihoods this close are taken for one optimum.
same_optimum <- 0.05

with_search_seed <- function(seed, code) {
  if (is.null(seed)) {
    return(code)
  }
  withr::with_seed(seed, code, "Mersenne-Twister", "Inversion", "Rejection")
}

# The best few distinct runs, and the best collapsed one: a cluster too small
# for the sample may be sound in all the rows.
finalists <- function(runs, most = 3) {
  values <- vapply(runs, `[[`, 0, "value")
  runs <- runs[c(TRUE, abs(diff(values)) > same_optimum)]
  sound <- vapply(runs, is_sound, TRUE)
  c(utils::head(runs[sound], most), utils::head(runs[!sound], 1))
}

# Runs on all the rows, ranked. Where the rows are many, each gets a short trial
# and only the winner goes on.
final_runs <- function(data, starts, tol, max_iter, prior = NULL) {
  run <- racer(data$y, data$spread, tol, prior)
  if (nrow(data$y) <= 5 * nrow(data$sample) || length(starts) == 1) {
    return(rank_runs(lapply(starts, run, max_iter)))
  }
  runs <- rank_runs(lapply(starts, run, min(max_iter, 10)))
  if (!runs[[1]]$converged) {
    start <- runs[[1]]$start
    runs[[1]] <- climb(data$y, data$spread, start, tol, max_iter, prior)
  }
  runs
}

# The controls of the function that calls it.
check_search <- function(env = parent.frame()) {
  if (!is_number(env$tol) || env$tol < 0) {
    abort_argument("tol", "zero or a positive number", env$tol)
  }
  list(
    tol = as.double(env$tol),
    max_iter = check_count(env$max_iter, max = 1e6, arg = "max_iter"),
    starts = check_count(env$starts, max = 1000, arg = "starts"),
    seed = check_search_seed(env$seed),
    quiet = check_flag(env$quiet, arg = "quiet")
  )
}

check_search_seed <- function(seed) {
  if (!is.null(seed)) check_count(seed, min = -.Machine$integer.max)
}

# The order in which a run's components are labelled: by the first column's
# mean, with the emptied ones last.
label_order <- function(run) order(is_emptied(run), run$components[, 2])

is_emptied <- function(run) run$moments[, 1] < 0.5 & !run$collapsed

warn_iteration_limit <- function(run, max_iter) {
  if (!run$converged) {
    warn(class = "ergodic_convergence", c(
      "The fit with {nrow(run$moments)} component{?s} stopped at the limit of
       {max_iter} iteration{?s}, before it had converged.",
      i = "Raise {.arg max_iter}. A slow climb often means that {.arg k} is
           larger than the data need."
    ))
  }
}
