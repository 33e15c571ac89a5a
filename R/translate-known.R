# What R itself computes during translation. Only functions that are listed
# here or have a rule are trusted to have no side effects.

foldable_functions <- c(
  "%in%", "all.equal", "anyDuplicated", "as.character", "as.data.frame",
  "as.factor", "basename", "besselI", "besselJ", "besselK", "besselY",
  "bitwAnd", "character", "class", "col", "complete.cases", "cor", "cut",
  "dhyper", "dist", "double", "droplevels", "duplicated", "eigen", "endsWith",
  "expand.grid", "factor", "findInterval", "fivenum", "gl", "grep", "grepl",
  "gsub", "identical", "integer", "interaction", "intersect", "IQR",
  "is.double", "is.element", "is.integer", "levels", "logical", "mad", "match",
  "model.matrix", "na.omit", "nchar", "nlevels", "numeric", "order", "ordered",
  "paste", "paste0", "phyper", "poly", "ppoints", "qbeta", "qbinom", "qchisq",
  "qf", "qgamma", "qnbinom", "qpois", "qr", "qr.Q", "qr.R", "qr.coef",
  "qr.solve", "qt", "quantile", "rank", "relevel", "rle", "seq_len", "sequence",
  "setdiff", "sprintf", "startsWith", "strsplit", "sub", "substr", "substring",
  "svd", "table", "tabulate", "time", "tolower", "toupper", "typeof", "union",
  "unique", "vector", "attributes", "is.environment", "is.call", "mode",
  "cov2cor", "isTRUE", "isFALSE", "append", "replace", "diff", "scale",
  "sd", "det", "weighted.mean", "mahalanobis", "seq", "seq.int", "cov",
  ".isMethodsDispatchOn", "isS4", "isSymmetric", "modifyList", "frequency", "as.ts", "ts", "cycle"
)

# Classes whose own methods are pure and evaluate their arguments as usual.
trusted_classes <- c(
  "factor", "ordered", "data.frame", "tbl_df", "tbl", "groupedData", "Date",
  "difftime", "POSIXct", "POSIXt", "Surv", "formula"
)

# Notes the functions that could be a user's S3 methods, from `env` outwards.
note_methods <- function(env) {
  while (!identical(env, emptyenv()) && !isNamespace(env)) {
    if (any(vapply(tape$scopes, identical, NA, env))) break
    packaged <- startsWith(environmentName(env), "package:") ||
      identical(env, baseenv())
    if (!is_frame(env)) tape$scopes <- c(tape$scopes, env)
    if (!packaged) {
      tape$methods <- c(tape$methods, grep(".", names(env), fixed = TRUE, value = TRUE))
    }
    env <- parent.env(env)
  }
}

implicit_classes <- c(
  "default", "numeric", "double", "integer", "logical", "matrix", "array", "list"
)

# Refuses a call that might dispatch to code that the translator can't see.
check_methods <- function(name, args) {
  if (length(tape$methods) > 0) check_implicit_methods(name)
  for (x in args) {
    if (is_varying(x)) x <- x$values[[1]]
    if (is.environment(x) && is_concrete(x)) check_environment(name, args)
    if (is.object(x) && is_concrete(x)) check_object(name, x)
  }
}

check_implicit_methods <- function(name) {
  if (any(paste0(name, ".", implicit_classes) %in% tape$methods)) {
    # Primitives dispatch only on objects.
    if (!is.primitive(baseenv()[[name]])) refuse("an S3 method of the user's")
  }
}

check_environment <- function(name, args) {
  if (name %in% c("$", "[[") && rlang::is_string(args[[2]])) {
    if (exists(args[[2]], args[[1]], inherits = FALSE)) {
      read_binding(args[[2]], args[[1]])
    }
  } else if (!name %in% c("list", "is.null", "is.environment")) {
    refuse("an environment that may be changed")
  }
}

check_object <- function(name, x) {
  if (isS4(x)) refuse("an S4 object")
  classes <- oldClass(x)
  if (is.list(x)) classes <- c(classes, unlist(lapply(unclass(x), oldClass)))
  for (class in unique(classes)) {
    key <- paste("method", name, class)
    if (is.null(tape$recorded[[key]])) check_class(name, class)
    tape$recorded[[key]] <- TRUE
  }
}

check_class <- function(name, class) {
  registered <- baseenv()[[".__S3MethodsTable__."]]
  suffix <- paste0(".", class)
  trusted <- class %in% c(trusted_classes, plain_classes)
  direct <- paste0(c(name, "Ops", "Math", "Summary"), suffix)
  methods <- if (trusted) direct else Filter(
    function(method) endsWith(method, suffix), names(registered)
  )
  methods <- Filter(is.function, mget(methods, registered, ifnotfound = NA))
  local <- tape$methods[endsWith(tape$methods, suffix)]
  generics <- substr(local, 1, nchar(local) - nchar(suffix))
  generics <- setdiff(generics, c("print", "format", "summary", "plot"))
  if (any(generics %in% c(names(all_rules()), "Ops", "Math", "Summary")) ||
        !all(vapply(methods, is_packaged, NA)) ||
        (!trusted && any(direct[1] == names(methods), is_grouped(name, methods)))) {
    refuse("an S3 method for class ", class)
  }
}

