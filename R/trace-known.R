# What R itself computes during translation. Only functions that are listed
# here or have a rule are trusted to have no side effects.

foldable_functions <- c(
  ".isMethodsDispatchOn", "all.equal", "anyDuplicated", "append", "arrayInd",
  "as.character", "as.data.frame", "as.factor", "as.ordered", "as.table",
  "as.ts", "besselJ", "besselK", "besselY", "bitwAnd", "bs", "character",
  "chartr", "class", "complete.cases", "contr.sum", "cut", "cycle",
  "data.matrix", "det", "dhyper", "double", "droplevels", "duplicated",
  "endsWith", "expand.grid", "factor", "fivenum", "format", "formatC",
  "frequency", "gl", "grep", "grepl", "gsub", "identical", "integer",
  "interaction", "intersect", "IQR", "is.double", "is.element", "is.integer",
  "isFALSE", "isTRUE", "levels", "levels<-", "logical", "mad", "mahalanobis",
  "make.names", "match", "merge", "mode", "model.frame", "model.matrix",
  "model.response", "modifyList", "nchar", "nlevels", "ns", "numeric", "nzchar",
  "order", "ordered", "paste", "paste0", "pf", "phyper", "pmatch", "poly",
  "ppoints", "qbeta", "qbinom", "qcauchy", "qchisq", "qf", "qgamma", "qnbinom",
  "qpois", "qr", "qr.coef", "qr.Q", "qr.R", "qr.solve", "qt", "quantile",
  "relevel", "replace", "rle", "scale", "sd", "seq.int", "seq_len", "sequence",
  "setdiff", "splineDesign", "sprintf", "startsWith", "storage.mode<-",
  "strsplit", "sub", "substr", "substring", "svd", "table", "tabulate", "time",
  "tolower", "toupper", "ts", "typeof", "union", "unique", "vector",
  "Vectorize", "weighted.mean", "window"
)

# Calls a pure function on values that are known or varying.
fold <- function(name, fn, args) {
  force(args)
  check_methods(name, args)
  if (!any_of_kind(args, "ergodic_varying")) {
    return(by_r(do.call(fn, lapply(args, as_literal))))
  }
  varies <- vapply(args, is_varying, NA)
  args[varies] <- lapply(args[varies], lane_values)
  varying(by_r(
    fold_at_once(name, fn, args, varies) %||% fold_each(fn, args, varies)
  ))
}

is_bare <- function(x) is.atomic(x) && is.null(attributes(x))

# One vectorised call, where that is sure to give each lane its own value.
fold_at_once <- function(name, fn, args, varies) {
  single <- vapply(args, is_bare, NA) & (varies | lengths(args) == 1)
  if (name %in% c("[", "[[")) {
    if (!varies[1] && all(single[-1])) index_at_once(args[[1]], args[-1])
  } else if (all(single) && name %in% vectorised_functions) {
    do.call(fn, args)
  }
}

vectorised_functions <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "<", "<=", ">", ">=", "==", "!=", "!",
  "&", "|", "abs", "sqrt", "exp", "log", "log1p", "lgamma", "lfactorial",
  "lchoose", "floor", "sin", "cos", "is.na", "is.finite", "as.numeric",
  "as.integer"
)

index_at_once <- function(x, indices) {
  extents <- bare_extents(x, length(indices))
  inside <- function(i, most) is.numeric(i) && isTRUE(all(i >= 1 & i <= most))
  if (length(extents) == length(indices) && all(rlang::names2(indices) == "") &&
        all(mapply(inside, indices, extents))) {
    x[if (length(indices) == 1) indices[[1]] else do.call(cbind, indices)]
  }
}

# The ranges of `count` indices that pick one bare element of x, if they do.
bare_extents <- function(x, count) {
  plain <- is.atomic(x) && all(names(attributes(x)) %in% c("dim", "dimnames"))
  # An element keeps its name if only one dimension has names.
  if (plain && sum(lengths(dimnames(x)) > 0) != 1) {
    if (count == 1) length(x) else dim(x)
  }
}

fold_each <- function(fn, args, varies) {
  columns <- unname(args[varies])
  args <- lapply(args, as_literal)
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

values_by_lane <- function(x, lanes) {
  if (is_concrete(x)) {
    rep(list(x), length(lanes))
  } else {
    as.list(lane_values(x, lanes))
  }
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
    if (any(vapply(values, is.logical, NA) != logical)) logical <- NA
    values <- c(t(matrix(unlist(values, use.names = FALSE), size)))
  }
  list(
    values = values, size = size, shape = shape, logical = logical,
    lanes = lanes
  )
}

check_alike <- function(values, size, shape) {
  numeric <- vapply(values, is.numeric, NA) | vapply(values, is.logical, NA)
  forms <- if (size > 1) unique(lapply(values, dim))
  if (isFALSE(shape) || any(lengths(values) != size) || !all(numeric) ||
        length(forms) > 1) {
    refuse_unlike(
      "values whose shape differs between iterations",
      paste(lengths(values), vapply(values, NROW, 0))
    )
  }
  shape
}
