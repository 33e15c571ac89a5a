# No grid is fine enough for every spike, but a spike usually stands at a number
# that `f` names or computes: in its code, its variables, its data or a helper.
landmarks <- function(f, data) {
  x <- unique(c(function_numbers(f, data), numbers_in(data)))
  x <- x[which(abs(x) > 1e-16 & abs(x) < 1e10)]
  # Just beside each, since `f` may be 0 / 0 exactly there.
  around(0, x[spaced(length(x), 2000)] * (1 + 2^-33))
}

function_numbers <- function(f, data = list(), helpers = TRUE) {
  scope <- list2env(data, parent = environment(f) %||% baseenv())
  defaults <- formals(args(f))[-1]
  defaults <- Filter(Negate(rlang::is_missing), as.list(defaults))
  settings <- lapply(setdiff(names(defaults), names(data)), function(name) {
    call("<-", as.name(name), defaults[[name]])
  })
  code <- c(settings, body(f))
  own <- unlist(lapply(code, constants_in, scope, names(formals(f))[1]))
  called <- if (helpers) setdiff(all.names(body(f)), all.vars(body(f)))
  c(own, unlist(lapply(called, function(name) {
    helper <- quietly(get(name, scope, mode = "function"))
    if (rlang::is_closure(helper) && !isNamespace(environment(helper))) {
      function_numbers(helper, helpers = FALSE)
    }
  })))
}

# What may be computed apart from `f`, because it has no other effect.
harmless_functions <- c(
  "(", "+", "-", "*", "/", "^", ":", "[", "[[", "$", "c", "seq", "seq_len",
  "sqrt", "exp", "log", "log2", "log10", "abs", "sin", "cos", "tan", "round",
  "sum", "prod", "cumsum", "mean", "median", "min", "max", "length", "sd",
  "var", "plogis", "qlogis"
)

# The values of the parts of `code` that do not depend on the `variable`.
constants_in <- function(code, scope, variable, depth = 0) {
  if (missing(code) || depth > 50) {
    return(NULL)
  }
  assigns <- rlang::is_call(code, c("<-", "=")) && is.name(code[[2]])
  formula <- if (assigns) code[[3]] else code
  value <- if (is_harmless(formula, variable)) quietly(eval(formula, scope))
  if (assigns) assign(as.character(code[[2]]), value, envir = scope)
  parts <- if (is.call(formula)) utils::head(as.list(formula)[-1], 1000)
  inner <- lapply(parts, constants_in, scope, variable, depth + 1)
  c(numbers_in(value), unlist(inner, use.names = FALSE))
}

is_harmless <- function(code, variable) {
  symbols <- all.vars(code, unique = FALSE)
  names <- all.names(code)
  others <- function(x) sum(!x %in% harmless_functions)
  !any(variable %in% symbols) && others(names) == others(symbols)
}

numbers_in <- function(x, depth = 0) {
  if (is.numeric(x) && !is.object(x)) {
    as.double(x[spaced(length(x), 1000)])
  } else if (is.list(x) && depth < 5) {
    parts <- utils::head(unclass(x), 100)
    as.double(unlist(lapply(parts, numbers_in, depth + 1), use.names = FALSE))
  }
}
