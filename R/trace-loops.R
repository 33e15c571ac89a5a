# A short loop is unrolled. A long one is batched: its body is traced once, for
# all iterations side by side. If that fails, it is unrolled after all.

shortest_batch <- 5

# Runs `code` in a block that `target` ("loop" or "iteration") leaves.
with_target <- function(target, wanted, code) {
  if (!wanted) {
    return(code)
  }
  outer <- tape$context
  block <- tape$context[[target]] <- open_block(outer$env)
  until_halt({
    code
    leave(block, NULL)
  })
  tape$context <- outer
  close_block(block)
}

trace_while <- function(call, env) {
  check_own_frame(env)
  counted <- as_counted_loop(call, env)
  if (!is.null(counted)) {
    return(trace_for(counted, env))
  }
  body <- call[[length(call)]]
  open_ended <- "a loop whose length depends on the parameters"
  test <- if (length(call) == 3) call[[2]] else TRUE
  jumps <- c("break", "next") %in% all.names(body)
  with_target("loop", jumps[1], repeat {
    spend("calls")
    going <- trace_expr(test, env)
    blame(test, env)
    if (!is_concrete(going)) refuse(open_ended)
    if (by_r(if (going) FALSE else TRUE)) break
    path <- tape$path
    with_target("iteration", jumps[2], trace_statement(body, env))
    if (isTRUE(test) && !identical(path, tape$path)) refuse(open_ended)
  })
  NULL
}

# `while (i <= n) { ...; i <- i + 1 }` as a `for` loop, which can be batched.
as_counted_loop <- function(call, env) {
  test <- call[[2]]
  if (length(call) != 3 || !is_counting(test, call[[3]], env)) {
    return(NULL)
  }
  from <- trace_expr(test[[2]], env)
  to <- trace_expr(test[[3]], env)
  plain <- all(vapply(list(from, to), \(x) is_bare(x) && is_number(x), NA))
  if (plain && from == round(from) && from < to) {
    last <- if (test[[1]] == "<") ceiling(to) - 1 else floor(to)
    check_budget("iterations", last - from)
    call("for", test[[2]], from + 0:(last - from), call[[3]])
  }
}

is_counting <- function(test, body, env) {
  if (!rlang::is_call(test, c("<", "<="), n = 2, ns = "") ||
        !is.symbol(test[[2]]) || !rlang::is_call(body, "{")) {
    return(FALSE)
  }
  counter <- test[[2]]
  rest <- body[-length(body)]
  calls <- c(setdiff(all.names(test), all.vars(test)), "+")
  all(
    identical(body[[length(body)]], bquote(.(counter) <- .(counter) + 1)),
    !all.vars(test) %in% outside_names(rest)$assigned,
    all.vars(test[[3]]) != deparse(counter),
    !c("next", "assign") %in% all.names(rest),
    vapply(calls, is_base_function, NA, env)
  )
}

trace_for <- function(call, env) {
  check_own_frame(env)
  over <- loop_items(trace_expr(call[[3]], env))
  blame(call, env)
  jumps <- c("break", "next") %in% all.names(call[[4]])
  iterate <- function(i) {
    assign(as.character(call[[2]]), run_named("[[", over, i), envir = env)
    with_target("iteration", jumps[2], trace_statement(call[[4]], env))
  }
  count <- known(run_named("length", over))
  if (count == 0) assign(as.character(call[[2]]), NULL, envir = env)
  first_note <- length(tape$notes) + 1
  with_target("loop", jumps[1], run_loop(count, iterate, call, env))
  if (count > 1 && !jumps[1]) note_overwritten(call[[4]], first_note)
  NULL
}

loop_items <- function(x) {
  if (!is_concrete(x) || !is.object(x)) {
    x
  } else if (is.factor(x)) {
    as.character(x)
  } else {
    unclass(x)
  }
}

# Shapes often settle in the first iteration, so a batch is retried after it.
run_loop <- function(count, iterate, call, env) {
  if (!can_batch(count)) {
    return(unroll(seq_len(count), iterate))
  }
  names <- outside_names(call)$assigned
  batch <- function(from) {
    attempt_batch(env, from:count, iterate, function(body) {
      batch_loop(from:count, body, names, env, blur = from > 1)
    })
  }
  if (inherits(batch(1L), "error")) {
    iterate(1L)
    second <- batch(2L)
    if (inherits(second, "error")) unroll(2:count, iterate, second)
  }
}

# Only one loop is batched at a time: the longest.
can_batch <- function(count) {
  check_budget("iterations", count)
  if (count > 4 * length(tape$batch$lanes) && !is.null(tape$batch)) {
    refuse("a long loop inside a short one")
  }
  count >= shortest_batch && is.null(tape$batch)
}

unroll <- function(indices, iterate, cause = NULL) {
  before <- tape$spent[["calls"]]
  lapply(seq_along(indices), function(done) {
    value <- iterate(indices[done])
    spend("calls")
    check_pace(before, done, length(indices), cause)
    value
  })
}

# Refuses as soon as the rest of `count` rounds is sure to be over the budget.
check_pace <- function(before, done, count, cause = NULL) {
  spent <- tape$spent[["calls"]] - before
  budget <- translation_budgets[["calls"]]
  if (count > budget || (spent > 1000 && spent / done * count > budget)) {
    if (is.null(cause)) refuse_budget("calls")
    cause$reason <- paste0(cause$reason, ", in a loop too long to unroll")
    stop(cause)
  }
}
