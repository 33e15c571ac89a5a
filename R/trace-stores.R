# A store is a variable that a batched loop assigns. Its reads and writes are
# logged. A read gets alias cells, and when the body is done each is pointed at
# the last write before it, which may be in an earlier iteration. Whatever then
# depends on itself is a recurrence, and the machine runs it step by step.

new_store <- function(name, env, blur) {
  before <- list(env[[name]])
  if (exists(name, env, inherits = FALSE)) names(before) <- name
  store <- list(
    name = name, env = env, before = before, blur = blur, seen = FALSE,
    measured = FALSE, appended = FALSE, named = FALSE, called = FALSE
  )
  `class<-`(list2env(store, parent = emptyenv()), "ergodic_store")
}

# Whether the variable held numbers before the loop.
open_store <- function(store) {
  if (is.null(store$usable)) {
    home <- home_of(store$name, parent.env(store$env))
    value <- if (!is.null(names(store$before))) {
      value_of(store$before[[1]])
    } else if (!is.null(home)) {
      value_of(read_binding(store$name, home))
    } else {
      unusable()
    }
    store$usable <- is.null(value) || is_numbers(value)
    if (store$usable) start_store(store, value)
  }
  store$usable
}

start_store <- function(store, value) {
  initial <- as_traced(value)
  if (store$blur && initial$size == 1 && is.null(initial$shape[["dim"]])) {
    initial$shape <- list(names = vague_name)
  }
  store$initial <- initial
  store$is_null <- is.null(value)
  store$is_data <- is_concrete(value)
  if (store$is_data) store$type <- numbers(value)$values[0]
}

# Code that sees the whole variable, or its length, rules out its growth.
measure_store <- function(store) {
  if (store$is_null) refuse("a vector that grows inside a loop")
  store$measured <- TRUE
}

view_store <- function(store) {
  if (!open_store(store)) refuse("a loop that carries something but numbers")
  store$seen <- TRUE
  initial <- store$initial
  symbolic(
    "ergodic_view",
    store = store, time = tick(), size = initial$size, shape = initial$shape,
    logical = if (isFALSE(initial$logical)) FALSE else NA,
    lanes = tape$path$lanes
  )
}

# `positions` has a row for each lane of the path.
read_view <- function(view, positions) {
  lanes <- lanes_of(list(view))
  if (length(positions) == 0) {
    return(traced(integer(), lanes = lanes))
  }
  alias <- record("alias", length(positions))
  read <- list(
    node = alias$node, positions = positions, lanes = lanes, time = view$time
  )
  view$store$reads <- c(view$store$reads, list(read))
  traced(alias$cells, lanes = lanes, node = alias$node)
}

read_whole <- function(view) {
  measure_store(view$store)
  lanes <- lanes_of(list(view))
  check_budget("elements", 100 * view$size * length(lanes))
  whole <- read_view(view, rep(seq_len(view$size), each = length(lanes)))
  reshaped(whole, view$shape, view$logical, lanes)
}

log_write <- function(store, positions, value) {
  lanes <- tape$path$lanes
  store$is_data <- store$is_data && is_data(value)
  if (store$is_data) store$type <- c(store$type, numbers(value)$values[0])
  value <- as_traced(value)
  cells <- cells_in(value, lanes, length(positions) %/% length(lanes))
  store$writes <- c(store$writes, list(list(
    positions = positions, cells = cells, lanes = lanes, time = tick(),
    logical = value$logical
  )))
}

# Handles x[...] <- value and x[[...]] <- value where x is a store.
write_in_place <- function(target, value, env) {
  store <- if (is.symbol(target[[2]])) env[[as.character(target[[2]])]]
  name <- as.character(target[[1]])[1]
  if (!inherits(store, "ergodic_store") || !name %in% c("[", "[[") ||
        !is_base_function(paste0(name, "<-"), env)) {
    return(FALSE)
  }
  args <- trace_arguments(target, env, name)
  if (!all_data(args[-1]) || (store$is_null && name == "[[")) {
    return(FALSE)
  }
  write_at(args[[1]], view_positions(name, args, growing = TRUE), value)
  TRUE
}

