# Adds `controls$draws` draws to each of the chains, from where they stand.
# Returns the new draws and notes, and the chains after them.
run_chains <- function(model, chains, controls) {
  run <- if (controls$parallel == "future") run_futures else run_threads
  run(model, chains, controls)
}

run_threads <- function(model, chains, controls) {
  family <- model_family(model)
  seeds <- chain_seeds(chains)
  progress <- progress_reporter(chains[[1]]$iteration, controls, environment())
  reached <- chains
  settings <- c(controls[c("draws", "warmup", "thin", "cores")], list(
    variables = positions(controls$keep, model$variables),
    notes = positions(model$notes, model$notes) + length(model$variables),
    on_turn = seeds$turn,
    on_pause = function(saved) {
      reached <<- seeds$attach(saved)
      # An interrupt within cli would leave the bar half drawn.
      suspendInterrupts(progress(saved[[1]]$iteration))
    }
  ))
  out <- new.env()
  run <- function(inputs) {
    .Call(C_run, model$kernel, inputs, chains, settings, out)
  }
  ending <- withr::with_preserve_seed(tryCatch(
    if (is.null(family$run)) run(model$inputs) else family$run(model, run),
    interrupt = identity,
    # Users' errors have been given their context, so this one is from C.
    simpleError = function(error) {
      if (!endsWith(conditionMessage(error), "' is damaged")) stop(error)
      abort_damaged(error)
    }
  ))
  if (is.double(ending)) {
    withr::with_preserve_seed(family$explain(model, ending))
  }

  added <- draws_kept(reached[[1]]$iteration, controls) -
    draws_kept(chains[[1]]$iteration, controls)
  if (added == 0) rlang::interrupt()
  interrupted <- added < controls$draws
  cut <- function(x) if (interrupted) x[seq_len(added), , , drop = FALSE] else x
  list(
    draws = cut(out$draws), notes = cut(out$notes), chains = reached,
    interrupted = interrupted
  )
}

positions <- function(names, among) stats::setNames(match(names, among), names)

draws_kept <- function(iteration, controls) {
  max(iteration - controls$warmup, 0) %/% controls$thin
}

# Swaps in each chain's own state of R's generator when its turn comes.
chain_seeds <- function(chains) {
  seeds <- lapply(chains, `[[`, "r_seed")
  global <- globalenv()
  current <- 0
  put_away <- function() {
    if (current > 0) seeds[current] <<- list(global$.Random.seed)
    current <<- 0
  }
  list(
    turn = function(chain) {
      put_away()
      global$.Random.seed <- seeds[[chain]]
      current <<- chain
    },
    attach = function(saved) {
      put_away()
      Map(function(chain, seed) c(chain, list(r_seed = seed)), saved, seeds)
    }
  )
}

# Returns a function to call with the iteration reached. The bar appears once
# the run has taken a second, and goes when the frame `env` ends.
progress_reporter <- function(first, controls, env) {
  last <- controls$warmup +
    (draws_kept(first, controls) + controls$draws) * controls$thin
  began <- proc.time()[["elapsed"]]
  silent <- controls$quiet || isTRUE(getOption("knitr.in.progress"))
  bar <- NULL
  function(iteration) {
    seconds <- proc.time()[["elapsed"]] - began
    if (silent || seconds < 1 || iteration == last) {
      return()
    }
    bar <<- bar %||% cli::cli_progress_bar(
      total = 1, .envir = env,
      format = "{cli::pb_bar} {cli::pb_percent} | {cli::pb_status}"
    )
    done <- (iteration - first) / (last - first)
    left <- format_seconds(seconds * (1 - done) / done)
    phase <- if (iteration < controls$warmup) "warming up" else "sampling"
    cli::cli_progress_update(
      id = bar, set = done, status = paste0(phase, ", ", left, " left"),
      force = seconds < 1.2, .envir = env
    )
  }
}
