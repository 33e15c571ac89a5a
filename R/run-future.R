# As thread_stages(), with each chain a future under the user's plan. A chain
# carries its own random streams, so where it runs makes no difference.
future_stages <- function(model, controls, last, progress) {
  if (!requireNamespace("future", quietly = TRUE)) {
    abort("{.code parallel = \"future\"} needs the {.pkg future} package.")
  }
  job <- new_job(model, controls)
  users <- vector("list", controls$chains)
  pace <- Inf
  overheads <- NULL
  function(chains, seconds) {
    # The first wait includes starting the workers. On a cluster, each is long.
    seconds <- max(seconds, if (length(overheads) > 1) 20 * min(overheads))
    turns <- ceiling(length(chains) / min(future::nbrOfWorkers(), 1000))
    from <- chains[[1]]$iteration
    goal <- min(from + ceiling(pace * seconds / turns), last)
    starts <- Map(\(chain, user) list(chains = list(chain), user = user),
                  chains, users)
    began <- now()
    limit <- seconds / turns * if (is.finite(pace)) 2 else 0.5
    runs <- run_jobs(job, starts, goal, limit)
    busy <- max(vapply(runs, `[[`, 0, "seconds"), 0.001)
    overheads <<- c(overheads, now() - began - turns * busy)
    pace <<- max(min(iterations_of(runs)) - from, 1) / busy
    ending <- Find(Negate(is.null), lapply(runs, `[[`, "ending"))
    runs <- level_runs(job, starts, runs)
    part <- function(name) lapply(runs, `[[`, name)
    users <<- part("user")
    progress(iterations_of(runs)[1])
    if (inherits(ending, "error")) ending <- as_own_error(ending)
    list(
      draws = bind_draws(part("draws"), 2),
      notes = bind_draws(part("notes"), 2),
      chains = do.call(c, part("chains")), ending = ending
    )
  }
}

# What a worker is sent: no rows but those that the kernel reads.
new_job <- function(model, controls) {
  program <- model$inputs$program
  model[c("data", "given", "y", "complete")] <- NULL
  model <- own_model(model)
  model$inputs$program <- program
  if (identical(model$user, list())) abort_capture()
  list(
    model = model, version = getNamespaceVersion(topenv()),
    controls = c(controls[c("warmup", "thin", "keep")], cores = 1),
    stateful = model$calls_r && has_state(model$user)
  )
}

iterations_of <- function(runs) {
  vapply(runs, \(run) run$chains[[1]]$iteration, 0)
}

has_ended <- function(runs) !vapply(runs, \(run) is.null(run$ending), TRUE)

# Brings chains to one iteration: that of the furthest, or of the first to fail.
# Those beyond it run again from their `starts`, which gives the same draws.
level_runs <- function(job, starts, runs) {
  reached <- iterations_of(runs)
  goal <- min(reached[has_ended(runs)], max(reached))
  runs[reached > goal] <- starts[reached > goal]
  behind <- which(iterations_of(runs) < goal)
  more <- run_jobs(job, runs[behind], goal, Inf)
  runs[behind] <- Map(runs[behind], more, f = function(run, more) {
    more$draws <- bind_draws(list(run$draws, more$draws), 1)
    more$notes <- bind_draws(list(run$notes, more$notes), 1)
    more
  })
  if (any(has_ended(more))) level_runs(job, starts, runs) else runs
}

run_jobs <- function(job, starts, last, seconds) {
  launch <- function(start) {
    task <- c(start[c("chains", "user")], last = last, seconds = seconds)
    future::future(
      quote(loadNamespace("ergodic")$run_job(job, task)), envir = baseenv(),
      substitute = FALSE, globals = list(job = job, task = task), seed = NULL
    )
  }
  withr::with_preserve_seed(tryCatch(
    lapply(lapply(starts, launch), future::value),
    error = function(error) {
      pass_time_limit(error)
      abort(class = "ergodic_worker", parent = error, c(
        "A worker could not run its chain.",
        i = "Check that it has {.pkg ergodic} installed and enough memory and
             time, and set {.fn future::plan} again."
      ))
    }
  ))
}

# What a worker does. Functions that change their own variables take those from
# stage to stage, as `user`.
run_job <- function(job, task) {
  version <- getNamespaceVersion(topenv())
  if (version != job$version) {
    stop("It has ergodic ", version, ", not ", job$version, ".", call. = FALSE)
  }
  model <- job$model
  if (job$stateful) model$user <- capture_globals(task$user %||% model$user)
  began <- now()
  run <- run_threads(model, task$chains, job$controls, task$last, task$seconds)
  c(run, list(user = if (job$stateful) model$user, seconds = now() - began))
}

as_own_error <- function(error) {
  error$call <- rlang::frame_call(user_call())
  error$trace <- NULL
  error
}
