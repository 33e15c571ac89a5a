#' Several correlated outcomes, with missing cells
#'
#' Fits \eqn{y_i \sim N_p(\theta, \Sigma)} to the rows of a table by Gibbs
#' sampling. Missing cells are drawn within the chain, so every observed value
#' counts.
#'
#' Under the semi-conjugate prior \eqn{\theta \sim N(\mu_0, \Lambda_0)} and
#' \eqn{\Sigma \sim \mathrm{inverse\ Wishart}(\nu_0, S_0)}, the sampler draws
#' each row's missing cells given its observed ones, and then
#' \deqn{\Sigma \mid \theta, y \sim \mathrm{inverse\ Wishart}(\nu_0 + n,
#'   S_0 + \sum_i (y_i - \theta)(y_i - \theta)^T)}
#' \deqn{\theta \mid \Sigma, y \sim N(\Lambda_n (\Lambda_0^{-1} \mu_0 +
#'   n \Sigma^{-1} \bar y), \Lambda_n), \quad
#'   \Lambda_n^{-1} = \Lambda_0^{-1} + n \Sigma^{-1}}
#' Under a conjugate or flat prior for \eqn{\theta}, the two are one block.
#'
#' Rows are grouped by their pattern of missing cells, and each group is reduced
#' once to at most \eqn{p} rows. So the cost of an iteration depends on the
#' patterns, and not on \eqn{n}.
#'
#' @section Priors:
#' | Key | Takes | Default |
#' |---|---|---|
#' | `theta` | mvnormal, normal, conjugate, flat, fixed | sds \eqn{10 s_j} |
#' | `Sigma` | inv_wishart, jeffreys, fixed | df \eqn{p}, scale \eqn{D} |
#'
#' See [multivariate_priors]. The default for `theta` is at the columns' means,
#' and widens if your prior puts the variances higher. \eqn{D} is diagonal, so
#' it favours no sign of any correlation. It holds each column's residual
#' variance given the other columns, estimated by EM from every observed cell.
#' So a tight relation stays tight, and columns that are never seen together get
#' a wide partial correlation. \eqn{D} is larger where rows are so few
#' that they would fit some relation exactly by chance.
#'
#' With under about \eqn{4p} rows, this and any other weak inverse Wishart prior
#' understate the variance of a column given all the others, so [imputations()]
#' are too confident, and warn of it. Then fit fewer columns, or give a prior
#' with a larger `df`.
#'
#' Constant and collinear columns need your own proper prior for `Sigma`.
#' `prior_jeffreys()` needs complete rows that span all \eqn{p} dimensions.
#'
#' @section Data:
#' Whether a cell is missing may depend on the observed cells, but not on its
#' own value. Rows with no values are dropped and counted in a message. A column
#' with no values, infinite values, text and factors are errors. A last row of
#' totals, or a first column of row numbers, earns a warning.
#'
#' There may be up to 300 columns, with values below 1e90 in size and spreads
#' above 1e-90. A draw holds \eqn{p + 2 p^2} numbers, so with many columns use
#' `keep`.
#'
#' @section Methods:
#' * [imputations()] gives completed data sets.
#' * `predict(fit)` gives a new row for each draw. `predict(fit, newdata)` draws
#'   the missing cells of `newdata` given its other cells. If it has several
#'   rows, the columns of the result are named `column[row]`.
#' * `simulate()` gives complete replicates, each a matrix.
#' * `plot(fit, "ellipses", columns = )` draws the fitted contours over two
#'   columns of the data. `plot(fit, "predictive")` also takes `columns`.
#'
#' @param y A numeric matrix or data frame, with a column for each outcome.
#' @param prior A list of [multivariate_priors], keyed by variable name.
#' @param init Starts, as in [run_controls]: `theta` is a vector and `Sigma` a
#'   matrix.
#' @inheritParams gibbs_normal
#' @inheritParams run_controls
#' @return An [ergodic_fit] with the variables `theta[column]`, `Sigma[a,b]` and
#'   the correlations `rho[a,b]`.
#' @references P. D. Hoff (2009). *A First Course in Bayesian Statistical
#'   Methods*, chapter 7. Springer.
#' @examples
#' fit <- gibbs_mvnormal(airquality[1:4])
#' fit
#' plot(fit, "ellipses", columns = c("Temp", "Ozone"))
#'
#' # Ozone on a hot, still day
#' day <- data.frame(Ozone = NA, Solar.R = NA, Wind = 4, Temp = 92)
#' quantile(predict(fit, day)[, "Ozone"], c(0.025, 0.5, 0.975))
#' @export
gibbs_mvnormal <- function(y, prior = list(), ..., prior_only = FALSE,
                           draws = 2500, warmup = NULL, thin = NULL, chains = 4,
                           init = NULL, keep = NULL, seed = NULL,
                           cores = getOption("mc.cores", 2),
                           parallel = "threads", quiet = FALSE,
                           checkpoint = NULL) {
  check_no_dots(...)
  controls <- check_controls()
  prior_only <- check_flag(prior_only)
  data <- if (missing(y) && prior_only) {
    no_outcomes(prior)
  } else {
    mvnormal_data(y, controls$quiet)
  }
  prior <- mvnormal_priors(prior, data, prior_only)
  model <- mvnormal_model(data, prior, prior_only)
  if (!prior_only) check_mvnormal_proper(data, model$inputs)
  start <- mvnormal_start(controls, model, data)
  fit_model(model, controls, start, match.call(), prior)
}

