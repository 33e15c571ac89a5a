#' Bayes factor for a point value
#'
#' Weighs the model in which `variable` equals `at` against the fitted model, in
#' which it has your prior. The Savage-Dickey ratio gives this Bayes factor as
#' the posterior density at `at` over the prior density there:
#' \deqn{B = p(\theta = \mathrm{at} \mid y) / p(\theta = \mathrm{at}).}
#'
#' The posterior density is the variable's full conditional, averaged over the
#' other unknowns on the log scale, so it holds far beyond the last draw:
#'
#' * With normal errors the average is over at most two variances, and is taken
#'   by quadrature. It has no Monte Carlo error, and the variable may be a mean,
#'   a variance or a standard deviation, such as `tau` at zero.
#' * With t errors, or a variance for each of many groups, the variable must be
#'   a mean. The average is over the draws. If `at` lies too far out for them,
#'   short further runs bridge the way, with the mean held at values in between.
#'   They follow the posterior's own mode, and give up after 100 stages. A
#'   further run also stands in for a fit of under 1,000 draws.
#'
#' A Bayes factor depends strongly on how wide the prior is. So the variable
#' needs your own proper prior: a default, improper, conjugate or fixed one is
#' an error. The other variables' priors may be any.
#'
#' @param fit A fit from [gibbs_normal()], [gibbs_compare()] or
#'   [gibbs_hierarchical()].
#' @param variable The name of a variable that has a prior. `"difference"` and
#'   `"delta"` stand in for each other, as do a variance and its root.
#' @param at The point value.
#' @param ... Must be empty.
#' @return A number: above 1 it favours `variable = at`. It prints its direction
#'   in words. The attribute `"log"` is its logarithm, which holds where the
#'   number underflows, and `"mcse"` is that logarithm's Monte Carlo error.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores, prior = list(
#'   mu = prior_normal(50, 25), delta = prior_normal(0, 25),
#'   sigma2 = prior_inv_chisq(1, 100)
#' ))
#' savage_dickey(fit, "difference", at = 0)
#' @export
savage_dickey <- function(fit, variable, at = 0, ...) {
  check_no_dots(...)
  fit <- check_is_fit(fit)
  if (fit$model$prior_only) {
    abort("{.arg fit} has drawn from its prior alone, so it holds no evidence.")
  }
  check_supplied(variable)
  if (!rlang::is_string(variable)) {
    abort_argument("variable", "the name of one variable", variable)
  }
  if (!variable %in% fit$model$variables) {
    abort_unknown("`variable`", variable, fit$model$variables)
  }
  at <- check_location(at)
  result <- log_factor(fit, variable, at)
  new_estimate(
    exp(result[1]), "ergodic_bayes_factor", log = result[1], mcse = result[2],
    hypothesis = paste(format_label(variable), "=", format_number(at, 7))
  )
}

#' @export
print.ergodic_bayes_factor <- function(x, ...) {
  if (is_altered(x)) {
    return(print(plain_estimate(x), ...))
  }
  log_factor <- attr(x, "log")
  error <- attr(x, "mcse")
  digits <- if (isTRUE(error < 0.001)) 4 else 2 + isTRUE(error < 0.01)
  hypothesis <- attr(x, "hypothesis")
  writeLines(wrap_lines(c(
    paste0(
      "Bayes factor for ", hypothesis, ": ", format_exp(log_factor, digits),
      if (isTRUE(error > 0)) {
        paste0(" (Monte Carlo error ", format_percent(error, 1), ")")
      }
    ),
    paste0(
      "The data favour ", if (log_factor < 0) "your prior over ", hypothesis,
      if (log_factor >= 0) " over your prior", ", by ",
      format_exp(abs(log_factor), digits), " to 1."
    )
  )))
  invisible(x)
}

# exp(x) as text, also beyond the range of a double.
format_exp <- function(x, digits) {
  if (abs(x) < 700) {
    return(format_number(exp(x), digits))
  }
  power <- floor(x / log(10))
  sprintf("%se%+.0f", format_number(10^(x / log(10) - power), digits), power)
}

#' @export
as.data.frame.ergodic_bayes_factor <- function(x, ...) {
  as.data.frame(as.vector(x), ..., nm = "bayes_factor")
}
