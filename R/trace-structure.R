# Functions that only move numbers about. Each number is replaced by its
# position, R's own function is applied to the positions, and its result says
# which cells to take. Names, recycling and errors are therefore R's.

rearranging_functions <- c(
  "rep", "rep_len", "rep.int", "rev", "t", "matrix", "array", "as.vector",
  "as.matrix", "as.array", "drop", "unname", "unclass", "head", "tail", "aperm",
  "unlist", "simplify2array", "as.list", "split", "toeplitz", "embed", "dim<-",
  "names<-", "dimnames<-", "rownames<-", "colnames<-", "length<-", "class<-",
  "attr<-", "attributes<-", "setNames"
)

# What these say doesn't depend on names or on a 1 x 1 dimension.
kind_queries <- c(
  "length", "lengths", "seq_along", "NROW", "NCOL", "is.null", "is.list",
  "is.atomic", "is.function", "is.character", "is.factor", "is.data.frame",
  "is.object", "is.complex", "oldClass", "inherits", "is.numeric", "is.logical",
  "is.environment", "is.ordered", "is.language", "is.call", "is.symbol", "isS4"
)
shape_queries <- c(
  "names", "dim", "dimnames", "rownames", "colnames", "nrow", "ncol", "row",
  "col", "is.matrix", "is.array", "is.vector", "upper.tri", "lower.tri", "attr",
  "attributes"
)

structure_rules <- function() {
  c(
    rlang::rep_named(rearranging_functions, list(rearrange_first)),
    rlang::rep_named(c(kind_queries, shape_queries), list(query)),
    rlang::rep_named(c("c", "cbind", "rbind"), list(rearrange_all)),
    rlang::rep_named(c("[", "[[", "$"), list(extract_part)),
    rlang::rep_named(c("[<-", "[[<-", "$<-"), list(replace_part)),
    rlang::rep_named(c("as.numeric", "as.double"), list(function(rule, args) {
      if (is_masked(args[[1]])) args[[1]] else retype(args[[1]], identity)
    })),
    list(
      list = function(rule, args) bundle(args),
      data.frame = function(rule, args) new_frame_bundle(args),
      diag = diagonal,
      "diag<-" = function(rule, args) rearrange(rule, args, 1:2),
      stand_in = function(rule, args) stand_in(args[[1]]),
      as.logical = function(rule, args) {
        retype(args[[1]], function(x) x != 0, logical = TRUE)
      },
      as.integer = function(rule, args) {
        retype(args[[1]], function(x) pick(abs(x) < 2^31, trunc(x), NA))
      },
      ifelse = matched_rule(select_elements),
      which = matched_rule(which_true),
      ":" = function(rule, args) span(args[[1]], args[[2]])
    )
  )
}

retype <- function(x, formula, logical = FALSE) {
  if (is_bundle(x)) {
    if (any(lengths(stand_in(x)) != 1)) refuse_value(x)
    x <- run_named("unlist", x)
  }
  if (is_masked(x)) {
    return(masked(retype(x$value, formula, logical), x$mask))
  }
  x <- as_traced(x)
  if (x$size == 0) x else over_elements(formula, list(x), x$size, NULL, logical)
}

is_matrix <- function(x) {
  !is.null(if (is_concrete(x)) dim(x) else x$shape[["dim"]])
}

query <- function(rule, args) {
  x <- args[[1]]
  if (is_either(x)) {
    return(ask_either(x, function(x) run_rule(rule, c(list(x), args[-1]))))
  }
  if (is_masked(x) && rule$name == "length") {
    return(count_masked(x))
  }
  if (!is_bundle(x)) check_type_is_certain(rule$name, numbers(x), args[-1])
  args[[1]] <- stand_in(x)
  if (rule$name %in% shape_queries) check_not_vague(attributes(args[[1]]))
  fold(rule$name, rule$fn, check_data(args))
}

check_data <- function(args) {
  lapply(args, function(x) if (is_varying(x)) x else known(x))
}

# Integers and doubles are never told apart, nor always logical values.
check_type_is_certain <- function(name, x, args) {
  asks_logical <- name %in% c("is.numeric", "is.logical", "is.vector")
  asks_type <- any(unlist(args) %in% c(implicit_classes[1:4]))
  if (asks_type || (asks_logical && is.na(x$logical))) {
    refuse("a type that is not always the same")
  }
}

# A known value of the same form as x.
stand_in <- function(x) {
  if (is_concrete(x)) {
    return(x)
  }
  if (is_bundle(x)) {
    items <- x$items
    items[] <- lapply(items, stand_in_item)
    return(if (is.null(x$rows)) items else list2DF(items, x$rows))
  }
  if (is_view(x)) measure_store(x$store)
  x <- numbers(x)
  template(x, vector(if (isTRUE(x$logical)) "logical" else "double", x$size))
}

stand_in_item <- function(x) {
  if (is_concrete(x) || is_bundle(x) || is_numbers(x)) stand_in(x) else NA
}

rearrange_first <- function(rule, args) {
  at <- 1L
  if (!is.null(names(args)) && !is.primitive(rule$fn)) {
    places <- stats::setNames(as.list(seq_along(args)), names(args))
    at <- match_arguments(rule$fn, places)[[names(formals(rule$fn))[1]]]
  }
  x <- args[[at]]
  if (rule$name %in% c("as.vector", "class<-")) check_same_type(x, args[-at])
  if (rule$name == "attr<-" && !is_data(args[[3]])) args[[3]] <- vague_name
  if (is_masked(x) && rule$name %in% c("as.vector", "unname", "drop")) {
    x
  } else if (is_bundle(x) && !rule$name %in% c("unlist", "simplify2array")) {
    rearrange_list(rule, args, at)
  } else {
    rearrange(rule, args, at)
  }
}

