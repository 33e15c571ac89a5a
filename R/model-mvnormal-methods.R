#' Fill in the missing cells
#'
#' Completes the data of a [gibbs_mvnormal()] fit several times over, for
#' multiple imputation. Each data set takes its own draw of \eqn{\theta} and
#' \eqn{\Sigma}, evenly spaced through the chains. A row's missing cells
#' \eqn{m} are then drawn given its observed cells \eqn{o}:
#' \deqn{y_m \mid y_o \sim N(\theta_m + \Sigma_{mo} \Sigma_{oo}^{-1}
#'   (y_o - \theta_o), \Sigma_{mm} - \Sigma_{mo} \Sigma_{oo}^{-1} \Sigma_{om})}
#' It uses R's generator, so [set.seed()] makes it repeatable.
#'
#' Imputed values are normal, so they can be negative or fractional where the
#' data are not. Fit the logarithm of a column that must stay positive.
#'
#' @param fit A fit from [gibbs_mvnormal()] that kept `theta` and `Sigma`.
#' @param m The number of data sets, up to the number of draws.
#' @param ... Must be empty.
#' @return A list of `m` data sets, each in the form that the data had, with all
#'   their rows.
#' @examples
#' fit <- gibbs_mvnormal(airquality[1:4])
#' completed <- imputations(fit, m = 5)
#' sapply(completed, function(data) coef(lm(Ozone ~ Temp, data)))
#' @export
imputations <- function(fit, m = 5, ...) {
  check_no_dots(...)
  fit <- check_is_fit(fit)
  if (!inherits(fit$model, "mvnormal_model")) {
    abort("{.arg fit} must come from {.fn gibbs_mvnormal}.")
  }
  m <- check_count(m, max = draw_count(fit))
  given <- fit$model$given %||% abort_no_rows()
  y <- outcome_matrix(given)
  check_memory(m, 2 * length(y), "m")
  warn_few_rows(fit, nrow(y), ncol(y))
  incomplete <- !stats::complete.cases(y)
  parameters <- mvnormal_draws(fit)[spaced(draw_count(fit), m), , drop = FALSE]
  filled <- complete_rows(y[incomplete, , drop = FALSE], parameters)
  gaps <- which(colSums(is.na(y)) > 0)
  lapply(seq_len(m), function(i) {
    y[incomplete, ] <- filled[i, , ]
    if (is.data.frame(given)) {
      for (j in gaps) given[[j]] <- y[, j]
    } else {
      # An integer64 would round what it is given.
      if (inherits(given, "integer64")) given <- unclass(given)
      given[] <- y
    }
    given
  })
}

warn_few_rows <- function(fit, n, p) {
  if (is_default_prior(fit$prior$Sigma) && p >= 5 && n < 4 * p) {
    warn(class = "ergodic_few_rows", c(
      "With {n} rows for {p} columns, the imputed values vary too little.",
      i = "Fit fewer columns, or give {.code Sigma} a prior with more
           {.arg df}."
    ))
  }
}

abort_no_rows <- function() abort("This needs data, and the fit has none.")

# A row of theta and Sigma for each draw.
mvnormal_draws <- function(fit) {
  p <- length(fit$model$columns)
  needed_draws(fit, fit$model$variables[seq_len(p + p^2)])
}

mvnormal_rows <- function(fit) {
  model <- fit$model
  y <- if (is.null(model$given)) {
    blank_rows(0, length(model$columns))
  } else {
    outcome_matrix(model$given)
  }
  colnames(y) <- model$columns
  y[rowSums(!is.na(y)) > 0, , drop = FALSE]
}

blank_rows <- function(n, p) matrix(NA_real_, n, p)

# The C code is fastest with rows of one pattern together. `back` restores their
# order.
by_pattern <- function(y, parameters) {
  order <- equal_rows(is.na(y))$order
  list(
    y = y[order, , drop = FALSE], p = ncol(y), parameters = parameters,
    back = order(order)
  )
}

# Draws by rows by columns, with the missing cells drawn.
complete_rows <- function(y, parameters) {
  rows <- by_pattern(y, parameters)
  .Call(C_mvnormal_complete, rows)[, rows$back, , drop = FALSE]
}

# `n` new rows, from one draw's theta and Sigma.
normal_rows <- function(parameters, n, p) {
  rows <- list(y = blank_rows(n, p), p = p, parameters = parameters)
  .Call(C_mvnormal_complete, rows)
}

# Replicates as stats::simulate() shapes them. Each is a column, which is a
# matrix if there are several outcomes, from `generate()` at a random draw.
replicate_rows <- function(parameters, n, columns, nsim, generate) {
  if (n == 0) abort_no_rows()
  p <- length(columns)
  check_memory(n * p + 20, nsim, "nsim")
  chosen <- sample.int(nrow(parameters), nsim, nsim > nrow(parameters))
  sets <- lapply(chosen, function(draw) {
    values <- generate(parameters[draw, ], n, p)
    if (p == 1) c(values) else matrix(values, n, dimnames = list(NULL, columns))
  })
  structure(
    sets, names = paste0("sim_", seq_len(nsim)), row.names = c(NA, -n),
    class = "data.frame"
  )
}

# nolint start: object_name_linter, object_length_linter. S3 methods.
#' @export
explain_failure.mvnormal_model <- function(model, point) abort_singular()

#' @export
count_rows.mvnormal_model <- function(fit) nrow(mvnormal_rows(fit))

#' @export
new_outcome.mvnormal_model <- function(fit) list()

#' @export
predict_new.mvnormal_model <- function(fit, newdata, type) {
  check_choice(type, "draws")
  columns <- fit$model$columns
  y <- blank_rows(1, length(columns))
  if (!is.null(newdata)) y <- new_outcomes(newdata, columns)
  check_memory(draw_count(fit), 3 * length(y), "newdata")
  if (nrow(y) > 1) {
    columns <- paste0(rep(columns, each = nrow(y)), "[", seq_len(nrow(y)), "]")
  }
  new <- complete_rows(y, mvnormal_draws(fit))
  matrix(new, draw_count(fit), dimnames = list(NULL, columns))
}

#' @export
replicate_data.mvnormal_model <- function(fit, nsim) {
  n <- nrow(mvnormal_rows(fit))
  replicate_rows(mvnormal_draws(fit), n, fit$model$columns, nsim, normal_rows)
}

#' @export
log_likelihood.mvnormal_model <- function(fit) {
  rows <- by_pattern(mvnormal_rows(fit), mvnormal_draws(fit))
  .Call(C_mvnormal_log_density, rows)[, rows$back, drop = FALSE]
}

#' @export
fitted_rows.mvnormal_model <- function(fit) {
  y <- mvnormal_rows(fit)
  if (nrow(y) == 0) abort_no_rows()
  theta <- stats::coef(fit, fit$model$variables[seq_len(ncol(y))])
  list(y = y, expected = replace(y, TRUE, rep(theta, each = nrow(y))))
}

#' @export
own_plots.mvnormal_model <- function(fit) {
  list(ellipses = plot_mvnormal, predictive = function(fit, ...) {
    rows <- mvnormal_rows(fit)
    plot_replicated_rows(rows, mvnormal_draws(fit), normal_rows, ...)
  })
}
# nolint end
