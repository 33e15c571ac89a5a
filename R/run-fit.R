# The one way from a model to a fit. `start(chain)` gives the head of a chain's
# state, and may use R's generator. Where `init` would give that start in
# another form, the attribute `init` holds it.
fit_model <- function(model, controls, start, call, prior = NULL) {
  controls$warmup <- controls$warmup %||% model$warmup
  controls$thin <- controls$thin %||% model$thin
  kept <- sort(select_variables(controls$keep, model$variables, "keep"))
  controls$keep <- model$variables[kept]
  check_memory(controls$draws * controls$chains, length(kept))
  origin <- run_origin(
    controls, list(replace(lean_model(model), "witness", NULL), prior)
  )
  saved <- read_checkpoint(controls$checkpoint)
  if (is.null(controls$seed)) {
    controls$seed <- c(saved$controls$seed, sample.int(2^31 - 1, 1))[1]
  }

  begun <- new_chains(controls, start, model$calls_r)
  declared <- controls$init[1][[1]]
  controls$init <- NULL
  fit <- structure(class = "ergodic_fit", list(
    format = fit_format, call = own_call(call, model), model = model,
    prior = rlang::duplicate(prior),
    engine = model$engine %||% if (model$calls_r) "r" else "compiled",
    controls = controls, init = rlang::duplicate(begun$init),
    chains = begun$chains
  ))
  own <- function(fit) replace(fit, "model", list(own_model(fit$model)))
  fit <- resume_checkpoint(fit, saved, origin) |>
    draw_until(controls$draws, own) |>
    finish_run(own)
  if (has_declarations(declared)) check_declarations(fit, declared)
  fit
}

# Only a Metropolis move or NUTS can be held to a parameter().
check_declarations <- function(fit, init) {
  rows <- spaced(nrow(fit$draws), 250)
  for (name in names(Filter(is_declared, init))) {
    space <- start_space(init[name], by_name = TRUE)
    if (!all(space$variables %in% fit_variables(fit))) next
    points <- aperm(fit$draws[rows, , space$variables, drop = FALSE], 3:1)
    if (!all(in_space(space, points))) {
      warn(class = "ergodic_undeclared", c(
        "The draws of {.code {name}} break its {.fn parameter}.",
        i = "A declaration can't change a draw from a conditional."
      ))
    }
  }
}

new_chains <- function(controls, start, calls_r) {
  streams <- .Call(C_streams, controls$seed, controls$chains)
  init <- vector("list", length(streams))
  begin <- function(stream, i) {
    set.seed(sum(as.integer(stream[1:4]) * 256^(0:3)) %/% 2)
    state <- start(i)
    init[[i]] <<- attr(state, "init") %||% state
    list(
      stream = stream, iteration = 0, state = as.double(state),
      r_seed = if (calls_r) globalenv()$.Random.seed
    )
  }
  chains <- withr::with_preserve_seed(Map(begin, streams, seq_along(streams)))
  list(chains = chains, init = init)
}

# A program holds a copy of the data, and is quick to make again.
lean_model <- function(model) {
  if (!is.null(model$translated)) {
    model$user[c("f", "args")] <- model$translated[c("f", "args")]
    model$blank <- model$translated$blank
  }
  model$translated <- model$inputs$program <- NULL
  model
}

# The model as a fit keeps it. A run calls the user's own functions, so their
# variables are copied as they stand after it.
own_model <- function(model) {
  copied <- if (!is.null(model$translated)) c("f", "args")
  model <- lean_model(model)
  model$inputs <- rlang::duplicate(model$inputs)
  data <- intersect(c("data", "given", "y", "space"), names(model))
  model[data] <- capture_globals(model[data])
  live <- setdiff(names(model$user), copied)
  if (length(live) > 0) {
    state <- new_capture(given_arguments(model$user, model$space$shapes))
    # Where no copy can be made, the draws stand but the run can't go on.
    model$user <- tryCatch(
      replace(model$user, live, capture_user(model$user[live], state)),
      ergodic_capture = function(error) list()
    )
    model$blank <- isTRUE(model$blank) || state$blank
  }
  model
}

# Checks a run, saves it, and gives it to the user however it has ended.
finish_run <- function(fit, own = identity) {
  ending <- fit$ending
  fit$ending <- NULL
  owned <- NULL
  on.exit(if (inherits(ending, "ergodic_mismatch")) {
    # A wrong translation leaves nothing to resume.
    unlink(fit$controls$checkpoint, expand = FALSE)
  } else if (!is.null(fit$draws)) {
    save_checkpoint(owned %||% own(fit))
  })
  if (is.null(fit$draws)) pass_on(ending)
  if (!inherits(ending, "error")) {
    if (fit$interrupted) warn_interrupted(fit)
    ending <- stopped_by(owned <- own(check_fit(fit)))
  }
  owned <- owned %||% own(fit)
  if (inherits(ending, "error")) abort_with_fit(ending, owned)
  if (is.null(owned$problems)) {
    warn(
      "The convergence check was interrupted. The fit holds all the draws.",
      class = "ergodic_interrupted"
    )
  }
  owned
}

warn_interrupted <- function(fit) {
  warn(
    "The run was interrupted. The fit holds the {format_count(nrow(fit$draws))}
     draws that each chain had reached, and {.fn extend} goes on from there.",
    class = "ergodic_interrupted"
  )
}

abort_with_fit <- function(error, fit) {
  if (!inherits(error, "ergodic_error")) {
    error <- stopped_by(abort("{conditionMessage(error)}"))
  }
  kept <- paste(
    "The", format_count(nrow(fit$draws)), "draws that each chain had reached",
    "are in this error's `fit`, as in `rlang::last_error()$fit`."
  )
  error$message <- paste0(
    error$message, "\n", rlang::format_error_bullets(c(i = kept))
  )
  error$fit <- fit
  rlang::cnd_signal(error)
}

# Gives a finished run its warnings, and records the `problems` of variables and
# the `doubts` about the run as a whole.
check_fit <- function(fit) {
  doubts <- character()
  withCallingHandlers(check_run(fit), ergodic_doubt = function(warning) {
    doubts <<- c(doubts, sub("\n.*", "", conditionMessage(warning)))
  })
  fit$model$constant <- constant_variables(fit)
  fit$problems <- convergence_problems(fit)
  fit$doubts <- doubts
  warn_convergence(fit$problems)
  fit
}