check_same_type <- function(x, mode) {
  changes <- c("integer", "logical", "character", "complex")
  if (!is_bundle(x) && !is_masked(x) && !isFALSE(numbers(x)$logical)) {
    changes <- c(changes, "numeric", "double")
  }
  if (any(unlist(lapply(mode, known)) %in% changes)) refuse("a change of type")
}

rearrange_all <- function(rule, args) {
  options <- c("use.names", "recursive", "deparse.level")
  at <- which(!rlang::names2(args) %in% options)
  if (!any(vapply(args[at], is_listed, NA))) {
    rearrange(rule, args, at)
  } else if (rule$name == "c" && length(at) == length(args)) {
    bundle(do.call(c, lapply(args, as_items)))
  } else if (rule$name == "cbind" && !is.null(rows_of(args[[1]]))) {
    new_frame_bundle(c(items_of(args[[1]]), args[-1]), repair = FALSE)
  } else {
    refuse("a list in place of numbers")
  }
}

diagonal <- function(rule, args) {
  if (length(args) == 1 && size_of(args[[1]]) == 1 && !is_matrix(args[[1]])) {
    refuse("a size that depends on the parameters")
  }
  rearrange_first(rule, args)
}

# Applies the rule's function to `args`, of which those `at` are the data.
rearrange <- function(rule, args, at) {
  numbering <- new_numbering()
  args[at] <- lapply(args[at], number_cells, numbering)
  take(pool_of(numbering), fold(rule$name, rule$fn, check_data(args)))
}

new_numbering <- function() list2env(list(sources = list(), count = 0L))

number_cells <- function(x, numbering) {
  if (is.null(x)) {
    return(NULL)
  }
  if (is_listed(x)) {
    return(lapply(items_of(x), number_cells, numbering))
  }
  if (is_view(x)) measure_store(x$store) else x <- as_traced(x)
  before <- numbering$count
  numbering$count <- before + x$size
  set_item(numbering, "sources", length(numbering$sources) + 1, x)
  template(x, if (x$size > 0) (before + 1L):(before + x$size) else integer())
}

# All the numbered values as one.
pool_of <- function(numbering) {
  sources <- numbering$sources
  if (length(sources) == 1) {
    return(sources[[1]])
  }
  lanes <- lanes_of(sources)
  cells <- lapply(lapply(sources, as_traced), cells_in, lanes)
  logical <- all(vapply(sources, function(x) x$logical, NA))
  cells <- as.integer(unlist(cells, use.names = FALSE))
  spend("elements", length(cells))
  traced(cells, logical = logical, lanes = lanes)
}

# The numbers of `pool` at `positions`, in their shape. NA and 0 stand for
# themselves, as R fills with them.
take <- function(pool, positions) {
  if (is.null(positions)) {
    return(NULL)
  }
  if (is_listed(positions)) {
    spend("calls", length(positions) / 4)
    positions[] <- lapply(positions, take, pool = pool)
    return(bundle(positions))
  }
  if (is_concrete(positions)) check_budget("length", length(positions))
  at <- numbers(positions)
  if (at$logical && at$size > 0) refuse("a change of type")
  take_at(pool, at)
}

take_at <- function(pool, at) {
  lanes <- lanes_of(list(pool, at))
  index <- spread_over(at$values, at, at$size, lanes)
  spend("elements", length(index))
  filled <- anyNA(index) || (length(index) > 0 && min(index) == 0)
  if (filled) {
    numbering <- new_numbering()
    lapply(list(as_traced(pool), c(0, NA)), number_cells, numbering)
    index[index == 0] <- pool$size + 1L
    index[is.na(index)] <- pool$size + 2L
    pool <- `$<-`(pool_of(numbering), "logical", pool$logical)
  }
  if (is_view(pool)) {
    return(reshaped(read_view(pool, index), at$shape, pool$logical, lanes))
  }
  if (!is.null(pool$lanes)) {
    index <- lane_rows(pool, lanes) + (index - 1L) * length(pool$lanes)
  }
  same <- length(index) == length(pool$cells) && isTRUE(is_run(index))
  cells <- if (same) pool$cells else pool$cells[index]
  traced(cells, at$shape, pool$logical, lanes, pool$node)
}

check_labels <- function(x, indices) {
  is_text <- function(i) is.character(if (is_varying(i)) i$values[[1]] else i)
  if (any(vapply(indices, is_text, NA)) && !is_data(x)) {
    check_not_vague(if (is_bundle(x)) list(names = names(x$items)) else x$shape)
  }
}

extract_part <- function(rule, args) {
  x <- args[[1]]
  check_labels(x, args[-1])
  if (is_listed(x)) {
    extract_items(rule, args)
  } else if (!all_data(args[-1])) {
    extract_by_parameters(rule, args)
  } else if (is_view(x)) {
    take_at(x, view_positions(rule$name, args))
  } else {
    rearrange(rule, args, 1L)
  }
}

replace_part <- function(rule, args) {
  x <- args[[1]]
  last <- length(args)
  check_labels(x, args[-c(1, last)])
  if (is_listed(x) || (is.null(x) && rule$name != "[<-")) {
    replace_items(rule, args)
  } else if (!all_data(args[-c(1, last)])) {
    replace_by_parameters(rule, args)
  } else if (rule$name == "$<-" || is_listed(args[[last]])) {
    refuse("a list in place of numbers")
  } else {
    rearrange(rule, args, c(1L, last))
  }
}
