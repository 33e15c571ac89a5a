# The call that a fit keeps.

# The arguments that may hold data, apart from a user's own.
data_arguments <- c(
  "x", "y", "data", "id", "f", "gradient", "proposal", "conditionals"
)

left_out <- as.name("<left out of the fit>")

# The call as a fit keeps it: code, with no data and no script text.
own_call <- function(call, model = list()) {
  if (is_plain_code(call)) {
    return(call)
  }
  call <- name_after_dots(call, model)
  if (is.function(call[[1]])) {
    is_sampler <- \(name) identical(get(name, topenv()), call[[1]])
    name <- Find(is_sampler, getNamespaceExports(topenv()))
    call[[1]] <- call("::", quote(ergodic), as.name(name))
  }
  for (i in which(names(call) %in% c(data_arguments, names(model$user$args)))) {
    code <- call[[i]]
    if (rlang::is_bare_formula(code)) attributes(code) <- NULL
    if (is.call(code)) code <- capture_globals(code)
    call[i] <- list(if (is_plain_code(list(code))) code else left_out)
  }
  capture_globals(call)
}

# Gives `metropolis(f, 0.5)` the name `init`, so that a new one replaces it.
name_after_dots <- function(call, model) {
  own <- c(if (!is.null(model$user$conditionals)) "conditionals", "init")
  absent <- setdiff(own, names(call))
  unnamed <- which(!nzchar(rlang::names2(call)))[-1]
  filled <- seq_len(min(length(absent), length(unnamed)))
  if (length(filled) > 0) names(call)[unnamed[filled]] <- absent[filled]
  call
}
