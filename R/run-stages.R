# A run goes in stages. Between them all chains stand at one iteration, and can
# be saved. Threads with no checkpoint need only one stage.

# The fit once each chain has `draws`, or with the `ending` that cut it short.
# `own(fit)` gives what a checkpoint may hold, and `derive(fit)` adds any
# derived variables to new draws.
draw_until <- function(fit, draws, own = identity, derive = identity) {
  controls <- fit$controls
  last <- controls$warmup + draws * controls$thin
  reached <- function() fit$chains[[1]]$iteration
  progress <- progress_reporter(reached(), last, controls, environment())
  stages <- if (controls$parallel == "future") future_stages else thread_stages
  stage <- stages(fit$model, controls, last, progress)
  length_of_stage <- stage_pacer(controls)
  saving <- 0
  run <- NULL
  fit$interrupted <- FALSE
  ending <- stopped_by(without_repeats(while (reached() < last) {
    run <- stage(fit$chains, length_of_stage(saving))
    suspendInterrupts(fit <- join_run(fit, run, last, derive))
    if (!is.null(run$ending) || reached() == last) break
    began <- now()
    if (!is.null(controls$checkpoint)) save_checkpoint(own(fit))
    saving <- now() - began
  }))
  fit$interrupted <- reached() < last
  fit$ending <- ending %||% run$ending
  fit
}

now <- function() proc.time()[["elapsed"]]

# Stages lengthen as a run goes on, and are long beside the time spent `saving`.
# Only their ends show the progress of futures, so those stay short.
stage_pacer <- function(controls) {
  began <- now()
  longest <- if (controls$parallel == "future") 5 else 60
  if (controls$parallel == "threads" && is.null(controls$checkpoint)) {
    return(function(saving) Inf)
  }
  function(saving) max(2, min(now() - began, longest), 50 * saving)
}

join_run <- function(fit, run, last, derive) {
  if (!is.null(run$draws)) {
    run$draws <- derive(replace(fit, names(run), run))$draws
    fit$problems <- fit$doubts <- NULL
    fit$draws <- bind_draws(list(fit$draws, run$draws), 1)
    fit$notes <- bind_draws(list(fit$notes, run$notes), 1)
  }
  fit$chains <- run$chains
  fit$interrupted <- run$chains[[1]]$iteration < last
  fit
}

# Returns a function to call with the iteration reached. The bar appears once
# the run has taken a second, and goes when the frame `env` ends.
progress_reporter <- function(first, last, controls, env) {
  force(first)
  began <- now()
  silent <- controls$quiet || isTRUE(getOption("knitr.in.progress"))
  bar <- NULL
  show <- function(iteration, seconds) {
    bar <<- bar %||% cli::cli_progress_bar(
      total = 1, .envir = env,
      format = "{cli::pb_bar} {cli::pb_percent} | {cli::pb_status}"
    )
    done <- (iteration - first) / (last - first)
    left <- format_seconds(seconds * (1 - done) / done)
    phase <- if (iteration < controls$warmup) "warming up" else "sampling"
    cli::cli_progress_update(
      id = bar, set = done, status = paste0(phase, ", ", left, " left"),
      force = seconds < 1.2 || controls$parallel == "future", .envir = env
    )
  }
  function(iteration) {
    seconds <- now() - began
    # An interrupt within cli would leave the bar half drawn.
    if (!silent && seconds >= 1 && iteration > first && iteration < last) {
      suspendInterrupts(show(iteration, seconds))
    }
  }
}
