# Returns the function that runs one stage of about `seconds`.
thread_stages <- function(model, controls, last, progress) {
  function(chains, seconds) {
    run_threads(model, chains, controls, last, seconds, progress)
  }
}

# Moves the chains towards the iteration `last`. Returns the new draws and notes
# if there are any, the chains after them, and any error or interrupt as the
# `ending`.
run_threads <- function(model, chains, controls, last, seconds = Inf,
                        progress = identity) {
  seeds <- chain_seeds(chains)
  reached <- chains
  settings <- c(controls[c("warmup", "thin", "cores")], list(
    last = last, seconds = seconds,
    variables = positions(controls$keep, model$variables),
    notes = positions(model$notes, model$notes) + length(model$variables),
    on_turn = seeds$turn,
    on_pause = function(saved) {
      reached <<- seeds$attach(saved)
      progress(saved[[1]]$iteration)
    }
  ))
  out <- new.env()
  run <- function(inputs) {
    .Call(C_run, model$kernel, inputs, chains, settings, out)
  }
  ending <- withr::with_preserve_seed(stopped_by({
    point <- run_model(model, run)
    if (!is.null(point)) explain_failure(model, point)
  }))
  if (inherits(ending, "simpleError")) {
    # Users' errors have been given their context, so this one is from C.
    if (endsWith(ending$message, "' is damaged")) abort_damaged(ending)
  }
  # A warm-up that is cut short has lost its memory.
  if (!is.null(ending) && reached[[1]]$iteration < controls$warmup) {
    reached <- chains
  }
  added <- draws_kept(reached[[1]]$iteration, controls) -
    draws_kept(chains[[1]]$iteration, controls)
  cut <- function(x) {
    if (added < NROW(x)) x <- x[seq_len(added), , , drop = FALSE]
    if (added > 0) x
  }
  list(
    draws = cut(out$draws), notes = cut(out$notes), chains = reached,
    ending = ending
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
