# The rules say what each function that the translator knows does. A function
# is known by identity, never by name: any other is interpreted from its source.

rule_cache <- new.env(parent = emptyenv())
ruled_packages <- c(
  "base", "stats", "utils", "splines", "mvtnorm", "matrixStats", "ergodic"
)

# A rule may have `syntax`, which takes the unevaluated call; be `pure`, so that
# R can compute it on known values; and `apply` to symbolic ones.
build_rules <- function() {
  syntax <- c(special_forms(), refused_forms())
  impure <- functional_rules()
  formulas <- c(elementwise_formulas(), distribution_formulas())
  applied <- c(
    lapply(formulas, elementwise_rule),
    lapply(c(summary_handlers(), matrix_handlers()), matched_rule),
    lapply(definitions(), defined_rule),
    structure_rules()
  )
  pure <- c(names(applied), foldable_functions)
  applied <- c(applied, impure)
  kinds <- distribution_kinds()
  all <- unique(c(names(syntax), names(applied), pure))
  list2env(lapply(stats::setNames(nm = all), function(name) {
    list(
      name = name, syntax = syntax[[name]], apply = applied[[name]],
      pure = name %in% pure, distribution = kinds[[name]],
      logarithm = name %in% logarithms
    )
  }), parent = emptyenv())
}

all_rules <- function() {
  if (is.null(rule_cache$rules)) rule_cache$rules <- build_rules()
  rule_cache$rules
}

rule_named <- function(name) {
  rule <- all_rules()[[name]]
  rule$fn <- get(name, asNamespace("stats"), mode = "function")
  rule
}

# `name` is what the caller called it, which is usually its own name.
rule_for <- function(fn, name = NULL) {
  if (isS4(fn)) fn <- before_s4(fn)
  home <- if (is.primitive(fn)) .BaseNamespaceEnv else environment(fn)
  if (!isNamespace(home) || !environmentName(home) %in% ruled_packages) {
    return(NULL)
  }
  rules <- all_rules()
  if (is.null(name) || !identical(fn, home[[name]])) {
    name <- own_name(fn, home, names(rules))
  }
  rule <- if (!is.null(name)) rules[[name]]
  if (!is.null(rule)) rule$fn <- fn
  rule
}

# Packages such as Matrix make S4 generics of base functions, which do the same
# as before on anything but S4 objects.
before_s4 <- function(fn) {
  name <- attr(fn, "generic")
  package <- attr(name, "package")
  users <- paste0(".__T__", name, ":", package) %in% tape$methods
  if (isTRUE(package %in% c("base", "stats", "utils")) && !users) {
    getExportedValue(package, name)
  } else {
    fn
  }
}

own_name <- function(fn, home, candidates) {
  if (is.primitive(fn)) {
    return(rlang::prim_name(fn))
  }
  Find(function(name) identical(fn, home[[name]]), candidates)
}

is_pure <- function(fn, name = NULL) isTRUE(rule_for(fn, name)$pure)

run_rule <- function(rule, args) {
  if (rule$pure && all_data(args)) {
    return(fold(rule$name, rule$fn, args))
  }
  check_methods(rule$name, args)
  if (is.null(rule$apply)) {
    return(trace_closure(rule$fn, as_promises(args)))
  }
  rule$apply(rule, args)
}

run_named <- function(name, ...) run_rule(rule_named(name), list(...))

# The function whose formal arguments a call of this rule's is matched to.
signature_of <- function(rule) {
  fn <- rule$fn
  if (is.primitive(fn)) {
    return(args(fn) %||% function(...) NULL)
  }
  method <- if (rule$name == "determinant") ".matrix" else ".default"
  get0(paste0(rule$name, method), environment(fn), inherits = FALSE) %||% fn
}

# The arguments as R matches them, under names in this package's style: `na.rm`
# becomes `na_rm`, `FUN` becomes `fun`, and the dots become the list `dots`.
matched_arguments <- function(rule, args, handler = NULL) {
  matched <- match_arguments(signature_of(rule), args)
  given <- names(matched) %||% character()
  names(matched) <- sub("___", "dots", chartr(".", "_", tolower(given)))
  unknown <- given[!names(matched) %in% names(formals(handler))]
  if (!is.null(handler) && length(unknown) > 0) {
    refuse("an argument that has no translation (", unknown[1], ")")
  }
  matched
}

matched_rule <- function(handler) {
  force(handler)
  function(rule, args) do.call(handler, matched_arguments(rule, args, handler))
}

# A definition is interpreted like a user's helper.
defined_rule <- function(definition) {
  environment(definition) <- topenv()
  function(rule, args) {
    matched <- matched_arguments(rule, args, definition)
    if (!is.null(matched$dots)) matched$dots <- bundle(matched$dots)
    trace_closure(definition, as_promises(matched))
  }
}
