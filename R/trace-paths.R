# Control flow. Every way through the code is traced, each on its own path:
#
#   lanes    the iterations of a batched loop that are on it
#   live     whether it is taken
#   guard    the same for the machine, which skips the nodes of other paths
#   facts    cells known to be true on it, and negated, those known false
#   lineage  its own number and those of the paths that it came from
#
# A block is a construct with several ways out, such as an `if`, a function or
# a loop. When it closes, their values and variables are merged by selects.

new_path <- function(live, lanes = tape$path$lanes, from = tape$path) {
  from$live <- live
  from["lanes"] <- list(lanes)
  if (is.null(lanes)) from$guard <- live
  from$lineage <- c(tick(), from$lineage)
  from
}

# A path's conditions are computed even where it is skipped.
combine_conditions <- function(op, a, b) {
  guard <- if (is.null(tape$batch)) TRUE else tape$path$guard
  truth_of(function(a, b) operate(op, a, b, guard = guard), a, b)
}

path_where <- function(test, truth) {
  op <- if (truth) "both" else "both_not"
  path <- new_path(combine_conditions(op, tape$path$live, test))
  path$facts <- c(path$facts, facts_from(test, truth))
  path
}

facts_from <- function(test, truth, depth = 8) {
  if (!is_traced(test) || length(test$cells) != 1 || depth == 0) {
    return(NULL)
  }
  node <- producer(test)
  implied <- if (identical(node$op, if (truth) "and" else "or")) {
    lapply(node$operands, facts_from, truth, depth - 1)
  } else if (identical(node$op, "equal") && is_scalar(node$operands[[2]], 0)) {
    facts_from(node$operands[[1]], !truth, depth - 1)
  }
  c(if (truth) test$cells else -test$cells, unlist(implied))
}

# Ends the current path, by forcing the promise that until_halt() left.
halt <- function() tape$halting$exit

# This is tryCatch() at a fraction of its cost in time and in stack.
until_halt <- function(code, halted = NULL, exit = return(halted)) {
  outer <- list(halting = tape$halting, context = tape$context)
  on.exit(list2env(outer, tape))
  tape$halting <- environment()
  code
}

variables_of <- function(env) {
  if (!is.null(env)) as.list(env, all.names = TRUE)
}

set_variables <- function(env, variables) {
  if (is.null(env)) {
    return()
  }
  rm(list = setdiff(names(env), names(variables)), envir = env)
  list2env(variables, env)
}

# `env` is the frame whose variables outlive the block.
open_block <- function(env = NULL) {
  block <- list2env(parent = emptyenv(), list(
    id = tick(), env = env, entry = tape$path, batch = tape$batch$id,
    furthest = tape$furthest, outcomes = list()
  ))
  tape$furthest <- Inf
  block
}

leave <- function(block, value, variables = variables_of(block$env)) {
  outcome <- list(value = value, variables = variables, path = tape$path)
  tape$furthest <- min(tape$furthest, block$id)
  if (identical(block$batch, tape$batch$id)) {
    block$outcomes <- c(block$outcomes, list(outcome))
  } else {
    escape_batch(block, outcome)
  }
}

close_block <- function(block, partial = FALSE) {
  # Unless some path left for an outer block, all meet again here.
  whole <- !partial && tape$furthest >= block$id
  tape$furthest <- min(tape$furthest, block$furthest)
  if (length(block$outcomes) == 0) halt()
  tape$path <- block$entry
  outcome <- Reduce(merge_outcomes, block$outcomes, right = TRUE)
  tape$path <- if (whole) block$entry else outcome$path
  set_variables(block$env, outcome$variables)
  outcome$value
}

# Traces `arm(i)` on each of the paths, from the same variables.
fork <- function(paths, arm) {
  force(paths)
  block <- open_block(tape$context$env)
  before <- variables_of(block$env)
  for (i in seq_along(paths)) {
    tape$path <- paths[[i]]
    set_variables(block$env, before)
    until_halt(leave(block, arm(i)))
  }
  close_block(block)
}

# Traces `arm(choice)` for each value that a varying choice takes.
fork_lanes <- function(choice, arm) {
  values <- lane_values(choice)
  choices <- unique(values)
  groups <- split(tape$path$lanes, match(values, choices))
  paths <- lapply(groups, new_path, live = tape$path$live)
  fork(paths, function(i) arm(choices[[i]]))
}

# Traces `arm(TRUE)`, `arm(FALSE)` or both, as `if (test)` would.
branch_on <- function(test, arm) {
  if (is_data(test)) {
    plain <- is_varying(test) && is.logical(test$values) && !anyNA(test$values)
    if (!plain) test <- fold("if", \(x) if (x) TRUE else FALSE, list(test))
    return(if (is_concrete(test)) arm(test) else fork_lanes(test, arm))
  }
  if (size_of(test) != 1) refuse("a condition that is not one value")
  test <- as_traced(test)
  fail_if(truth_of(function(x) operate("is_na", x), test))
  paths <- list(path_where(test, TRUE), path_where(test, FALSE))
  fork(paths, function(i) arm(i == 1))
}

# An operand that R evaluates only if `needed`. The machine computes it anyway,
# but its errors count only then.
speculate <- function(needed, expr, env) {
  before <- list(path = tape$path, variables = variables_of(env))
  block <- open_block()
  tape$path <- path_where(needed, TRUE)
  tape$path$guard <- before$path$guard
  value <- until_halt(trace_expr(expr, env), halted = NA)
  if (tape$furthest < block$id || !identical(variables_of(env), before[[2]])) {
    refuse("an assignment or an exit inside an operand")
  }
  tape$furthest <- block$furthest
  tape$path <- before$path
  value
}

# R raises an error where `bad` is true. With `kind = "reject"`, it is the error
# of a singular matrix.
fail_if <- function(bad, kind = "fail") {
  catch <- tape$context$catch
  flag <- combine_conditions("both", tape$path$live, bad)
  if (!is.null(catch) && identical(catch$batch, tape$batch$id)) {
    rest <- path_where(bad, FALSE)
    tape$path <- path_where(bad, TRUE)
    leave(catch, NULL)
    tape$path <- rest
  } else if (is.null(tape$batch) || kind == "reject") {
    if (!is.null(catch)) refuse("a loop that may stop in try()")
    if (!is.null(tape$batch)) tape$batch$rejects <- TRUE
    record_check(kind, flag)
  } else {
    flag <- in_all_lanes(flag, tape$path, tape$batch$lanes)
    tape$batch$failures <- c(tape$batch$failures, list(flag))
  }
}

# The program has no answer where any of `bad` is true, and R must give it.
decline_if <- function(bad) {
  if (size_of(bad) > 1) bad <- combine_rows("add", is_true(bad))
  record_check("fail", combine_conditions("both", tape$path$live, bad))
}

record_check <- function(kind, flag) {
  guard <- if (is.null(tape$batch)) TRUE else tape$path$guard
  if (length(flag$cells) > 1) flag <- plain_sum(flag)
  record(kind, 0, list(flag), guard = guard)
  tape$checks <- c(tape$checks, tape$cells)
}
