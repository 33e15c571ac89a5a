# Functions that call a function. Like loops, they are batched if they can be.

# The results of `one(i)` for i up to `count`, put together by `combine`, which
# is given a list of them or of stand-ins for them.
trace_each <- function(count, one, combine, as_list = FALSE) {
  batch <- if (can_batch(count)) {
    attempt_batch(NULL, seq_len(count), one, function(body) {
      run_batch(seq_len(count), body, stack_results)
    })
  }
  if (!is.null(batch) && !inherits(batch, "error")) {
    combined <- by_r(combine(batch$items))
    return(if (is.null(batch$pool)) combined else take(batch$pool, combined))
  }
  items <- unroll(seq_len(count), one, batch)
  if (as_list) {
    return(bundle(by_r(combine(items))))
  }
  if (all_data(items)) {
    return(fold("list", function(...) combine(list(...)), items))
  }
  numbering <- new_numbering()
  positions <- lapply(items, number_cells, numbering)
  take(pool_of(numbering), by_r(combine(positions)))
}

# A batch's results as known `items`, or as positions in a `pool`.
stack_results <- function(x) {
  lanes <- tape$path$lanes
  if (is_data(x)) {
    return(list(items = values_by_lane(x, lanes)))
  }
  x <- as_traced(x)
  offsets <- (seq_len(x$size) - 1L) * length(lanes)
  items <- lapply(seq_along(lanes), `+`, offsets)
  if (!is.null(x$shape)) items <- lapply(items, `attributes<-`, x$shape)
  pool <- traced(cells_in(x, lanes), logical = x$logical, node = x$node)
  list(items = items, pool = pool)
}

# Calls `fun` on the elements of `sequences` in turn, recycled, and on `more`.
map_elements <- function(fun, sequences, more, combine, as_list = FALSE) {
  env <- tape$caller
  sequences <- lapply(sequences, function(x) {
    if (is_concrete(x) && is.object(x)) as.list(x) else x
  })
  sizes <- vapply(sequences, function(x) known(run_named("length", x)), 0)
  count <- if (min(sizes) == 0) 0 else max(sizes)
  element <- function(x, size, i) {
    if (size < count) i <- fold("%%", function(i) (i - 1) %% size + 1, list(i))
    run_named("[[", x, i)
  }
  one <- function(i) {
    call_function(fun, c(Map(element, sequences, sizes, list(i)), more), env)
  }
  trace_each(count, one, combine, as_list)
}

labels_of <- function(x, use_names = TRUE) {
  labels <- if (is_data(x)) run_named("names", x) else names(stand_in(x))
  if (is_varying(labels)) {
    rep(vague_name, known(run_named("length", x)))
  } else if (is.null(labels) && is.character(x) && use_names) {
    x
  } else {
    labels
  }
}

map_and_simplify <- function(fun, sequences, more, labels, simplify) {
  force(labels)
  as_list <- isFALSE(known(simplify))
  combine <- function(items) {
    names(items) <- labels
    if (as_list || length(items) == 0) {
      return(items)
    }
    simplify2array(items, higher = identical(simplify, "array"))
  }
  map_elements(fun, sequences, more, combine, as_list)
}

trace_sapply <- function(x, fun, dots = NULL, simplify = TRUE,
                         use_names = TRUE) {
  labels <- labels_of(x, known(use_names))
  map_and_simplify(fun, list(x), dots, labels, simplify)
}

trace_lapply <- function(x, fun, dots = NULL) {
  trace_sapply(x, fun, dots, simplify = FALSE, use_names = FALSE)
}

trace_mapply <- function(fun, dots, moreargs = NULL, simplify = TRUE,
                         use_names = TRUE) {
  labels <- if (known(use_names)) labels_of(dots[[1]])
  map_and_simplify(fun, dots, items_of(moreargs), labels, simplify)
}

trace_vapply <- function(x, fun, fun_value, dots = NULL, use_names = TRUE) {
  labels <- labels_of(x)
  map_elements(fun, list(x), dots, function(items) {
    # Positions that stand for logical values are integers.
    if (is.logical(known(fun_value)) && is.integer(unlist(items))) {
      fun_value <- fun_value + 0L
    }
    names(items) <- labels
    vapply(items, identity, fun_value, USE.NAMES = known(use_names))
  })
}

