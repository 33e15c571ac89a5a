# Translation is partial evaluation. The user's function is interpreted once:
# R itself computes whatever is known, and whatever depends on the parameters
# is recorded on a tape, which is assembled into a program for src/density/.

# The state of the translation in progress.
tape <- new.env(parent = emptyenv())

translation_budgets <- c(
  calls = 2e4, depth = 25, recursions = 100, iterations = 2e6, elements = 1e9,
  length = 1e8, steps = 1e7
)

translate_density <- function(f, args, init, log = TRUE) {
  outer <- reset_tape(new_tape())
  on.exit(reset_tape(outer))
  tryCatch(
    suppressWarnings({
      theta <- record("parameters", length(init))
      theta$shape <- attributes(init)
      assemble_program(trace_density(f, c(list(theta), args), log))
    }),
    error = function(error) stop(as_refusal(error))
  )
}

new_tape <- function() {
  list(
    nodes = list(), starts = double(), count = 0L, cells = 0L,
    checks = integer(), fallbacks = integer(),
    recorded = new.env(parent = emptyenv()),
    spent = translation_budgets * 0, clock = 0L, lanes = 0L, furthest = Inf,
    path = list(live = TRUE, guard = TRUE, lineage = 0L),
    context = list(depth = 0), scopes = list(), methods = character()
  )
}

reset_tape <- function(state) {
  old <- as.list(tape)
  rm(list = names(old), envir = tape)
  list2env(state, tape)
  old
}

trace_density <- function(f, args, log) {
  tape$home <- topenv(environment(f))
  value <- until_halt(call_function(f, args, baseenv()), halted = NaN)
  tape$call <- NULL
  tape$path <- new_tape()$path
  if (!is_numbers(value) || size_of(value) != 1) {
    refuse("a result that is not always one number")
  }
  value <- as_traced(value)
  if (!log) {
    fail_if(value < 0)
    value <- log(value)
  }
  as_traced(value)
}

# The value at `x`, or NULL where the user's function would raise an error.
evaluate_program <- function(program, x, gradient = FALSE) {
  result <- .Call(C_evaluate_program, program, as.double(x), gradient)
  if (!result$ok) {
    return(NULL)
  }
  if (gradient) {
    attr(result$value, "gradient") <-
      stats::setNames(as.vector(result$gradient), names(x))
  }
  result$value
}

new_refusal <- function(reason) {
  call <- tape$call
  lines <- if (is.null(call)) "f" else deparse(call, nlines = 2)
  expression <- strtrim(lines[1], 60)
  if (!identical(expression, lines)) expression <- paste(expression, "...")
  errorCondition(
    paste0("Can't translate `", expression, "`: ", reason, "."),
    reason = reason, expression = expression,
    class = c("ergodic_refusal", "ergodic_error")
  )
}

refuse <- function(...) stop(new_refusal(paste0(...)))

as_refusal <- function(error) {
  if (inherits(error, "ergodic_refusal") || is_time_limit(error)) {
    return(error)
  }
  if (inherits(error, "stackOverflowError")) {
    return(new_refusal("code that is nested too deeply"))
  }
  message <- sub("\n.*", "", conditionMessage(error))
  new_refusal(paste0("an error in R (", strtrim(message, 70), ")"))
}

refuse_budget <- function(what) {
  if (what == "depth") refuse("code that is nested too deeply")
  limit <- format_count(translation_budgets[[what]])
  if (what == "length") refuse("a vector of more than ", limit, " numbers")
  refuse("more than the budget of ", limit, " ", what)
}

check_budget <- function(what, amount) {
  if (amount > translation_budgets[[what]]) refuse_budget(what)
}

spend <- function(what, amount = 1) {
  tape$spent[[what]] <- total <- tape$spent[[what]] + amount
  if (total > translation_budgets[[what]]) refuse_budget(what)
}

# A number that is greater than all before it.
tick <- function() {
  tape$clock <- tape$clock + 1L
  tape$clock
}
