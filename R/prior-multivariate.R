#' Priors for mean vectors, covariance matrices and weights
#'
#' These go in the `prior` of [gibbs_mvnormal()], [gibbs_mixture()] and
#' [vb_mixture()], for data with \eqn{p} columns.
#'
#' * `prior_mvnormal()` is \eqn{N(\mathrm{mean}, \mathrm{covariance})}, for
#'   `theta`.
#' * `prior_inv_wishart()` is for `Sigma`. Its density is proportional to
#'   \eqn{|\Sigma|^{-(\mathrm{df} + p + 1) / 2}
#'   \exp(-\mathrm{tr}(\mathrm{scale}\,\Sigma^{-1}) / 2)}, and its mean is
#'   \eqn{\mathrm{scale} / (\mathrm{df} - p - 1)}. Its `df` and `scale` are the
#'   textbook's \eqn{\nu_0} and \eqn{S_0}.
#' * `prior_dirichlet()` is proportional to \eqn{\prod_j w_j^{\alpha_j - 1}},
#'   for `weight`.
#'
#' Several of the [priors] for one number carry over:
#' * `prior_conjugate(mean, n)` is \eqn{N(\mathrm{mean}, \Sigma / n)}.
#' * `prior_normal()` gives every column that prior, independently.
#' * `prior_flat()` is constant, and `prior_jeffreys()` is proportional to
#'   \eqn{|\Sigma|^{-(p + 1) / 2}}.
#' * `prior_fixed()` takes a vector or a matrix.
#' * `prior_inv_chisq()` and `prior_inv_gamma()` suit data with one column.
#'
#' Named values match the data's columns by name, and others by position. One
#' value without a name serves every column. There may be up to 300 columns.
#'
#' @param mean A value for each column, or one for all.
#' @param covariance,scale A symmetric, positive definite matrix. With one
#'   column, a number will do.
#' @param df Degrees of freedom, above \eqn{p - 1}.
#' @param alpha A positive number, which each component gets. The components of
#'   a mixture have no order until it is fitted, so a vector's values must be
#'   equal there.
#' @param ... Must be empty.
#' @inherit priors return
#' @examples
#' guess <- matrix(c(625, 312.5, 312.5, 625), 2)
#' prior_mvnormal(mean = c(50, 50), covariance = guess)
#' prior_inv_wishart(df = 4, scale = guess)
#' prior_dirichlet(c(2, 2, 2))
#' @name multivariate_priors
#' @export
prior_mvnormal <- function(mean, covariance, ...) {
  check_no_dots(...)
  mean <- check_locations(mean)
  covariance <- check_prior_matrix(covariance)
  if (!length(mean) %in% c(1, nrow(covariance))) {
    abort(
      "{.arg mean} has {length(mean)} values, but {.arg covariance} has
       {nrow(covariance)} row{?s}."
    )
  }
  if (length(mean) > 1 && !is.null(names(mean))) {
    check_names(mean, "mean")
    covariance <- by_column(covariance, names(mean), "covariance")
  }
  new_prior("mvnormal", mean = mean, covariance = covariance)
}

#' @rdname multivariate_priors
#' @export
prior_inv_wishart <- function(df, scale, ...) {
  check_no_dots(...)
  df <- check_size(df)
  scale <- check_prior_matrix(scale)
  if (df <= nrow(scale) - 1) {
    abort_argument("df", paste("above", nrow(scale) - 1, "for this scale"), df)
  }
  new_prior("inv_wishart", df = df, scale = scale)
}

#' @rdname multivariate_priors
#' @export
prior_dirichlet <- function(alpha, ...) {
  check_no_dots(...)
  alpha <- as.vector(check_numbers(alpha, positive = TRUE))
  for (end in range(alpha)) check_size(end, arg = "alpha")
  new_prior("dirichlet", alpha = alpha)
}

check_prior_matrix <- function(x, arg = deparse(substitute(x))) {
  check_supplied(x, arg)
  check_column_count(NCOL(x), arg)
  check_covariance(x, arg)
}

