# Why a function has no graph. A refusal is a limit of the translator, or an
# error that R would raise too. Any other error is a bug in the translator.

translation_budgets <- c(
  calls = 2e4, depth = 25, recursions = 100, iterations = 2e6, elements = 1e9,
  length = 1e8, steps = 1e7
)

new_refusal <- function(reason, class = "ergodic_refusal") {
  expression <- shorten_code(tape$call %||% quote(f))
  errorCondition(
    paste0("Can't translate `", expression, "`: ", reason, "."),
    reason = reason, expression = expression, class = c(class, "ergodic_error")
  )
}

refuse <- function(...) stop(new_refusal(paste0(...)))

# Evaluates `code`, in which R itself works on the user's values or arguments.
# They must have been traced already.
by_r <- function(code) {
  tape$in_r <- TRUE
  force(code)
  tape$in_r <- FALSE
  code
}

as_refusal <- function(error) {
  # A rule takes the user's arguments, and so lacks any that they left out.
  by_user <- isTRUE(tape$in_r) || is_missing_argument(error)
  tape$in_r <- FALSE
  if (inherits(error, "ergodic_error") || is_time_limit(error)) {
    return(error)
  }
  if (inherits(error, "stackOverflowError")) {
    return(new_refusal("code that is nested too deeply"))
  }
  message <- strtrim(sub("\n.*", "", conditionMessage(error)), 70)
  if (by_user) {
    new_refusal(paste0("an error in R (", message, ")"))
  } else {
    new_refusal(paste0("a bug in ergodic (", message, ")"), "ergodic_bug")
  }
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