no_outcomes <- function(prior) {
  columns <- prior_columns(prior)
  list(
    y = matrix(0, 0, length(columns), dimnames = list(NULL, columns)),
    mean = numeric(length(columns))
  )
}

# `given` is the user's table, `y` its rows that hold values, and `pairs` the
# number of rows in which each two columns are both observed.
mvnormal_data <- function(given, quiet) {
  check_supplied(given, "y")
  if (inherits(given, "tbl_lazy")) given <- fetch(given)
  y <- outcome_matrix(given)
  warn_row_numbers(y)
  columns <- describe_columns(y)
  pairs <- matrix(nrow(y), ncol(y), ncol(y))
  if (anyNA(y)) {
    y <- drop_rows(y, rowSums(!is.na(y)) > 0, "no values", quiet)
    pairs <- crossprod(!is.na(y))
  }
  data <- c(
    list(
      given = given, y = y, pairs = pairs,
      patterns = pattern_inputs(y, columns$mean)
    ),
    columns
  )
  c(data, estimate_spread(data))
}

# The number of complete rows and, if there are enough of them to tell, their
# covariance and the columns that are constant or collinear in them.
complete_spread <- function(y) {
  if (anyNA(y)) y <- y[stats::complete.cases(y), , drop = FALSE]
  if (nrow(y) <= ncol(y)) {
    return(list(n = nrow(y)))
  }
  covariance <- unname(stats::cov(y))
  collinear <- colnames(y)[dependent_columns(covariance)]
  list(n = nrow(y), covariance = covariance, collinear = collinear)
}

mvnormal_priors <- function(prior, data, prior_only) {
  columns <- colnames(data$y)
  slots <- vector_slots(
    length(columns), c("mvnormal", "normal", "flat", "fixed"),
    c("jeffreys", "fixed")
  )
  prior <- check_priors(prior, slots, prior_only)
  if (nrow(data$y) == 0 && length(prior) < 2) abort_no_priors()
  prior <- with_default(prior, slots$Sigma, default_covariance_prior(data))
  guess <- covariance_guess(encode_sigma_prior(prior$Sigma, columns))
  prior |>
    with_default(slots$theta, default_vector_prior(data, diag(guess))) |>
    in_slot_order(slots)
}

own_prior_remedy <- ", or give a proper {.arg prior} for {.code Sigma}"

