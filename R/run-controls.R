#' Run controls
#'
#' Every sampler takes these arguments, by their full names.
#'
#' @param draws Draws kept per chain: exactly this many, whatever `thin` is.
#' @param warmup Iterations that each chain runs and discards first. Adaptive
#'   samplers tune themselves then, and only then. `NULL` lets the sampler
#'   choose, and its choice never depends on `draws`.
#' @param thin Iterations per kept draw: draw *k* is iteration
#'   `warmup + k * thin`. `NULL` lets the sampler choose.
#' @param chains The number of chains, up to 1,000. Each has its own random
#'   stream.
#' @param init Where the chains start. A vector or a named list is one start,
#'   and an unnamed list holds one per chain. Names match by name. Built-in
#'   models disperse whatever is left out.
#' @param keep The names of the variables to store, or `NULL` for all. `"theta"`
#'   stands for every `theta[...]`.
#' @param seed A whole number, which leaves R's own generator untouched. `NULL`
#'   takes one from R's generator, so that [set.seed()] works.
#' @param cores The most threads to use. The draws are the same for any number.
#' @param parallel How chains run side by side. `"threads"` uses this process,
#'   where chains that call R take turns. `"future"` runs each chain under your
#'   [future::plan()], with the same draws on like hardware. Your functions take
#'   a copy of the variables that they name, and workers need this version of
#'   the package.
#' @param quiet `TRUE` silences progress and messages, but never warnings.
#' @param checkpoint A file in which to save the run as it goes, and from which
#'   to resume it; see [run_controls]. If your own function has an argument of
#'   this name, the value goes to that instead.
#'
#' @section Convergence:
#' Every run checks itself. It warns, with advice, where a variable's R-hat is
#' above 1.01, or its bulk or tail effective sample size is below 400.
#'
#' @section A run that is cut short:
#' An interrupt returns the draws that all chains have reached, with a warning.
#' An error, or a limit from [setTimeLimit()], carries them as its `fit`: catch
#' it with [tryCatch()], or ask for `rlang::last_error()$fit` at the console.
#' [extend()] goes on from either. A run that is still warming up has no draws.
#'
#' @section Checkpoints:
#' With `checkpoint = "file.rds"` the fit so far is saved after two seconds,
#' then at growing intervals up to a minute, and at the end. The file is always
#' whole, and [readRDS()] opens it. A fit that is slow to write is saved less
#' often, so that this takes about 2% of the time, apart from the last save.
#'
#' After a crash, make the same call on the same data. It resumes from the file,
#' also within the warm-up, and gives the draws of an unbroken run. Only
#' `cores`, `parallel` and `quiet` may differ. Any other file of that name is an
#' error, and is left alone. Variables that your functions assign with `<<-` are
#' neither compared nor restored.
#'
#' @section Limits:
#' A run holds at most 2,147,483,647 draws over all chains, at eight bytes for
#' each kept variable. One that would not fit in the free memory, in its Linux
#' container, or under a cap from `ulimit -v` or [mem.maxVSize()], is refused
#' before it starts.
#'
#' @section Conditions:
#' Errors inherit from `ergodic_error`, and warnings from `ergodic_warning`.
#' @examples
#' fit <- gibbs_normal(midge, draws = 800, chains = 2, keep = "theta", seed = 1)
#' dim(as.array(fit))
#'
#' # One start for each chain
#' gibbs_normal(midge, chains = 2, init = list(c(theta = 0), c(theta = 5)))
#' @name run_controls
NULL

control_names <- c(
  "draws", "warmup", "thin", "chains", "init", "keep", "seed", "cores",
  "parallel", "quiet", "checkpoint"
)

# Checks the controls among the arguments of the sampler that calls it.
check_controls <- function(env = parent.frame()) {
  chains <- check_count(env$chains, max = 1000, arg = "chains")
  optional <- function(arg, ...) {
    if (!is.null(env[[arg]])) check_count(env[[arg]], ..., arg = arg)
  }
  list(
    draws = check_count(
      env$draws, max = .Machine$integer.max %/% chains, arg = "draws"
    ),
    warmup = optional("warmup", min = 0),
    thin = optional("thin", max = 1e6),
    chains = chains,
    init = split_init(env$init, chains),
    keep = check_quoted(env$keep, "keep"),
    seed = optional("seed", min = -2^53, max = 2^53),
    cores = check_count(env$cores, arg = "cores"),
    parallel = check_parallel(env$parallel),
    quiet = check_flag(env$quiet, arg = "quiet"),
    checkpoint = check_checkpoint(env$checkpoint)
  )
}

# Where one of the user's `functions` takes a `checkpoint`, that is data.
yield_checkpoint <- function(dots, functions, env) {
  taken <- unlist(lapply(functions, \(f) names(formals(f))))
  if ("checkpoint" %in% taken && !eval(quote(missing(checkpoint)), env)) {
    dots["checkpoint"] <- list(env$checkpoint)
    env$checkpoint <- NULL
  }
  dots
}

check_parallel <- function(parallel) {
  check_choice(parallel, c("threads", "future"))
}

# A list of starts: none, one for all chains, or one for each.
split_init <- function(init, chains) {
  if (is.null(init)) {
    return(list())
  }
  if (is.function(init)) abort_argument("init", "numbers or a list", init)
  if (!has_entries(init) || !is.null(names(init))) {
    return(list(init))
  }
  if (length(init) != chains) {
    abort(c(
      "{.arg init} holds {length(init)} start{?s} for {chains} chain{?s}.",
      i = "An unnamed list has one start per chain. A vector or a named list is
           one start."
    ))
  }
  init
}

# The start that the user gave for a chain of a built-in model, over `defaults`.
chain_start <- function(controls, chain, defaults, positive = character()) {
  if (length(controls$init) == 0) {
    return(defaults)
  }
  given <- flatten_start(controls$init[[min(chain, length(controls$init))]])
  start <- match_values(given, defaults, "init")
  bad <- intersect(positive, names(which(start < 1e-300)))
  if (length(bad) > 0) abort("{.arg init} must be positive for {.code {bad}}.")
  start
}
