#' Extract the draws of a fit
#'
#' @param x A fit.
#' @inheritParams summary.ergodic_fit
#' @param row.names,optional Unused.
#' @return `as.array()` gives iteration by chain by variable. `as.matrix()` has
#'   a column for each variable, with the chains one after another.
#'   `as.data.frame()` is that matrix followed by the columns `.chain`,
#'   `.iteration` and `.draw`.
#' @examples
#' fit <- gibbs_normal(midge)
#' dim(as.array(fit))
#' head(as.data.frame(fit, variables = "theta"))
#' @name draws
#' @export
as.array.ergodic_fit <- function(x, variables = NULL, ...) {
  check_no_dots(...)
  x <- check_is_fit(x)
  if (is.null(check_quoted(variables))) {
    return(x$draws)
  }
  draws_at(x, select_variables(variables, fit_variables(x)))
}

#' @rdname draws
#' @export
as.matrix.ergodic_fit <- function(x, variables = NULL, ...) {
  draws <- as.array(x, variables, ...)
  attributes(draws) <- list(
    dim = c(draw_count(x), dim(draws)[3]),
    dimnames = list(NULL, dimnames(draws)[[3]])
  )
  draws
}

# The generic fixes the name `row.names`, and data.frame() passes arguments of
# its own in the dots.
#' @rdname draws
#' @export
as.data.frame.ergodic_fit <- function(x,
                                      row.names = NULL, # nolint: object_name.
                                      optional = FALSE, ..., variables = NULL) {
  if (!is.null(row.names)) abort("Give {.arg variables} by name.")
  x <- check_is_fit(x)
  extra <- list(...)
  extra$stringsAsFactors <- NULL # nolint: object_name.
  do.call(check_no_dots, extra)
  chosen <- select_variables(variables, fit_variables(x))
  columns <- lapply(chosen, draw_column, fit = x)
  list2DF(c(stats::setNames(columns, fit_variables(x)[chosen]), list(
    .chain = rep(seq_len(ncol(x$draws)), each = nrow(x$draws)),
    .iteration = rep(seq_len(nrow(x$draws)), ncol(x$draws)),
    .draw = seq_len(draw_count(x))
  )))
}

kept_positions <- function(fit, variables) {
  found <- match(variables, fit_variables(fit))
  if (anyNA(found)) {
    abort(c(
      "This needs the draws of
       {.code {shorten(unique(variables[is.na(found)]))}}, which were not
       kept.",
      i = "Add them to {.arg keep}."
    ))
  }
  found
}

# The array of draws, cut to the variables at these positions.
draws_at <- function(fit, positions) {
  draws <- draw_column(fit, positions)
  dim(draws) <- c(dim(fit$draws)[1:2], length(positions))
  names <- list(fit_variables(fit)[positions])
  dimnames(draws) <- replace(dimnames(fit$draws), 3, names)
  draws
}

# The draws of variables that a method needs, with a column for each name.
needed_draws <- function(fit, variables) {
  draw_matrix(fit, kept_positions(fit, variables))
}

draw_matrix <- function(fit, positions) {
  draws <- draw_column(fit, positions)
  dim(draws) <- c(draw_count(fit), length(positions))
  draws
}

# The fit with just these of its draws, as one chain.
pick_draws <- function(fit, picked, variables = fit_variables(fit)) {
  starts <- (kept_positions(fit, variables) - 1) * as.double(draw_count(fit))
  fit$draws <- array(
    fit$draws[c(outer(picked, starts, `+`))],
    c(length(picked), 1, length(variables)), list(NULL, NULL, variables)
  )
  fit
}

# The first `count` draws at each position, chain after chain.
draw_column <- function(fit, positions, count = draw_count(fit)) {
  .Call(C_slices, fit$draws, positions, count)
}

draw_columns <- function(fit, variables, count = draw_count(fit)) {
  lapply(kept_positions(fit, variables), draw_column, fit = fit, count = count)
}

# Whether each variable has one finite value in all its draws.
is_flat <- function(fit, variables) {
  positions <- kept_positions(fit, variables)
  first <- fit$draws[1, 1, positions]
  flat <- is.finite(first) & first == fit$draws[nrow(fit$draws), 1, positions]
  for (i in which(flat)) {
    flat[i] <- all(draw_column(fit, positions[i]) == first[i])
  }
  flat %in% TRUE
}