# Handles x <- c(x, more) where x is a store that nothing else touches.
append_in_place <- function(target, value, env) {
  store <- if (!is.null(tape$batch) && is.symbol(target)) env[[deparse(target)]]
  if (!inherits(store, "ergodic_store") || !is_append(value, target, env)) {
    return(FALSE)
  }
  more <- as_traced(trace_expr(value[[3]], env))
  lanes <- tape$batch$lanes
  whole <- identical(tape$path$lanes, lanes) && is_unconditional()
  if (!whole || !is.null(store$writes) || !open_store(store)) {
    refuse("a vector that grows inside a loop")
  }
  positions <- store$initial$size + seq_len(more$size * length(lanes))
  log_write(store, c(t(matrix(positions, more$size))), more)
  store$appended <- TRUE
  store$named <- !is.null(c(store$initial$shape, more$shape))
  TRUE
}

is_unconditional <- function() identical(tape$path$live, tape$batch$live)

is_append <- function(value, target, env) {
  rlang::is_call(value, c("c", "append"), n = 2, ns = "") &&
    is.null(names(value)) && identical(value[[2]], target) &&
    is_base_function(deparse(value[[1]]), env)
}

is_base_function <- function(name, env) {
  identical(find_function(name, env), baseenv()[[name]])
}

# Positions in a plain vector are its indices, even past its end.
view_positions <- function(name, args, growing = name == "[") {
  view <- args[[1]]
  index <- if (length(args) == 2 && is_numbers(args[[2]])) numbers(args[[2]])
  if (growing && is.null(view$shape) && isFALSE(index$logical) &&
        isTRUE(all(index$values >= 1 & index$values < 1e8))) {
    index$values <- trunc(index$values)
    index$shape <- NULL
    return(index)
  }
  measure_store(view$store)
  args[[1]] <- template(view, seq_len(view$size))
  numbers(fold(name, rule_named(name)$fn, args))
}

write_at <- function(view, at, value) {
  lanes <- tape$path$lanes
  positions <- spread_over(at$values, at, at$size, lanes)
  if (anyNA(positions) || !size_of(value) %in% c(1, at$size)) {
    refuse("an assignment that changes a shape inside a loop")
  }
  if (!is_unconditional()) {
    old <- read_view(view, positions)
    operands <- list(tape$path$live, value, old)
    value <- over_elements(pick, operands, at$size, logical = NA)
    if (any(positions > view$size)) measure_store(view$store)
  }
  log_write(view$store, positions, value)
}

# A list of the variable's binding after the loop, or of nothing.
final_binding <- function(store) {
  binding <- store$env[[store$name]]
  if (identical(binding, store)) {
    if (is.null(store$writes)) {
      return(if (!is.null(names(store$before))) store$before)
    }
    value <- written_value(store)
  } else if (store$seen || store$appended) {
    value <- carry_over(store, binding)
  } else {
    if (store$called && may_be_function(binding)) {
      refuse("a function that is not always the same")
    }
    value <- in_last_lane(binding)
  }
  stats::setNames(list(value), store$name)
}

# The next iteration reads what this one leaves, so it must keep its form.
carry_over <- function(store, value) {
  initial <- store$initial
  value <- as_traced(value)
  vague <- initial$size == 1 && is_vague(initial$shape)
  if (value$size != initial$size ||
        !(vague || identical(value$shape, initial$shape)) ||
        (isFALSE(initial$logical) && isTRUE(value$logical))) {
    refuse("a variable that changes its shape inside a loop")
  }
  store$measured <- TRUE
  lanes <- tape$path$lanes
  last <- last_value(store, value)
  log_write(store, rep(seq_len(value$size), each = length(lanes)), value)
  last
}

