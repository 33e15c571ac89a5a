# An outcome as code that dbplyr turns into arithmetic on doubles. It is NULL in
# a row where R's value would not be a finite number, or where a column holds
# text. Returns NULL for an outcome that has no such form.
#
# `first` holds some rows of the table, which show the columns' types.
sql_number <- function(code, first, env) {
  if (!any(all.vars(code) %in% names(first))) {
    value <- eval(code, env)
    return(if (is_number(value) && !is.object(value)) sql_literal(value))
  }
  if (is.name(code)) {
    return(sql_column(code, first[[as.character(code)]]))
  }
  sql_call(code, first, env)
}

sql_call <- function(code, first, env) {
  name <- deparse1(code[[1]])
  form <- sql_forms[[paste(name, length(code) - 1)]]
  # In R, 1^NA is 1.
  if (name == "^" && any(all.vars(code[[3]]) %in% names(first))) form <- NULL
  known <- !is.null(form) && is.null(names(code)) &&
    identical(get0(name, env, "function"), get(name, baseenv()))
  parts <- if (known) lapply(as.list(code)[-1], sql_number, first, env)
  if (known && !any(vapply(parts, is.null, TRUE))) {
    names(parts) <- c("x", "y")[seq_along(parts)]
    do.call(substitute, list(form, parts))
  }
}

# By name and number of arguments. Some databases stop where R gives Inf or NaN.
sql_forms <- alist(
  `( 1` = x, `I 1` = x, `- 1` = (-x), `abs 1` = abs(x), `exp 1` = exp(x),
  `+ 2` = (x + y), `- 2` = (x - y), `* 2` = (x * y),
  `/ 2` = (x / ifelse(y != 0, y, NA)), `^ 2` = (ifelse(x > 0, x, NA)^y),
  `log 1` = log(ifelse(x > 0, x, NA)), `log10 1` = log10(ifelse(x > 0, x, NA)),
  `sqrt 1` = sqrt(ifelse(x >= 0, x, NA))
)

# Databases differ in their name for a double, but exp() gives one in all.
sql_column <- function(name, values) {
  if (is.logical(values) && !all(is.na(values))) {
    bquote((ifelse(.(name), 1L, 0L) * exp(0L)))
  } else if (is.numeric(values) || is.logical(values)) {
    bquote(ifelse(.(name) == .(name) * 1L, .(name) * exp(0L), NA))
  }
}

sql_literal <- function(x) dbplyr::sql(sprintf("(%.17e)", as.double(x)))