check_covariance <- function(x, arg = deparse(substitute(x))) {
  values <- check_numbers(x, arg = arg)
  if (length(values) == 1 && !is.matrix(values)) values <- matrix(values)
  if (!is.matrix(values) || nrow(values) != ncol(values)) {
    abort_argument(arg, "a square matrix", x)
  }
  sds <- sqrt(pmax(diag(values), 0))
  if (any(abs(values) >= 2 * tcrossprod(sds))) {
    abort("{.arg {arg}} must be positive definite.")
  }
  for (end in range(diag(values))) check_size(end, 200, arg)
  correlation <- stats::cov2cor(values)
  labels <- unique(Filter(length, dimnames(values)))
  if (length(labels) > 1 || !all(abs(correlation - t(correlation)) < 1e-8)) {
    abort("{.arg {arg}} must be symmetric, in its values and in its names.")
  }
  if (length(dependent_columns(values)) > 0) {
    abort("{.arg {arg}} must be positive definite.")
  }
  structure((values + t(values)) / 2, dimnames = rep(labels, 2))
}

# A vector or a square matrix, in the order of the data's columns.
by_column <- function(x, columns, arg) {
  p <- length(columns)
  if (!is.matrix(x) && length(x) == 1 && is.null(names(x))) {
    return(rep(x, p))
  }
  if (NROW(x) != p) {
    abort("{.arg {arg}} is for {NROW(x)} column{?s}, not {p}.")
  }
  order <- column_order(rownames(as.matrix(x)), columns, arg)
  if (is.matrix(x)) x[order, order, drop = FALSE] else x[order]
}

column_order <- function(labels, columns, arg) {
  order <- match(columns, labels)
  if (!anyNA(order)) {
    return(order)
  }
  if (!is.null(labels) && length(columns) > 1 && !are_positions(columns)) {
    abort(c(
      "{.arg {arg}} has nothing named {.val {shorten(columns[is.na(order)])}}.",
      i = "Its names are {.val {shorten(labels)}}. Correct or remove them."
    ))
  }
  seq_along(columns)
}

# Each key takes its conjugate family, and the others given here.
vector_slots <- function(p, theta = NULL, sigma = NULL) {
  list(
    theta = list(theta = c("conjugate", theta)),
    Sigma = list(
      Sigma = c("inv_wishart", if (p == 1) c("inv_chisq", "inv_gamma"), sigma)
    )
  )
}

# The inputs that src/models/conjugate-vector.h reads.
encode_vector_priors <- function(prior, columns) {
  c(
    encode_theta_prior(prior$theta, columns),
    encode_sigma_prior(prior$Sigma, columns)
  )
}

encode_theta_prior <- function(prior, columns) {
  family <- prior_family(prior)
  arg <- "prior$theta"
  if (family == "mvnormal" && length(prior$mean) > 1) {
    # Names on either parameter order both.
    labels <- names(prior$mean) %||% rownames(prior$covariance)
    names(prior$mean) <- labels
    dimnames(prior$covariance) <- list(labels, labels)
  }
  mean <- switch(family,
    flat = 0,
    fixed = check_locations(prior$value, arg),
    prior$mean
  )
  list(
    prior_mean = unname(by_column(mean, columns, arg)),
    prior_n = switch(family, conjugate = prior$n, fixed = Inf, 0),
    prior_factor = switch(family,
      mvnormal = t(chol(by_column(prior$covariance, columns, arg))),
      normal = diag(prior$sd, length(columns))
    )
  )
}

encode_sigma_prior <- function(prior, columns) {
  arg <- "prior$Sigma"
  code <- switch(prior_family(prior),
    inv_wishart = list(prior$df, prior$scale),
    fixed = list(Inf, check_prior_matrix(prior$value, arg)),
    jeffreys = list(0, diag(0, length(columns))),
    list(2 * shape_and_scale(prior)[1], matrix(2 * shape_and_scale(prior)[2]))
  )
  list(
    prior_df = code[[1]],
    prior_scale = unname(by_column(code[[2]], columns, arg))
  )
}

# The covariance that an encoded prior centres on: zeros for Jeffreys's.
covariance_guess <- function(code) {
  df <- code$prior_df - nrow(code$prior_scale) + 1
  code$prior_scale / if (is.finite(df) && df > 0) df else 1
}

# Without data, the priors say how many columns there are.
prior_columns <- function(prior) {
  values <- unlist(lapply(if (is.list(prior)) prior, unclass), FALSE)
  values <- Filter(is.numeric, values[!grepl("^weight", names(values))])
  if (length(values) == 0) abort_no_priors()
  labels <- lapply(values, \(x) rownames(as.matrix(x)))
  p <- max(vapply(values, NROW, 0))
  column_labels(Find(\(x) length(x) == p, labels), p, "prior")
}

abort_no_priors <- function() {
  abort("With no data, {.arg prior} must give {.code theta} and {.code Sigma}.")
}
