# The S3 methods that captured code may dispatch to.

# The user's S3 methods: all those of the user's own generics, and for other
# functions that are called, those of the classes that were met.
capture_methods <- function(state) {
  done <- NULL
  repeat {
    met <- lapply(c("functions", "classes", "generics"), \(kind) {
      unique(state[[kind]])
    })
    if (is.null(state$homes) || identical(met, done)) break
    done <- met
    called <- c(met[[1]], "Ops", "Math", "Summary")
    methods <- outer(called, as.character(met[[2]]), paste, sep = ".")
    for (env in state$homes) {
      names <- users_names(env)
      own <- lapply(paste0(met[[3]], ".", recycle0 = TRUE), \(prefix) {
        names[startsWith(names, prefix)]
      })
      for (name in c(intersect(names, methods), unlist(own))) {
        capture_name(name, env, state, "function")
      }
    }
  }
}

users_names <- function(env) {
  names <- names(globalenv())
  while (!is_shared(env)) {
    if (!exists(".packageName", env, inherits = FALSE)) {
      names <- c(names, ls(env, sorted = FALSE))
    }
    env <- parent.env(env)
  }
  names
}

# A namespace is loaded as it is read from a file, and its methods with it.
load_methods_with <- function(state) {
  table <- baseenv()[[".__S3MethodsTable__."]]
  methods <- mget(paste0("[.", unique(state$classes)), table, ifnotfound = 0)
  homes <- lapply(Filter(is.function, methods), environment)
  if (!is.null(state$footing)) state$footing$.uses <- Filter(isNamespace, homes)
}
