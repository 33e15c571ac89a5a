#' Posterior probability of a statement
#'
#' The share of draws in which `expr` is true, with its Monte Carlo error.
#'
#' @section Expressions:
#' An expression means what it would for one draw at a time, with `theta` a
#' named vector and `Sigma` a matrix: `min(theta)` is the smallest in each draw.
#' Names that are not variables of the fit come from where you wrote it. An
#' assignment must stand in braces, since `x<-1` is so often meant as `x < -1`.
#'
#' An index on a variable is a label, never a position: `theta[46]`,
#' `theta["46"]` and `theta[["46"]]` are the group labelled 46, or an error, and
#' `theta[-46]` is all the others. Logical indices work as usual, and so does a
#' call within the brackets to [which()], [which.max()], [which.min()],
#' [order()], [match()], [length()] or [seq_along()]. Any other value, such as
#' `sort(theta)`, is an ordinary R vector.
#'
#' `y_new` is a new observation from each group, drawn as in
#' [predict()][predict.ergodic_fit], and `y_new["a"]` is that of one group.
#'
#' Arithmetic, comparisons, `if`, indexing, `%*%`, common mathematical and
#' distribution functions, summaries such as `max()`, `mean()` and `rank()`, and
#' your own functions made of these run on all draws at once. An expression with
#' any other function is evaluated draw by draw, which is slower. An expression
#' may nest 100 calls.
#'
#' @param fit A fit, or a named list of independent fits, whose variables then
#'   go by `a$theta`. Their draws are paired up to the number in the smallest.
#'   Fits that share a seed are not independent, and are refused.
#' @param expr An expression that is `TRUE` or `FALSE` at each draw, or a
#'   logical vector.
#' @param ... Must be empty.
#' @return A number for each element of `expr`, which prints with its Monte
#'   Carlo error. That error is its attribute `"mcse"`.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' probability(fit, difference > 0)
#' probability(fit, theta > 50)
#' probability(fit, y_new["school1"] > y_new["school2"])
#'
#' fits <- lapply(split(math_scores$score, math_scores$school), gibbs_normal)
#' probability(fits, school1$sigma > school2$sigma)
#' @export
probability <- function(fit, expr, ...) {
  check_no_dots(...)
  check_supplied(fit)
  check_supplied(expr)
  quosure <- rlang::enquo0(expr)
  several <- is.list(fit) && !is.object(fit) && length(fit) > 0
  fit <- if (several) check_independent(fit) else check_is_fit(fit)
  smallest <- if (several) fit[[which.min(vapply(fit, draw_count, 0))]] else fit
  count <- draw_count(smallest)
  scope <- if (several) joint_scope(fit, count) else fit_scope(fit)
  check_statement(quosure, scope)
  truth <- evaluate_draws(quosure, scope, count)
  check_truth(truth$columns, quosure)
  labels <- shape_labels(truth$first)
  names <- if (length(labels) > 0) {
    gsub("^\\[|\\]$", "", block_names("", labels))
  }
  shares <- vapply(truth$columns, sum, 0) / count
  ess <- vapply(truth$columns, effective_size, 0, ncol(smallest$draws))
  new_estimate(
    stats::setNames(shares, names), "ergodic_probability",
    mcse = sqrt(shares * (1 - shares) / ess), draws = count
  )
}

# A statement about the caller's own `mu` would get a confident 0 or 1.
check_statement <- function(quosure, scope) {
  used <- all.names(rlang::quo_get_expr(quosure))
  own <- attr(scope, "fits") %||% names(scope)
  printed <- vapply(own, grepl, NA, deparse1(quosure), fixed = TRUE) &
    make.names(own) != own
  if (!any(printed, c(used, base_names(used)) %in% c(own, "eval", "get"))) {
    env <- rlang::quo_get_env(quosure)
    unknown <- Filter(\(name) !exists(name, env), all.vars(quosure))
    if (length(unknown) > 0) abort_unknown("variable", unknown[1], names(scope))
    abort(c(
      "{.arg expr} uses no variable of the fit.",
      i = "Write a statement, without quotes, about
           {.or {.code {shorten(names(scope), 10)}}}."
    ))
  }
}

check_truth <- function(columns, quosure) {
  if (!is.logical(columns[[1]])) {
    abort(c(
      "{.arg expr} must be {.code TRUE} or {.code FALSE} at each draw, not
       {describe_value(columns[[1]][1])}.",
      i = "Write a comparison, such as {.code {rlang::as_label(quosure)} > 0}."
    ))
  }
  if (anyNA(columns, recursive = TRUE)) {
    abort(
      "{.arg expr} is {.code NA} in
       {format_count(sum(Reduce(`|`, lapply(columns, is.na))))} of the draws."
    )
  }
}

#' @export
print.ergodic_probability <- function(x, ...) {
  if (is_altered(x)) {
    return(print(plain_estimate(x), ...))
  }
  error <- attr(x, "mcse")
  share <- plain_estimate(x)
  of <- paste("of", format_count(attr(x, "draws")), "draws")
  note <- paste("Monte Carlo error", format_estimate(error, error / 10))
  note[share == 0] <- paste("in none", of)
  note[share == 1] <- paste("in all", of)
  writeLines(paste0(
    if (!is.null(names(x))) paste0(format(format_label(names(x))), "  "),
    format(format_estimate(share, error)), " (", note, ")"
  ))
  invisible(x)
}

#' @export
as.data.frame.ergodic_probability <- function(x, ...) {
  as.data.frame(plain_estimate(x), ..., nm = "probability")
}

check_independent <- function(fits) {
  check_names(fits, "fit")
  fits <- Map(check_is_fit, fits, paste0("fit$", names(fits)))
  seeds <- vapply(fits, function(fit) as.double(fit$controls$seed), 0)
  shared <- names(fits)[seeds %in% seeds[duplicated(seeds)][1]]
  if (length(shared) > 0) {
    abort(c(
      "The fits {.code {shorten(shared)}} share a seed, so their draws are not
       independent.",
      i = "Fit each with its own {.arg seed}."
    ))
  }
  fits
}
