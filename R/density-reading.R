# Mistakes that only the code of a log density shows, because its values are
# those of some other proper target.

# A forgotten `log = TRUE` leaves one term with almost no weight.
check_terms <- function(f, subject) {
  kinds <- result_kinds(f)
  plain <- names(kinds)[kinds == "density"]
  if (length(plain) > 0 && "logarithm" %in% kinds) {
    warn(class = "ergodic_mixed_terms", c(
      "{subject} adds a plain density, from {.fn {plain[1]}}, to logarithms.",
      i = "Did you forget {.code log = TRUE} there?"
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
    `+` = , `-` = , sum = c("sum", unlist(of(parts))),
    `(` = , `{` = , return = , `for` = last(of(parts)),
    `<-` = , `=` = assign_kinds(parts[[1]], last(of(parts[2])), scope),
    `if` = last(of(Filter(\(part) length(all.vars(part)) > 0, parts[-1]))),
    `*` = , `/` = , `^` = , prod = "product",
    log = , log1p = , lgamma = "logarithm",
    call_kinds(code, name, scope, depth)
  )
  kinds[!duplicated(kinds)]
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
  if (identical(home, asNamespace("stats")) && "log" %in% names(formals(f))) {
    log <- tryCatch(match.call(f, code)$log, error = function(error) NA)
    kind <- switch(deparse1(log),
      `NULL` = "density", `TRUE` = , `T` = "logarithm", "unknown"
    )
    return(stats::setNames(kind, name))
  }
  # A helper that branches may return either scale.
  plain <- !isNamespace(home) && !"if" %in% all.names(body(f))
  if (plain) result_kinds(f, depth + 10) else "unknown"
}