# A function that returns each of `items` in turn, so that R's own apply() or
# tapply() can lay them out.
replay <- function(items) {
  done <- 0
  function(...) {
    done <<- done + 1
    items[[done]]
  }
}

trace_apply <- function(x, margin, fun, dots = NULL) {
  env <- tape$caller
  if (is_bundle(x)) x <- run_named("as.matrix", x)
  if (!is_concrete(x)) x <- as_traced(x)
  frame <- if (is_concrete(x)) x else template(x, seq_len(x$size))
  margin <- known(margin)
  slices <- by_r(apply(frame, margin, identity, simplify = FALSE))
  attributes(slices) <- NULL
  one <- function(i) {
    slice <- run_named("[[", slices, i)
    if (!is_concrete(x)) slice <- take(x, slice)
    call_function(fun, c(list(slice), dots), env)
  }
  trace_each(length(slices), one, function(items) {
    apply(frame, margin, replay(items))
  })
}

trace_tapply <- function(x, index, fun, dots = NULL) {
  env <- tape$caller
  frame <- seq_len(known(run_named("length", x)))
  counts <- by_r(tapply(frame, known(index), length))
  groups <- tapply(frame, index)
  is_total <- identical(fun, sum) || identical(fun, mean)
  if (is_total && !is_data(x) && is.null(dots) && !anyNA(c(counts, groups))) {
    return(if (identical(fun, sum)) {
      group_sums(as_traced(x), groups, length(counts), attributes(counts))
    } else {
      means_by_group(as_traced(x), groups, counts)
    })
  }
  members <- unname(split(frame, groups))
  one <- function(i) {
    group <- run_named("[", x, run_named("[[", members, i))
    call_function(fun, c(list(group), dots), env)
  }
  trace_each(length(members), one, function(items) {
    tapply(frame, index, replay(items))
  })
}

trace_do_call <- function(what, args) {
  if (!is_listed(args)) refuse("arguments that are not a list")
  check_not_vague(list(names = names(items_of(args))))
  call_function(as_function(what), as.list(items_of(args)))
}

trace_assign <- function(x, value) {
  check_own_frame(tape$caller)
  if (!is.null(c(tape$batch, tape$context$catch))) {
    refuse("assign() in a long loop or in try()")
  }
  assign(known(x), value, envir = tape$caller)
}

is_vectorized <- function(fn) {
  exists("vectorize.args", environment(fn), inherits = FALSE) &&
    identical(body(fn), body(Vectorize(identity)))
}

# A function made by Vectorize() is mapply() over some of its arguments.
trace_vectorized <- function(fn, args) {
  made <- as.list(environment(fn))
  args <- match_arguments(made$FUN, args)
  if ("..." %in% names(args)) refuse("dots in a function from Vectorize()")
  over <- names(args) %in% made$vectorize.args
  trace_mapply(made$FUN, args[over], args[!over], made$SIMPLIFY, made$USE.NAMES)
}

# With a pure function and known data, R can do all the work itself.
functional_rule <- function(handler) {
  function(rule, args) {
    matched <- matched_arguments(rule, args, handler)
    if (is.null(matched$fun)) refuse("a function that is not given")
    given <- is.function(matched$fun)
    matched$fun <- as_function(matched$fun)
    if (given && all_data(args) && is_pure(matched$fun)) {
      check_methods(rule_for(matched$fun)$name, args)
      return(fold(rule$name, rule$fn, args))
    }
    do.call(handler, matched)
  }
}

functional_rules <- function() {
  mappers <- list(
    lapply = trace_lapply, sapply = trace_sapply, vapply = trace_vapply,
    mapply = trace_mapply, apply = trace_apply, tapply = trace_tapply
  )
  others <- list(
    do.call = trace_do_call, assign = trace_assign,
    match.fun = function(fun) as_function(fun),
    get = function(x) read_variable(as.name(known(x)), tape$caller)
  )
  c(lapply(mappers, functional_rule), lapply(others, matched_rule))
}
