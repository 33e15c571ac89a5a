#' Standard methods for a fit
#'
#' `coef()` gives the posterior means, and `vcov()` the posterior covariance
#' matrix. `nobs()` counts the observations, or is `NA` for your own density.
#' `tidy()` and `glance()`, from the generics or broom package, give data frames
#' with those packages' column names.
#'
#' @param object,x A fit.
#' @inheritParams summary.ergodic_fit
#' @param ... Must be empty. `nobs()`, `tidy()` and `glance()` ignore them, as
#'   other packages pass their own.
#' @param conf.int,conf.level Whether to give a central interval, and the
#'   probability within it.
#' @return `tidy()` has a row for each variable, with `term`, `estimate` (the
#'   mean), `std.error` (the posterior sd), `conf.low`, `conf.high`, `rhat` and
#'   `ess` (the smaller of bulk and tail). `glance()` has one row, with `nobs`,
#'   `chains`, `draws` (per chain), `warmup`, `thin`, `acceptance_rate`,
#'   `max_rhat`, `min_ess`, `converged` and `engine`.
#' @examples
#' fit <- gibbs_normal(midge)
#' coef(fit)
#' vcov(fit, c("theta", "sigma"))
#' generics::tidy(fit)
#' generics::glance(fit)
#' @name fit_methods
#' @exportS3Method stats::coef ergodic_fit
coef.ergodic_fit <- function(object, variables = NULL, ...) {
  check_no_dots(...)
  check_is_fit(object)
  variable_means(object, select_variables(variables, fit_variables(object)))
}

variable_means <- function(fit, positions = seq_len(dim(fit$draws)[3])) {
  whole <- identical(positions, seq_len(dim(fit$draws)[3]))
  draws <- if (whole) fit$draws else draw_column(fit, positions)
  means <- .colMeans(draws, draw_count(fit), length(positions))
  stats::setNames(means, fit_variables(fit)[positions])
}

#' @rdname fit_methods
#' @exportS3Method stats::vcov ergodic_fit
vcov.ergodic_fit <- function(object, variables = NULL, ...) {
  check_no_dots(...)
  draws <- as.array(object, variables)
  count <- draw_count(object)
  size <- dim(draws)[3]
  check_memory(size, size, "variables")
  # A BLAS product is faster than cov(). Taken about the first draw, it loses
  # nothing to an offset, and is exactly zero for a constant.
  gaps <- draws - rep.int(draws[1, 1, ], rep.int(count, size))
  attributes(gaps) <- list(
    dim = c(count, size), dimnames = list(NULL, dimnames(draws)[[3]])
  )
  squares <- crossprod(gaps) - count * tcrossprod(colMeans(gaps))
  squares / if (count > 1) count - 1 else NA
}

#' @rdname fit_methods
#' @exportS3Method stats::nobs ergodic_fit
nobs.ergodic_fit <- function(object, ...) { # nolint: object_name.
  check_is_fit(object)
  method <- model_family(object$model)$nobs
  sizes <- if (is.null(method)) object$model$data$n else method(object)
  count <- sum(sizes %||% NA)
  if (isTRUE(count > .Machine$integer.max)) count else as.integer(count)
}

# nolint start: object_name_linter. The generics fix these names.
#' @rdname fit_methods
#' @exportS3Method generics::tidy ergodic_fit
tidy.ergodic_fit <- function(x, variables = NULL, conf.int = TRUE,
                             conf.level = 0.95, ...) {
  interval <- check_flag(conf.int)
  table <- summary(x, variables, check_fraction(conf.level))
  # nolint end
  tidied <- data.frame(
    term = table$variable, estimate = table$mean, std.error = table$sd,
    conf.low = table[[4]], conf.high = table[[6]], rhat = table$rhat,
    ess = smaller_ess(table)
  )
  if (interval) tidied else tidied[-(4:5)]
}

#' @rdname fit_methods
#' @exportS3Method generics::glance ergodic_fit
glance.ergodic_fit <- function(x, ...) { # nolint: object_name.
  table <- summary(x)
  extreme <- function(f, x) if (all(is.na(x))) NA_real_ else f(x, na.rm = TRUE)
  data.frame(
    nobs = stats::nobs(x), chains = ncol(x$draws), draws = nrow(x$draws),
    warmup = x$controls$warmup, thin = x$controls$thin,
    acceptance_rate = mean(acceptance_rate(x)),
    max_rhat = extreme(max, table$rhat),
    min_ess = extreme(min, smaller_ess(table)),
    converged = nrow(x$problems) == 0, engine = x$engine
  )
}

#' Fit again with changes
#'
#' Repeats the call that made a fit, with some arguments changed, where you call
#' `update()`. Variables from `transform()` are not carried over.
#'
#' @param object A fit.
#' @param ... Arguments to set, by name; `NULL` restores the default. One
#'   unnamed formula, such as `log(.) ~ .`, updates the fit's own.
#' @param evaluate `FALSE` returns the new call without running it.
#' @return A fit, or a call.
#' @examples
#' fit <- gibbs_compare(score ~ school, data = math_scores)
#' update(fit, prior = list(difference = prior_normal(0, 2)))
#' @exportS3Method stats::update ergodic_fit
update.ergodic_fit <- function(object, ..., evaluate = TRUE) {
  check_is_fit(object)
  evaluate <- check_flag(evaluate)
  env <- parent.frame()
  call <- name_after_dots(object$call, env)
  changes <- lapply(rlang::enquos0(...), rlang::quo_get_expr)
  for (i in seq_along(changes)) {
    name <- rlang::names2(changes)[i]
    if (name %in% c("", "formula", "formula.") && !name %in% names(call)[-1]) {
      call[[2]] <- updated_formula(call[[2]], ...elt(i), env)
    } else if (!is.null(changes[[i]]) || name %in% names(call)) {
      call[[name]] <- changes[[i]]
    }
  }
  if (evaluate) eval(call, env) else call
}

# Gives `metropolis(f, 0.5)` the name `init`, so that a new one replaces it.
name_after_dots <- function(call, env) {
  sampler <- tryCatch(eval(call[[1]], env), error = function(error) {
    abort(c(
      "The fit was made by {.fn {deparse1(call[[1]])}}, which is unknown here.",
      i = "A fit from {.fn lapply} or the like can't be updated, so call its
           sampler again."
    ))
  })
  own <- names(formals(sampler))
  absent <- setdiff(intersect(c("conditionals", "init"), own), names(call))
  unnamed <- which(!nzchar(rlang::names2(call)))[-1]
  filled <- seq_len(min(length(absent), length(unnamed)))
  names(call)[unnamed[filled]] <- absent[filled]
  call
}

updated_formula <- function(old, new, env) {
  old <- eval(old, env)
  if (!inherits(old, "formula") || !inherits(new, "formula")) {
    abort(c(
      "Give each change by name.",
      i = "Only a fit that was made with a formula takes an unnamed formula."
    ))
  }
  stats::update(old, new)
}