default_covariance_prior <- function(data) {
  y <- data$y
  if (any(data$variance == 0)) {
    abort_dependent(colnames(y)[data$variance == 0], TRUE, own_prior_remedy)
  }
  if (length(data$collinear) > 0) {
    abort_dependent(data$collinear, FALSE, own_prior_remedy)
  }
  scale <- structure(diag(data$scale, ncol(y)), dimnames = dimnames(y)[c(2, 2)])
  prior_inv_wishart(ncol(y), scale)
}

default_vector_prior <- function(data, guess) {
  variance <- pmax(data$variance, guess)
  if (any(variance == 0)) {
    abort_dependent(colnames(data$y)[variance == 0], TRUE, own_prior_remedy)
  }
  spread <- diag(default_prior_width^2 * variance, length(variance))
  prior_mvnormal(data$mean, spread)
}

# Jeffreys's prior lets Sigma collapse onto any plane that holds the complete
# rows, and theta's prior mean if that is tied to Sigma.
check_mvnormal_proper <- function(data, inputs) {
  y <- data$y
  if (inputs$prior_df == 0) {
    rows <- rbind(
      y[stats::complete.cases(y), , drop = FALSE],
      if (inputs$prior_n > 0) inputs$prior_mean
    )
    few <- nrow(rows) <= ncol(y)
    flat <- if (few) colnames(y) else complete_spread(rows)$collinear
    if (length(flat) > 0) {
      abort(c(
        "{.fn prior_jeffreys} makes the posterior improper for these data.",
        x = "The complete rows are {if (few) 'too few for' else
             'constant or collinear in'} {.val {shorten(flat, 10)}}.",
        i = "Give {.code Sigma} a proper {.arg prior}."
      ))
    }
  }
  apart <- which(data$pairs == 0 & upper.tri(data$pairs), arr.ind = TRUE)
  if (nrow(apart) > 0 && is.finite(inputs$prior_df)) {
    warn(
      "The columns {.val {colnames(y)[apart[1, ]]}} are never observed together,
       so their correlation rests on the prior."
    )
  }
}

mvnormal_model <- function(data, prior, prior_only) {
  columns <- colnames(data$y)
  p <- length(columns)
  square <- list(columns, columns)
  blocks <- list(theta = list(columns), Sigma = square, rho = square)
  names <- Map(block_names, names(blocks), blocks)
  check_names(rlang::set_names(names$rho), "y")
  inputs <- c(
    list(p = p), encode_vector_priors(prior, columns),
    if (prior_only) pattern_inputs(data$y[0, , drop = FALSE], data$mean),
    if (!prior_only) data$patterns
  )
  diagonal <- c(diag(p) == 1)
  variances <- names$Sigma[diagonal]
  new_model(
    family = "mvnormal", kernel = "mvnormal", inputs = inputs, blocks = blocks,
    title = "Multivariate normal, by Gibbs sampling",
    description = paste0(
      "Rows of ", describe_outcomes(data$y), " are normal with mean theta, ",
      "covariance Sigma and correlations rho.",
      if (anyNA(data$y)) {
        paste(" Missing cells:", format_count(sum(is.na(data$y))), "imputed.")
      }
    ),
    headline = if (is.finite(inputs$prior_n)) "theta" else variances,
    shown = c("theta", variances, names$rho[upper.tri(diag(p))]),
    constant = c(
      if (is.infinite(inputs$prior_n)) names$theta,
      if (is.infinite(inputs$prior_df)) c(names$Sigma, names$rho),
      names$rho[diagonal]
    ),
    prior_only = prior_only, columns = columns, given = plain_table(data$given)
  )
}

# A table without the notes that its readers and its owner have attached.
plain_table <- function(x) {
  needed <- c("names", "row.names", "class", "groups")
  if (is.data.frame(x)) {
    for (name in setdiff(names(attributes(x)), needed)) attr(x, name) <- NULL
  }
  x
}

describe_outcomes <- function(y) {
  paste0(
    toString(format_label(shorten(colnames(y), 8))),
    if (nrow(y) > 0) paste0(" (n = ", format_count(nrow(y)), ")")
  )
}