# One number's last value tells sum_loops() how the loop came to it.
last_value <- function(store, value) {
  last <- in_last_lane(value)
  if (value$size != 1 || !is.null(store$writes) || is.null(value$lanes)) {
    return(last)
  }
  loop <- list(
    initial = store$initial, cells = cells_in(value, tape$path$lanes),
    previous = vapply(store$reads, `[[`, 0L, "node")
  )
  noted <- record("alias", 1, list(last), note = loop)
  reshaped(noted, last$shape, last$logical)
}

last_lane <- function() tape$batch$lanes[length(tape$batch$lanes)]

in_last_lane <- function(x) {
  last <- last_lane()
  if (inherits(x, "ergodic_unusable") && !is.null(x$last)) {
    x$last[[1]]
  } else if (!has_lanes(x)) {
    x
  } else if (is_bundle(x)) {
    bundle(lapply(x$items, in_last_lane), x$rows)
  } else if (!last %in% x$lanes) {
    unusable()
  } else if (is_varying(x)) {
    lane_values(x, last)[[1]]
  } else {
    x <- on_path(new_path(TRUE, last), as_traced(x))
    traced(cells_in(x, last), x$shape, x$logical)
  }
}

# The log's entries as columns, an element to a row.
log_columns <- function(entries) {
  sizes <- vapply(entries, function(x) length(x$positions), 0L)
  column <- function(name) lapply(entries, `[[`, name)
  list(
    position = unlist(column("positions")), cell = unlist(column("cells")),
    lane = unlist(Map(rep_len, column("lanes"), sizes)),
    time = rep(as.integer(unlist(column("time"))), sizes)
  )
}

written_value <- function(store) {
  writes <- log_columns(store$writes)
  in_time <- order(writes$lane, writes$time)
  cells <- store$initial$cells
  cells[writes$position[in_time]] <- writes$cell[in_time]
  if (anyNA(cells)) cells[is.na(cells)] <- cells_of(NA)
  types <- c(store$initial$logical, vapply(store$writes, `[[`, NA, "logical"))
  shape <- store$initial$shape
  if (store$named) shape <- list(names = rep(vague_name, length(cells)))
  value <- traced(cells, shape, all(types))
  if (store$is_data && !is_vague(shape)) {
    return(constant_values(value, typeof(store$type)))
  }
  value
}

# A vector that a loop has filled with data is still known.
constant_values <- function(x, type) {
  owners <- owners_of(x$cells)
  values <- numeric(x$size)
  for (id in unique(owners)) {
    node <- tape$nodes[[id]]
    values[owners == id] <- node$values[x$cells[owners == id] - node$start + 1]
  }
  template(x, as.vector(values, type))
}

resolve_reads <- function(store) {
  writes <- log_columns(store$writes)
  sized <- store$measured || (store$appended && store$seen)
  if (sized && any(writes$position > store$initial$size)) {
    refuse("a vector that grows inside a loop")
  }
  if (is.null(store$reads)) {
    return()
  }
  reads <- log_columns(store$reads)
  both <- Map(c, writes, reads)
  sorted <- order(both$position, both$lane, both$time)
  is_write <- sorted <= length(writes$cell)
  latest <- c(NA, sorted)[cummax(seq_along(sorted) * is_write) + 1][!is_write]
  read <- sorted[!is_write] - length(writes$cell)
  found <- which(writes$position[latest] == reads$position[read])
  cells <- store$initial$cells[reads$position]
  cells[read[found]] <- writes$cell[latest[found]]
  if (anyNA(cells)) cells[is.na(cells)] <- cells_of(NA)
  point_aliases(store$reads, cells)
}

point_aliases <- function(reads, cells) {
  done <- 0L
  for (read in reads) {
    node <- tape$nodes[[read$node]]
    node$args <- list(cells[done + seq_len(node$size)])
    set_item(tape, "nodes", read$node, node)
    done <- done + node$size
  }
}
