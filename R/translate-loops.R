# A short loop is unrolled. A long one is batched: its body is traced once, for
# all iterations side by side. If that fails, it is unrolled after all.

shortest_batch <- 5

assigned_names <- function(expr) {
  if (!is.call(expr) || identical(expr[[1]], quote(`function`))) {
    return(character())
  }
  target <- if (rlang::is_call(expr, c("<-", "=", "for"))) expr[[2]]
  while (is.call(target)) target <- target[[2]]
  inner <- lapply(Filter(is.call, as.list(expr)), assigned_names)
  unique(c(as.character(target), unlist(inner)))
}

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
  body <- call[[length(call)]]
  open_ended <- "a loop whose length depends on the parameters"
  test <- if (length(call) == 3) call[[2]] else TRUE
  jumps <- c("break", "next") %in% all.names(body)
  with_target("loop", jumps[1], repeat {
    spend("calls")
    going <- trace_expr(test, env)
    blame(test, env)
    if (!is_concrete(going)) refuse(open_ended)
    if (!going) break
    path <- tape$path
    with_target("iteration", jumps[2], trace_expr(body, env))
    if (isTRUE(test) && !identical(path, tape$path)) refuse(open_ended)
  })
  NULL
}

trace_for <- function(call, env) {
  check_own_frame(env)
  over <- loop_items(trace_expr(call[[3]], env))
  blame(call, env)
  jumps <- c("break", "next") %in% all.names(call[[4]])
  iterate <- function(i) {
    assign(as.character(call[[2]]), run_named("[[", over, i), envir = env)
    with_target("iteration", jumps[2], trace_expr(call[[4]], env))
  }
  count <- known(run_named("length", over))
  if (count == 0) assign(as.character(call[[2]]), NULL, envir = env)
  with_target("loop", jumps[1], run_loop(count, iterate, call, env))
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
  names <- assigned_names(call)
  batch <- function(from) {
    attempt(env, batch_loop(from:count, iterate, names, env, blur = from > 1))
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

# Refuses as soon as the rest is sure to be over the budget.
unroll <- function(indices, iterate, cause = NULL) {
  before <- tape$spent[["calls"]]
  lapply(seq_along(indices), function(done) {
    value <- iterate(indices[done])
    spend("calls")
    spent <- tape$spent[["calls"]] - before
    needed <- spent / done * length(indices)
    if (spent > 1000 && needed > translation_budgets[["calls"]]) {
      if (is.null(cause)) refuse_budget("calls")
      cause$reason <- paste0(cause$reason, ", in a loop too long to unroll")
      stop(cause)
    }
    value
  })
}

# The value of `code`, or else its refusal, with all as it was before.
attempt <- function(env, code) {
  state <- mget(c("path", "context", "checks", "furthest"), tape)
  variables <- variables_of(env)
  undo <- function(error) {
    error <- as_refusal(error)
    list2env(c(state, list(batch = NULL)), tape)
    set_variables(env, variables)
    error
  }
  tryCatch(until_halt(code, refuse("a loop that ends early")), error = undo)
}

# Traces `body(i)` for all the indices at once, and `finish(value)` after it.
run_batch <- function(indices, body, finish) {
  entry <- tape$path
  lanes <- tape$lanes + seq_along(indices)
  tape$lanes <- lanes[length(lanes)]
  tape$batch <- list(
    id = tick(), lanes = lanes, live = entry$live, first_node = tape$count + 1L,
    last_cell = tape$cells
  )
  tape$path <- new_path(entry$live, lanes)
  value <- body(varying(indices))
  if (!identical(tape$path$lanes, lanes)) refuse("a loop that ends early")
  result <- finish(value)
  batch <- tape$batch
  tape$path <- new_path(entry$live, lanes, entry)
  ending <- ending_of(batch)
  tape$batch <- NULL
  tape$path <- entry
  if (!is.null(ending$failed)) fail_if(ending$failed)
  if (!is.null(ending$escaped)) take_escape(ending$escaped, batch$escape)
  result
}

# A return() from inside a batch must give the same value in every lane.
escape_batch <- function(block, outcome) {
  escape <- list(block = block, value = outcome$value)
  if (!is.null(block$env) || has_lanes(outcome$value) ||
        !identical(escape, tape$batch$escape %||% escape)) {
    refuse("a loop that ends early")
  }
  flag <- in_all_lanes(outcome$path$live, outcome$path, tape$batch$lanes)
  tape$batch$escape <- escape
  tape$batch$escapes <- c(tape$batch$escapes, list(flag))
}

# Whether any lane returns, and whether any fails before one has returned.
ending_of <- function(batch) {
  flat <- function(flag) traced(cells_in(flag, batch$lanes))
  escapes <- Reduce(`+`, lapply(batch$escapes, flat))
  failures <- Reduce(`+`, lapply(batch$failures, flat))
  tape$path["lanes"] <- list(NULL)
  if (!is.null(escapes) && isTRUE(batch$rejects)) {
    refuse("a loop that ends early")
  }
  if (!is.null(escapes) && !is.null(failures)) {
    # Nearly always nothing fails, and the order need not be worked out.
    suspect <- plain_sum(failures) > 0
    failed <- under_guard(suspect, {
      plain_sum(failures * (running("add", escapes) == escapes))
    })
    failures <- pick(suspect, failed, 0)
  }
  list(
    failed = if (!is.null(failures)) plain_sum(failures) > 0,
    escaped = if (!is.null(escapes)) plain_sum(escapes) > 0
  )
}

take_escape <- function(escaped, escape) {
  rest <- path_where(escaped, FALSE)
  tape$path <- path_where(escaped, TRUE)
  leave(escape$block, escape$value)
  tape$path <- rest
}

batch_loop <- function(indices, iterate, names, env, blur) {
  stores <- lapply(names, new_store, env, blur)
  for (store in stores) env[[store$name]] <- store
  run_batch(indices, iterate, function(value) {
    finals <- lapply(stores, final_binding)
    for (store in stores) resolve_reads(store)
    check_uses_parameters(stores, length(indices))
    rm(list = names, envir = env)
    list2env(as.list(unlist(finals, recursive = FALSE)), env)
    TRUE
  })
}

# A loop over data alone is better unrolled, so that its results stay known.
check_uses_parameters <- function(stores, count) {
  opened <- vapply(stores, function(store) isTRUE(store$usable), NA)
  if (count > 1000 || !any(opened)) {
    return()
  }
  first <- tape$batch$first_node
  nodes <- tape$nodes[seq(first, length.out = tape$count - first + 1)]
  written <- lapply(stores, function(x) lapply(x$writes, `[[`, "cells"))
  read <- unlist(c(lapply(nodes, `[[`, "args"), written))
  owners <- unique(owners_of(read[read <= tape$batch$last_cell]))
  if (all(vapply(tape$nodes[owners], `[[`, "", "kind") == "constant")) {
    refuse("a loop over data alone")
  }
}

owners_of <- function(cells) {
  if (length(cells) == 0) {
    return(integer())
  }
  findInterval(cells, vapply(tape$nodes, `[[`, 0L, "start"))
}
