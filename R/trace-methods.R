# A function that R computes for the translator must not dispatch to code that
# the translator can't see.

# Classes whose own methods are pure and evaluate their arguments as usual.
trusted_classes <- c(
  "factor", "ordered", "data.frame", "tbl_df", "tbl", "groupedData", "Date",
  "difftime", "POSIXct", "POSIXt", "Surv", "formula", "terms"
)
implicit_classes <- c(
  "numeric", "double", "integer", "logical", "matrix", "array", "list",
  "default"
)
group_generics <- c("Ops", "Math", "Summary", "matrixOps")
# These dispatch on a list, but never on its items or to a group.
accessors <- c("$", "[[", "with", "length", "names", "list", "inherits")

# Notes the names that could be a user's methods, from `env` outwards.
note_methods <- function(env) {
  while (!identical(env, emptyenv()) && !isNamespace(env)) {
    if (any(vapply(tape$scopes, identical, NA, env))) break
    attached <- startsWith(environmentName(env), "package:")
    if (!attached && !identical(env, baseenv())) {
      tape$scopes <- c(tape$scopes, env)
      dotted <- grep(".", names(env), fixed = TRUE, value = TRUE)
      tape$methods <- union(tape$methods, dotted)
    }
    env <- parent.env(env)
  }
}

defines_any <- function(methods) {
  defines <- function(env, name) {
    is.function(env[[name]])
  }
  for (name in methods[methods %in% tape$methods]) {
    if (any(vapply(tape$scopes, defines, NA, name))) {
      return(TRUE)
    }
  }
  FALSE
}

check_methods <- function(name, args) {
  check_implicit_methods(name)
  for (x in args) {
    if (is.atomic(x) && !is.object(x)) next
    if (is_varying(x)) x <- x$values[[1]]
    if (is_concrete(x)) check_object(name, x, args)
  }
}

check_implicit_methods <- function(name) {
  # Primitives dispatch only on objects.
  if (length(tape$methods) > 0 && !is.primitive(baseenv()[[name]]) &&
        defines_any(paste0(name, ".", implicit_classes))) {
    refuse("an S3 method of the user's")
  }
}

check_object <- function(name, x, args) {
  if (isS4(x)) refuse("an S4 object")
  if (is.environment(x)) check_environment(name, args)
  if (inherits(x, "formula")) formula_functions(x, environment(x))
  classes <- oldClass(x)
  if (is.list(x) && !name %in% accessors) {
    items <- Filter(is_concrete, Filter(is.object, unclass(x)))
    classes <- c(classes, unlist(lapply(items, oldClass)))
  }
  for (class in unique(classes)) {
    key <- paste("method", name, class)
    if (is.null(tape$recorded[[key]])) check_class(name, class)
    tape$recorded[[key]] <- TRUE
  }
}

check_environment <- function(name, args) {
  if (name %in% c("$", "[[") && rlang::is_string(args[[2]])) {
    if (exists(args[[2]], args[[1]], inherits = FALSE)) {
      read_binding(args[[2]], args[[1]])
    }
  } else if (!name %in% c("list", "is.null", "is.environment")) {
    refuse("an environment that may be changed")
  }
}

# The functions that a formula calls, all of which must be pure.
formula_functions <- function(formula, env) {
  names <- setdiff(all.names(formula), c(all.vars(formula), "~", "(", "I"))
  lapply(stats::setNames(nm = names), function(name) {
    fn <- find_function(name, env)
    if (!is_pure(fn, name)) refuse("a formula that calls ", name, "()")
    fn
  })
}

check_class <- function(name, class) {
  table <- baseenv()[[".__S3MethodsTable__."]]
  suffix <- paste0(".", class)
  direct <- paste0(c(name, if (!name %in% accessors) group_generics), suffix)
  trusted <- class %in% c(trusted_classes, plain_classes)
  reachable <- c(names(all_rules()), group_generics)
  reachable <- paste0(reachable, suffix)
  registered <- mget(if (trusted) direct else reachable, table, ifnotfound = NA)
  registered <- Filter(is.function, registered)
  if (defines_any(reachable) || !all(vapply(registered, is_packaged, NA)) ||
        (!trusted && any(direct %in% names(registered)))) {
    refuse("an S3 method for class ", class)
  }
}
