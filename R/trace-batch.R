# A batch traces a loop's body once, with its iterations side by side as lanes.

# The value of `code`, or else its refusal, with all as it was before.
attempt <- function(env, code) {
  state <- mget(c("path", "context", "checks", "furthest", "notes"), tape)
  variables <- variables_of(env)
  undo <- function(error) {
    error <- as_refusal(error)
    if (!inherits(error, "ergodic_refusal")) stop(error)
    list2env(c(state, list(batch = NULL)), tape)
    set_variables(env, variables)
    error
  }
  tryCatch(until_halt(code, refuse("a loop that ends early")), error = undo)
}

# As attempt(), for `run(body)`, where `body` traces iterations of `indices`.
# If those differ in form, as ragged groups do, but fall into few kinds, each
# kind takes a path of its own.
attempt_batch <- function(env, indices, body, run) {
  kinds <- rep(1L, length(indices))
  elements <- tape$spent[["elements"]]
  for (round in 1:3) {
    tape$spent[["elements"]] <- elements
    result <- attempt(env, run(function(i) trace_by_kind(kinds, i, body)))
    if (!inherits(result, "error") || is.null(result$forms)) break
    forms <- paste(kinds, result$forms)
    kinds <- match(forms, unique(forms))
    if (max(kinds) > length(indices) / 3) break
  }
  result
}

trace_by_kind <- function(kinds, i, body) {
  force(i)
  count <- max(kinds)
  if (count == 1) {
    return(body(i))
  }
  before <- tape$spent[["calls"]]
  fork_lanes(varying(kinds), function(kind) {
    if (kind > 1) check_pace(before, kind - 1, count)
    body(varying(lane_values(i)))
  })
}

# A refusal that would be lifted if the path's lanes had the same `forms`.
refuse_unlike <- function(reason, forms) {
  refusal <- new_refusal(reason)
  if (is.atomic(forms)) {
    refusal$forms <- forms[match(tape$batch$lanes, tape$path$lanes)]
  }
  stop(refusal)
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
