# Mistakes that only the code of a log density shows, because its values are
# those of some other proper target.

log_arguments <- c(density = "log", probability = "log.p")

# A forgotten `log = TRUE` leaves one term with almost no weight. Where `f` is
# `negative`, its other terms are logarithms however they are written.
check_terms <- function(f, subject, negative) {
  kinds <- result_kinds(f)
  if ("count" %in% kinds) kinds <- kinds[kinds != "probability"]
  plain <- kinds[kinds %in% names(log_arguments)][1]
  logs <- "logarithm" %in% kinds ||
    "sum" %in% kinds && any(c("product", "unknown") %in% kinds) && negative
  if (!is.na(plain) && logs) {
    warn(class = "ergodic_mixed_terms", c(
      "{subject} adds a plain {plain}, from {.fn {names(plain)}}, to
       logarithms.",
      i = "Did you forget {.code {log_arguments[[plain]]} = TRUE} there?"
    ))
  }
}

# A log density is a sum, where a plain one is a product.
is_product <- function(f) {
  kinds <- result_kinds(f)
  length(kinds) > 0 && all(kinds == "product") &&
    !any(grepl("^log|^lgamma$|^lbeta$", all.names(body(f))))
}

# The kinds of the terms that `f` adds up, named by the functions that give
# them. What is not plain to see is "unknown".
result_kinds <- function(f, depth = 0) {
  term_kinds(body(f), new.env(parent = environment(f) %||% baseenv()), depth)
}

# `scope` holds the kinds of the local variables.
term_kinds <- function(code, scope, depth) {
  if (rlang::is_symbol(code) && !rlang::is_missing(code)) {
    return(scope[[as.character(code)]] %||% "unknown")
  }
  if (!rlang::is_call_simple(code) || depth > 30) {
    return("unknown")
  }
  parts <- unname(as.list(code)[-1])
  of <- function(parts) lapply(parts, term_kinds, scope, depth + 1)
  last <- function(kinds) unlist(utils::tail(kinds, 1)) %||% "unknown"
  name <- rlang::call_name(code)
  kinds <- switch(name,
    `+` = , sum = c("sum", unlist(of(parts))),
    `-` = difference_kinds(of(parts), parts),
    `(` = , `{` = , return = , `for` = , with = last(of(parts)),
    sapply = , vapply = unlist(of(Filter(is_function_code, parts))),
    `function` = term_kinds(parts[[2]], new.env(parent = scope), depth + 1),
    `<-` = , `=` = assign_kinds(parts[[1]], last(of(parts[2])), scope),
    `if` = branch_kinds(
      of(Filter(\(part) length(all.vars(part)) > 0, parts[-1])), code, scope
    ),
    `*` = , `/` = , `^` = , prod = "product",
    log = , log1p = , lgamma = "logarithm",
    call_kinds(code, name, scope, depth)
  )
  kinds[!duplicated(kinds)] %||% "unknown"
}

is_function_code <- function(code) rlang::is_call(code, "function")

# A point process rightly subtracts its expected count, which is made of plain
# probabilities.
difference_kinds <- function(sides, parts) {
  last <- length(parts)
  taken <- unlist(if (identical(parts[last], list(1))) sides else sides[last])
  c("sum", if ("probability" %in% taken) "count", unlist(sides))
}

# Branches that give a density on both scales may be right on either.
branch_kinds <- function(branches, code, scope) {
  has <- function(kind) vapply(branches, is.element, TRUE, el = kind)
  if (any(has("density")) && any(has("logarithm") & !has("density"))) {
    for (name in bound_names(code)) scope[[name]] <- "unknown"
    return("unknown")
  }
  unlist(utils::tail(branches, 1))
}

assign_kinds <- function(target, kinds, scope) {
  if (!rlang::is_symbol(target)) kinds <- "unknown"
  for (name in utils::head(all.vars(target), 1)) scope[[name]] <- kinds
  kinds
}

call_kinds <- function(code, name, scope, depth) {
  f <- if (is.null(scope[[name]])) get0(name, scope, mode = "function")
  if (!rlang::is_closure(f) || "..." %in% all.names(code)) {
    return("unknown")
  }
  home <- environment(f)
  argument <- log_arguments[log_arguments %in% names(formals(f))]
  if (identical(home, asNamespace("stats")) && length(argument) == 1 &&
        !startsWith(name, "q")) {
    log <- tryCatch(match.call(f, code)[[argument]], error = function(error) NA)
    kind <- switch(deparse1(log),
      `NULL` = names(argument), `TRUE` = , `T` = "logarithm", "unknown"
    )
    return(stats::setNames(kind, name))
  }
  plain <- !isNamespace(home) && !has_branches(body(f))
  if (plain) result_kinds(f, depth + 10) else "unknown"
}

# A helper that branches may return either scale. A guard that gives -Inf or
# stops is no such branch.
has_branches <- function(code) {
  statements <- if (rlang::is_call(code, "{")) as.list(code)[-1] else list(code)
  is_guard <- function(x) {
    rlang::is_call(x, "if", n = 2) &&
      grepl("^[{ ]*(return.-Inf|stop)[()]", deparse1(x[[3]]))
  }
  "if" %in% all.names(as.expression(Filter(Negate(is_guard), statements)))
}
