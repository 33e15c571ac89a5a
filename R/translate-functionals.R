# Functions that call a function. Like loops, they are batched where they can be.

# The results of `one(i)` for i up to `count`, put together by `combine`, which
# is given a list of them or of stand-ins for them.
trace_each <- function(count, one, combine) {
  batch <- if (can_batch(count)) {
    attempt(NULL, run_batch(seq_len(count), one, function(x) stack_results(x, count)))
  }
  if (!is.null(batch) && !inherits(batch, "error")) {
    return(if (is.null(batch$pool)) combine(batch$items) else take(batch$pool, combine(batch$items)))
  }
  items <- unroll(seq_len(count), one, batch)
  if (identical(attr(combine, "keeps_list"), TRUE)) {
    return(bundle(combine(items)))
  }
  if (all(vapply(items, is_data, NA))) {
    return(fold("list", function(...) combine(list(...)), items))
  }
  numbering <- new_numbering()
  positions <- lapply(items, number, numbering)
  take(pool_of(numbering), combine(positions))
}

# A batch's results as known `items`, or as positions in a `pool`.
stack_results <- function(x, count) {
  if (is_data(x)) {
    return(list(items = if (is_concrete(x)) rep(list(x), count) else as.list(lane_values(x))))
  }
  x <- as_traced(x)
  items <- if (x$size == 1) {
    as.list(seq_len(count))
  } else {
    offsets <- (seq_len(x$size) - 1L) * count
    lapply(seq_len(count), `+`, offsets)
  }
  if (!is.null(x$shape)) items <- lapply(items, `attributes<-`, x$shape)
  cells <- cells_in(x, tape$path$lanes)
  list(items = items, pool = traced(cells, logical = x$logical, node = x$node))
}

# Calls `fun` on the elements of `sequences` in turn, recycled, and on `more`.
map_elements <- function(fun, sequences, more, combine) {
  env <- tape$caller
  sequences <- lapply(sequences, function(x) {
    if (is_concrete(x) && is.object(x)) as.list(x) else x
  })
  sizes <- vapply(sequences, function(x) known(run_named("length", x)), 0)
  count <- if (min(sizes) == 0) 0 else max(sizes)
  trace_each(count, function(i) {
    args <- Map(function(x, size) {
      at <- if (size == count) i else fold("%%", function(i) (i - 1) %% size + 1, list(i))
      run_named("[[", x, at)
    }, sequences, sizes)
    call_function(fun, c(args, more), env)
  }, combine)
}

labels_of <- function(x, use_names = TRUE) {
  if (is_varying(x)) {
    labels <- run_named("names", x)
    return(if (is_concrete(labels)) labels else rep(vague_name, size_of(x)))
  }
  labels <- if (is_concrete(x) || is_bundle(x)) names(items_of(x)) else names(template(numbers(x)))
  if (is.null(labels) && is.character(x) && use_names) x else labels
}

combine_by <- function(labels, simplify) {
  force(labels)
  as_list <- isFALSE(known(simplify))
  structure(keeps_list = as_list, function(items) {
    names(items) <- labels
    if (as_list || length(items) == 0) {
      items
    } else {
      simplify2array(items, higher = identical(simplify, "array"))
    }
  })
}

trace_sapply <- function(x, fun, dots = NULL, simplify = TRUE, use_names = TRUE) {
  combine <- combine_by(labels_of(x, known(use_names)), simplify)
  map_elements(fun, list(x), dots, combine)
}

trace_vapply <- function(x, fun, fun_value, dots = NULL, use_names = TRUE) {
  labels <- labels_of(x)
  if (is.logical(known(fun_value))) fun_value <- fun_value + 0L
  map_elements(fun, list(x), dots, function(items) {
    values <- vapply(`names<-`(items, labels), identity, fun_value, USE.NAMES = known(use_names))
    if (length(items) > 0 && all(vapply(items, is.logical, NA)) && is.integer(fun_value)) {
      storage.mode(values) <- "logical"
    }
    values
  })
}

trace_mapply <- function(fun, dots, moreargs = NULL, simplify = TRUE,
                         use_names = TRUE) {
  combine <- combine_by(if (known(use_names)) labels_of(dots[[1]]), simplify)
  map_elements(fun, dots, items_of(moreargs), combine)
}

trace_apply <- function(x, margin, fun, dots = NULL) {
  env <- tape$caller
  if (is_bundle(x)) x <- run_named("as.matrix", x)
  if (!is_concrete(x)) x <- as_traced(x)
  frame <- if (is_concrete(x)) x else template(x, seq_len(x$size))
  slices <- apply(frame, known(margin), identity, simplify = FALSE)
  attributes(slices) <- NULL
  trace_each(length(slices), function(i) {
    slice <- run_named("[[", slices, i)
    call_function(fun, c(list(if (is_concrete(x)) slice else take(x, slice)), dots), env)
  }, function(items) {
    done <- 0
    apply(frame, margin, function(slice) items[[done <<- done + 1]])
  })
}

trace_tapply <- function(x, index, fun, dots = NULL) {
  env <- tape$caller
  frame <- seq_len(known(run_named("length", x)))
  counts <- tapply(frame, known(index), length)
  groups <- tapply(frame, index)
  is_total <- identical(fun, sum) || identical(fun, mean)
  if (is_total && !is_data(x) && is.null(dots) && !anyNA(c(counts, groups))) {
    sums <- group_sums(as_traced(x), groups, length(counts), attributes(counts))
    return(if (identical(fun, sum)) sums else run_named("/", sums, counts))
  }
  members <- unname(split(frame, groups))
  trace_each(length(members), function(i) {
    group <- run_named("[", x, run_named("[[", members, i))
    call_function(fun, c(list(group), dots), env)
  }, function(items) {
    done <- 0
    tapply(frame, index, function(group) items[[done <<- done + 1]])
  })
}

trace_do_call <- function(what, args) {
  if (!is_listed(args)) refuse("arguments that are not a list")
  check_not_vague(list(names = names(items_of(args))))
  call_function(as_function(what), as.list(items_of(args)))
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
  force(handler)
  function(rule, args) {
    matched <- matched_arguments(rule, args, handler)
    if (is.null(matched$fun)) refuse("a function that is not given")
    matched$fun <- as_function(matched$fun)
    named <- vapply(args, function(x) rlang::is_string(x), NA)
    if (all(vapply(args, is_data, NA)) && !any(named) && is_pure(matched$fun)) {
      check_methods(rule_for(matched$fun)$name, args)
      return(fold(rule$name, rule$fn, args))
    }
    do.call(handler, matched)
  }
}

functional_rules <- function() {
  mappers <- list(
    lapply = function(x, fun, dots = NULL) trace_sapply(x, fun, dots, FALSE, FALSE),
    sapply = trace_sapply, vapply = trace_vapply, mapply = trace_mapply,
    apply = trace_apply, tapply = trace_tapply
  )
  c(lapply(mappers, functional_rule), lapply(list(
    do.call = trace_do_call,
    match.fun = function(fun) as_function(fun),
    assign = function(x, value) {
      check_own_frame(tape$caller)
      if (!is.null(c(tape$batch, tape$context$catch))) refuse("assign() here")
      assign(known(x), value, envir = tape$caller)
    },
    get = function(x) read_variable(as.name(known(x)), tape$caller)
  ), matched_rule))
}
