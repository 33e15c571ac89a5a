# Evaluates an expression on whole columns of draws. A value is a batch, or an
# ordinary R value that is the same at every draw. R computes each call at the
# first draw, which settles its type, names and dimensions; a rule gives the
# columns. Anything without a rule gives NULL, and is left to evaluate_each().
try_vectorise <- function(expr, context) {
  frame <- new.env(parent = context$batches)
  tryCatch(
    suppressWarnings(vectorise(expr, frame, context$count)),
    error = function(error) NULL
  )
}

vectorise <- function(expr, frame, count) {
  if (!is.call(expr)) {
    return(eval(expr, frame))
  }
  name <- known_function(expr[[1]], frame)
  args <- as.list(expr)[-1]
  walk <- function(expr) vectorise(expr, frame, count)
  if (name %in% names(syntax_rules)) {
    return(syntax_rules[[name]](args, walk, frame))
  }
  given <- !vapply(args, rlang::is_missing, TRUE)
  args[given] <- lapply(args[given], walk)
  apply_rule(name, args, count)
}

apply_rule <- function(name, args, count) {
  f <- standard_function(name)
  varying <- vapply(args, is_batch, TRUE)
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
  if (name %in% c("which.max", "which.min")) first <- unname(first)
  # The other draws may need a wider type than the first, as in ifelse().
  first[] <- c(first[0], unlist(lapply(columns, `[`, 0)), first)
  new_batch(first, lapply(unname(columns), as.vector, typeof(first)))
}

most_vectorised <- 5e7

first_value <- function(x) {
  if (rlang::is_missing(x) || !is_batch(x)) rlang::maybe_missing(x) else x$first
}

# Functions go by identity, since a user may define their own `max`.
known_function <- function(head, frame) {
  if (rlang::is_call(head, "::")) {
    name <- as.character(head[[3]])
    f <- eval(head, baseenv())
  } else {
    name <- as.character(head)
    stopifnot(is.name(head))
    f <- get(name, frame, mode = "function")
  }
  stopifnot(name %in% pure_functions, identical(f, standard_function(name)))
  name
}

standard_function <- function(name) get(name, asNamespace("stats"))

as_columns <- function(x, count = 1) {
  if (is_batch(x)) {
    return(x$columns)
  }
  stopifnot(is.atomic(x), !is.object(x))
  lapply(unname(x), rep_len, count)
}

elementwise_columns <- function(f, args, size, count) {
  if (!is.primitive(f)) {
    args <- as.list(match.call(f, as.call(c(f, args))))[-1]
  }
  flags <- rlang::names2(args) %in% c("log", "lower.tail", "log.p", "na.rm")
  stopifnot(!vapply(args[flags], is_batch, TRUE))
  # ifelse() takes its length from the test alone.
  columns <- lapply(
    args[!flags], as_columns, if (identical(f, ifelse)) count else 1
  )
  stopifnot(size %% lengths(columns) == 0)
  columns <- .mapply(f, lapply(columns, rep_len, size), args[flags])
  lapply(columns, function(x) if (length(x) == 1) rep(x, count) else x)
}

# Applies `f` to the numbers of the columns, to see where each one goes.
gather_columns <- function(f, args, count) {
  data <- if (identical(f, c)) seq_along(args) else 1
  stopifnot(
    !vapply(args[-data], is_batch, TRUE),
    !names(args) %in% c("recursive", "use.names", "mode"),
    !identical(f, diag) || is.matrix(args[[1]]$first)
  )
  columns <- list()
  for (i in data) {
    own <- as_columns(args[[i]], count)
    slots <- length(columns) + seq_along(own)
    args[[i]] <- `attributes<-`(slots, attributes(first_value(args[[i]])))
    columns <- c(columns, own)
  }
  slots <- do.call(f, args)
  stopifnot(is.integer(slots), !anyNA(slots))
  columns[c(slots)]
}

# A rule for a function of all the elements of all its arguments.
fold_rule <- function(f) {
  function(args, count) list(f(do.call(c, lapply(args, as_columns, count))))
}

# A rule for a function of one vector, from a function of its columns.
vector_rule <- function(f) {
  function(args, count) {
    stopifnot(length(args) == 1, length(dim(args[[1]]$first)) < 2)
    f(args[[1]]$columns)
  }
}

column_mean <- function(columns) rowMeans(do.call(cbind, columns))

column_variance <- function(columns) {
  stopifnot(length(columns) > 1)
  mean <- column_mean(columns)
  squares <- Reduce(function(sum, x) sum + (x - mean)^2, columns, 0)
  squares / (length(columns) - 1)
}