is_grouped <- function(name, methods) {
  is.primitive(baseenv()[[name]]) && !name %in% c("$", "[[", "list", "length") &&
    any(grepl("^(Ops|Math|Summary)[.]", names(methods)))
}

# Calls a pure function on values that are known or varying.
fold <- function(name, fn, args) {
  check_methods(name, args)
  varies <- vapply(args, is_varying, NA)
  if (!any(varies)) {
    return(do.call(fn, args, quote = any(vapply(args, is.language, NA))))
  }
  args[varies] <- lapply(args[varies], lane_values)
  varying(fold_at_once(name, fn, args, varies) %||% fold_each(fn, args, varies))
}

is_bare <- function(x) is.atomic(x) && is.null(attributes(x))

# One vectorised call, where that is sure to give each lane its own value.
fold_at_once <- function(name, fn, args, varies) {
  single <- vapply(args, is_bare, NA) & (varies | lengths(args) == 1)
  if (name %in% c("[", "[[") && !varies[1] && all(single[-1])) {
    index_at_once(args[[1]], args[-1])
  } else if (all(single) && name %in% vectorised_functions) {
    do.call(fn, args)
  } else if (all(single) && name == "if" && is.logical(args[[1]])) {
    if (!anyNA(args[[1]])) args[[1]]
  }
}

vectorised_functions <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "!",
  "&", "|", "abs", "sqrt", "exp", "log", "log1p", "lgamma", "lfactorial",
  "lchoose", "floor", "sin", "cos", "is.na", "is.finite", "as.numeric",
  "as.integer"
)

index_at_once <- function(x, indices) {
  extents <- if (length(indices) == 1) length(x) else dim(x)
  plain <- is.atomic(x) && all(names(attributes(x)) %in% c("dim", "dimnames"))
  if (!plain || length(dim(x)) == 1 || length(extents) != length(indices)) {
    return(NULL)
  }
  inside <- function(i, most) is.numeric(i) && isTRUE(all(i >= 1 & i <= most))
  labelled <- sum(lengths(dimnames(x)) > 0) == 1 && length(indices) > 1
  if (is.null(names(indices)) || all(names(indices) == "")) {
    if (!labelled && all(mapply(inside, indices, extents))) {
      x[drop_single(do.call(cbind, indices))]
    }
  }
}

drop_single <- function(index) if (ncol(index) == 1) c(index) else index

fold_each <- function(fn, args, varies) {
  if (any(vapply(args, is.language, NA))) refuse("code that is passed as data")
  columns <- unname(args[varies])
  symbols <- paste0("x", seq_along(columns))
  args[varies] <- lapply(symbols, as.name)
  formals <- stats::setNames(vector("list", length(symbols)), symbols)
  one <- as.function(c(formals, as.call(c(list(fn), args))), baseenv())
  size <- length(do.call(one, lapply(columns, `[[`, 1)))
  spend("elements", length(columns[[1]]) * (100 + 20 * size))
  .mapply(one, columns, NULL)
}

# `values` has an item for each lane of the path. Bare scalars are kept as one
# vector, and a value that all lanes share is simply known.
varying <- function(values) {
  if (is.list(values) && all(lengths(values) == 1) && is_bare(values[[1]])) {
    joined <- unlist(values)
    if (is_bare(joined) && identical(as.list(joined), values)) values <- joined
  }
  same <- identical(values[[1]], values[[length(values)]]) &&
    identical(values, rep(values[1], length(values)))
  if (same) {
    return(values[[1]])
  }
  symbolic("ergodic_varying", values = values, lanes = tape$path$lanes)
}

lane_values <- function(x, lanes = lanes_of(list(x))) {
  if (identical(x$lanes, lanes)) x$values else x$values[lane_rows(x, lanes)]
}

has_lanes <- function(x) {
  if (is_bundle(x)) {
    any(vapply(x$items, has_lanes, NA))
  } else {
    !is_concrete(x) && (is_masked(x) || !is.null(x$lanes))
  }
}

# A varying value in the form of numbers(): all its lanes must be alike.
stack_lanes <- function(x) {
  lanes <- lanes_of(list(x))
  values <- lane_values(x)
  size <- length(values[[1]])
  shape <- attributes(values[[1]])
  logical <- is.logical(values[[1]])
  if (is.list(values)) {
    for (other in unique(lapply(values, attributes))[-1]) {
      shape <- common_shape(shape, other, size)
      if (isFALSE(shape) || is_vague(shape)) break
    }
    shape <- check_alike(values, size, shape)
    logical <- if (all(vapply(values, is.logical, NA) == logical)) logical else NA
    values <- c(t(matrix(unlist(values, use.names = FALSE), size)))
  }
  list(
    values = values, size = size, shape = shape, logical = logical, lanes = lanes
  )
}

check_alike <- function(values, size, shape) {
  numeric <- vapply(values, is.numeric, NA) | vapply(values, is.logical, NA)
  forms <- if (size > 1) unique(lapply(values, dim))
  if (isFALSE(shape) || any(lengths(values) != size) || !all(numeric) ||
        length(forms) > 1) {
    refuse("values whose shape differs between iterations")
  }
  shape
}
