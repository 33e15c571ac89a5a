# How each function that fit-vectorise.R knows acts on columns of draws.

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

# These are computed only where no argument depends on the draw.
constant_functions <- c(
  ":", "%in%", "seq", "seq_len", "quantile", "paste", "paste0", "as.character",
  "levels", "setdiff", "matrix"
)

as_columns <- function(x, count = 1) {
  if (is_drawn(x)) {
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
  stopifnot(!vapply(args[flags], is_drawn, TRUE))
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
    !vapply(args[-data], is_drawn, TRUE),
    !names(args) %in% c("recursive", "use.names"),
    !any(vapply(args[-data], is.character, TRUE)) ||
      all(nzchar(unlist(slot_names(first_value(args[[1]]))))),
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

slot_names <- function(x) c(list(as.character(names(x))), dimnames(x))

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

# The order of all the values, draw by draw.
order_in_draws <- function(values, size) {
  stopifnot(!anyNA(values), length(values) <= most_vectorised)
  order(rep(seq_len(length(values) / size), size), values, method = "radix")
}

column_sort <- function(columns) {
  values <- unlist(columns)
  sorted <- values[order_in_draws(values, length(columns))]
  dim(sorted) <- c(length(columns), length(columns[[1]]))
  lapply(seq_along(columns), function(i) sorted[i, ])
}

column_median <- function(columns) {
  middle <- (length(columns) + 1) / 2
  list(column_mean(column_sort(columns)[c(floor(middle), ceiling(middle))]))
}

# Ties are left to R.
column_rank <- function(columns) {
  values <- unlist(columns)
  order <- order_in_draws(values, length(columns))
  stopifnot(diff(matrix(values[order], length(columns))) != 0)
  values[order] <- as.double(seq_along(columns))
  dim(values) <- c(length(columns[[1]]), length(columns))
  lapply(seq_along(columns), function(i) values[, i])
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
  sort = vector_rule(column_sort), median = vector_rule(column_median),
  rank = vector_rule(column_rank),
  which.max = vector_rule(which_largest),
  which.min = vector_rule(function(x) which_largest(lapply(x, `-`))),
  `%*%` = matrix_product
)