which_largest <- function(columns) {
  best <- do.call(pmax, columns)
  stopifnot(!anyNA(best))
  found <- integer(length(best))
  for (i in rev(seq_along(columns))) found[columns[[i]] == best] <- i
  list(found)
}

matrix_product <- function(args, count) {
  firsts <- lapply(args, first_value)
  size <- dim(firsts[[1]] %*% firsts[[2]])
  left <- matrix(as_columns(args[[1]]), nrow = size[1])
  right <- matrix(as_columns(args[[2]]), ncol = size[2])
  cells <- expand.grid(i = seq_len(size[1]), j = seq_len(size[2]))
  Map(cells$i, cells$j, f = function(i, j) {
    Reduce(`+`, Map(function(a, b) as.double(a) * b, left[i, ], right[, j]))
  })
}

column_rules <- list(
  sum = fold_rule(function(x) rowSums(do.call(cbind, x))),
  prod = fold_rule(function(x) Reduce(`*`, x, 1)),
  min = fold_rule(function(x) do.call(pmin, x)),
  max = fold_rule(function(x) do.call(pmax, x)),
  any = fold_rule(function(x) Reduce(`|`, x, FALSE)),
  all = fold_rule(function(x) Reduce(`&`, x, TRUE)),
  mean = vector_rule(function(x) list(column_mean(x))),
  var = vector_rule(function(x) list(column_variance(x))),
  sd = vector_rule(function(x) list(sqrt(column_variance(x)))),
  range = vector_rule(function(x) list(do.call(pmin, x), do.call(pmax, x))),
  diff = vector_rule(function(x) Map(`-`, x[-1], x[-length(x)])),
  cumsum = vector_rule(function(x) {
    Reduce(`+`, x, 0L, accumulate = TRUE)[-1] |> as.list()
  }),
  which.max = vector_rule(which_largest),
  which.min = vector_rule(function(x) which_largest(lapply(x, `-`))),
  `%*%` = matrix_product
)

# One logical value at each draw, none of them missing.
condition_column <- function(x) {
  columns <- as_columns(x)
  stopifnot(length(columns) == 1, is.logical(columns[[1]]))
  stopifnot(!anyNA(columns[[1]]))
  columns[[1]]
}

# A branch is computed at every draw, so it must not assign.
branch <- function(expr, walk) {
  stopifnot(is.null(bound_names(expr)))
  walk(expr)
}

logical_rule <- function(f) {
  function(args, walk, frame) {
    sides <- lapply(args, function(x) condition_column(branch(x, walk)))
    value <- f(sides[[1]], sides[[2]])
    if (length(value) == 1) value else new_batch(value[1], list(value))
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
  new_batch(value[1], list(value))
}

# Batches drop the names that change from draw to draw, so only two cases are
# safe: a variable's own names, and the label of its largest or smallest.
vectorise_names <- function(args, walk, frame) {
  inner <- args[[1]]
  if (!rlang::is_call(inner, c("which.max", "which.min"), n = 1)) {
    value <- walk(inner)
    own <- is.name(inner) && !is_name_in(inner, names(frame))
    stopifnot(own || !is_batch(value))
    return(names(first_value(value)))
  }
  labels <- vectorise_names(list(inner[[2]]), walk, frame)
  stopifnot(!is.null(labels))
  value <- labels[walk(inner)$columns[[1]]]
  new_batch(value[1], list(value))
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
    stopifnot(!is_batch(value))
    do.call(`$`, list(value, args[[2]]))
  },
  `&&` = logical_rule(`&`), `||` = logical_rule(`|`),
  `if` = vectorise_if, names = vectorise_names
)

elementwise_functions <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "!",
  "&", "|", "xor", "abs", "sign", "sqrt", "exp", "expm1", "log", "log1p",
  "log2", "log10", "floor", "ceiling", "trunc", "round", "signif", "sin", "cos",
  "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "atanh",
  "gamma", "lgamma", "beta", "lbeta", "pmin", "pmax", "ifelse", "is.na",
  "is.finite", "as.numeric", "as.double", "as.integer",
  outer(c("d", "p", "q"), FUN = paste0, c(
    "norm", "lnorm", "t", "logis", "exp", "gamma", "beta", "chisq", "binom",
    "pois", "unif", "cauchy", "weibull"
  ))
)
gather_functions <- c(
  "[", "[[", "c", "t", "rev", "diag", "unname", "drop", "rep"
)
shape_functions <- c("length", "dim", "nrow", "ncol", "seq_along")

# The last of these are computed only where no argument depends on the draw.
pure_functions <- c(
  names(syntax_rules), names(column_rules), elementwise_functions,
  gather_functions, shape_functions, ":", "%in%", "seq", "seq_len", "median",
  "quantile", "paste", "paste0", "as.character", "levels", "setdiff", "matrix"
)
