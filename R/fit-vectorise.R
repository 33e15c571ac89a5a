# Evaluates an expression on whole columns of draws. A value is drawn, or an
# ordinary R value that is the same at every draw. R computes each call at the
# first draw, which settles its type, names and dimensions; a rule gives the
# columns. Anything without a rule gives NULL, and is left to evaluate_each().
try_vectorise <- function(expr, context) {
  frame <- new.env(parent = context$values)
  tryCatch(
    suppressWarnings(vectorise(expr, frame, context$count)),
    error = function(error) NULL
  )
}

vectorise <- function(expr, frame, count) {
  if (!is.call(expr)) {
    return(eval(expr, frame))
  }
  f <- called_function(expr[[1]], frame)
  walk <- function(expr) vectorise(expr, frame, count)
  if (!is.primitive(f) && !isNamespace(environment(f))) {
    return(vectorise_helper(f, expr, frame, count))
  }
  name <- standard_name(f, expr[[1]])
  args <- as.list(expr)[-1]
  if (name %in% names(syntax_rules)) {
    return(syntax_rules[[name]](args, walk, frame))
  }
  given <- !vapply(args, rlang::is_missing, TRUE)
  args[given] <- lapply(args[given], walk)
  apply_rule(name, args, count)
}

apply_rule <- function(name, args, count) {
  f <- standard_function(name)
  varying <- vapply(args, is_drawn, TRUE)
  firsts <- lapply(args, first_value)
  stopifnot(vapply(firsts, \(x) rlang::is_missing(x) || !is.language(x), TRUE))
  first <- do.call(f, firsts)
  if (!any(varying) || name %in% shape_functions) {
    return(first)
  }
  # A long vector of data at every draw would not fit in memory.
  widest <- max(lengths(firsts[varying]), most_vectorised / count)
  stopifnot(
    is.atomic(first), !vapply(c(list(first), firsts), is.object, TRUE),
    length(first) > 0, c(length(first), lengths(firsts)) <= widest
  )
  columns <- if (name %in% elementwise_functions) {
    elementwise_columns(f, args, length(first), count)
  } else if (name %in% gather_functions) {
    gather_columns(f, args, count)
  } else {
    stopifnot(is.null(names(args)), !vapply(firsts, is.character, TRUE))
    column_rules[[name]](args, count)
  }
  stopifnot(length(columns) == length(first))
  # Names that change from draw to draw are left blank.
  if (name %in% c("which.max", "which.min", "sort") && !is.null(names(first))) {
    names(first)[] <- ""
  }
  # The other draws may need a wider type than the first, as in ifelse().
  first[] <- c(first[0], unlist(lapply(columns, `[`, 0)), first)
  new_drawn(first, lapply(unname(columns), as.vector, typeof(first)))
}

most_vectorised <- 5e7

first_value <- function(x) {
  if (rlang::is_missing(x) || !is_drawn(x)) rlang::maybe_missing(x) else x$first
}

called_function <- function(head, frame) {
  if (rlang::is_call(head, "::")) {
    return(eval(head, baseenv()))
  }
  stopifnot(is.name(head))
  get(as.character(head), frame, mode = "function")
}

# Functions go by identity, since a package may define its own `max`.
standard_name <- function(f, head) {
  name <- as.character(if (is.name(head)) head else head[[3]])
  known <- c(
    names(syntax_rules), names(column_rules), elementwise_functions,
    gather_functions, shape_functions, constant_functions
  )
  stopifnot(name %in% known, identical(f, standard_function(name)))
  name
}

# The body of the user's own function is walked too, with lazy arguments. Both
# sides of a branch are, so a recursion might never end.
vectorise_helper <- function(f, call, caller, count) {
  given <- as.list(match.call(f, call))[-1]
  depth <- sum(attr(caller, "depth"), 1)
  frame <- structure(new.env(parent = environment(f)), depth = depth)
  stopifnot(!"..." %in% names(formals(f)), depth <= 8)
  lapply(names(formals(f)), function(name) {
    delayedAssign(name, assign.env = frame, if (name %in% names(given)) {
      vectorise(given[[name]], caller, count)
    } else {
      vectorise(formals(f)[[name]], frame, count)
    })
  })
  vectorise(body(f), frame, count)
}

standard_function <- function(name) get(name, asNamespace("stats"))

# One logical value at each draw, none of them missing.
condition_column <- function(x) {
  columns <- as_columns(x)
  stopifnot(length(columns) == 1, is.logical(columns[[1]]))
  stopifnot(!anyNA(columns[[1]]))
  columns[[1]]
}

# A branch is computed at every draw, so it must not assign.
branch <- function(expr, walk) {
  stopifnot(length(outside_names(expr)$bound) == 0)
  walk(expr)
}

logical_rule <- function(f) {
  function(args, walk, frame) {
    sides <- lapply(args, function(x) condition_column(branch(x, walk)))
    value <- f(sides[[1]], sides[[2]])
    if (length(value) == 1) value else new_drawn(value[1], list(value))
  }
}

vectorise_if <- function(args, walk, frame) {
  test <- condition_column(walk(args[[1]]))
  if (length(test) == 1) {
    return(walk(args[[if (test) 2 else 3]]))
  }
  sides <- lapply(args[2:3], function(x) as_columns(branch(x, walk)))
  stopifnot(lengths(sides) == 1)
  yes <- sides[[1]][[1]]
  no <- sides[[2]][[1]]
  stopifnot(is.character(yes) == is.character(no))
  value <- ifelse(test, yes, no)
  new_drawn(value[1], list(value))
}

# Names may change from draw to draw, so only two cases are safe: a variable's
# own names, and the label of its largest or smallest.
vectorise_names <- function(args, walk, frame) {
  inner <- args[[1]]
  if (!rlang::is_call(inner, c("which.max", "which.min"), n = 1)) {
    value <- walk(inner)
    own <- is.name(inner) && !is_name_in(inner, names(frame))
    stopifnot(own || !is_drawn(value))
    return(names(first_value(value)))
  }
  labels <- vectorise_names(list(inner[[2]]), walk, frame)
  stopifnot(!is.null(labels))
  value <- labels[walk(inner)$columns[[1]]]
  new_drawn(value[1], list(value))
}

syntax_rules <- list(
  `(` = function(args, walk, frame) walk(args[[1]]),
  `{` = function(args, walk, frame) lapply(args, walk)[[length(args)]],
  `<-` = function(args, walk, frame) {
    stopifnot(is.name(args[[1]]))
    assign(as.character(args[[1]]), walk(args[[2]]), frame)
  },
  `$` = function(args, walk, frame) {
    value <- walk(args[[1]])
    stopifnot(!is_drawn(value))
    do.call(`$`, list(value, args[[2]]))
  },
  `&&` = logical_rule(`&`), `||` = logical_rule(`|`),
  `if` = vectorise_if, names = vectorise_names
)
