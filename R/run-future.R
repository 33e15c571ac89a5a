# As run_chains(), with each chain a future under the user's plan. A chain
# carries its own random streams, so where it runs makes no difference.
run_futures <- function(model, chains, controls) {
  if (!requireNamespace("future", quietly = TRUE)) {
    abort("{.code parallel = \"future\"} needs the {.pkg future} package.")
  }
  job <- list(
    model = model, version = getNamespaceVersion(topenv()),
    controls = utils::modifyList(controls, list(cores = 1, quiet = TRUE))
  )
  job$model$user <- capture_globals(model$user)
  if (is.list(model$data)) job$model$data$rows <- NULL
  launch <- function(chain) {
    future::future(
      quote(loadNamespace("ergodic")$run_job(job, chain)), envir = baseenv(),
      substitute = FALSE, globals = list(job = job, chain = chain), seed = NULL
    )
  }
  runs <- withr::with_preserve_seed(tryCatch(
    warn_once(lapply(lapply(chains, launch), future::value)),
    error = function(error) {
      abort(class = "ergodic_worker", parent = error, c(
        "A worker could not run its chain.",
        i = "Check that it has {.pkg ergodic} installed and enough memory and
             time, and set {.fn future::plan} again."
      ))
    }
  ))
  for (run in runs) if (inherits(run, "error")) relay_error(run)
  if (any(vapply(runs, `[[`, TRUE, "interrupted"))) rlang::interrupt()
  part <- function(name) lapply(runs, `[[`, name)
  list(
    draws = bind_draws(part("draws"), 2), notes = bind_draws(part("notes"), 2),
    chains = do.call(c, part("chains")), interrupted = FALSE
  )
}

# What a worker does. The package's own errors come back as values, to tell them
# from failures of the worker.
run_job <- function(job, chain) {
  version <- getNamespaceVersion(topenv())
  if (version != job$version) {
    stop("It has ergodic ", version, ", not ", job$version, ".", call. = FALSE)
  }
  tryCatch(
    run_threads(job$model, list(chain), job$controls),
    ergodic_error = identity
  )
}

relay_error <- function(error) {
  error$call <- rlang::frame_call(user_call())
  error$trace <- NULL
  stop(error)
}
