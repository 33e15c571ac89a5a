# Whether a function is on the log scale, as its user says that it is.

# Tells of a density that is not on the log scale, and returns whether it did.
check_scale <- function(model, graph, needed, start, may_guess) {
  plain <- plain_terms(graph, needed, start)
  if (!is.null(plain) && !plain$alone) {
    # A distribution function is also a curve that one may mean to add.
    if (may_guess || plain$kind == "density") warn_mixed_terms(model, plain)
    return(TRUE)
  }
  finding <- if (!is.null(plain)) {
    paste("returns a plain", plain$kind)
  } else if (is_negated(graph)) {
    "is a log density with a minus sign"
  }
  if (!is.null(finding)) {
    report_not_logarithm(model, finding, outward_values(model, start))
  }
  !is.null(finding)
}

warn_mixed_terms <- function(model, plain) {
  plain$argument <- c(density = "log", probability = "log.p")[[plain$kind]]
  warn_mistake(kind = "mixed_terms", c(
    "{density_subject(model)} adds a plain {plain$kind}, from
     {.code {shorten_code(plain$call)}}, to logarithms.",
    i = "Did you forget {.code {plain$argument} = TRUE}, or a {.fn log}?"
  ))
}

# The one guess: a function with no logarithm in it, which varies and is never
# negative, is unlikely to be a log density. Returns whether it says so.
guess_scale <- function(model, graph, start) {
  has_logarithm <- if (is.null(graph)) {
    code <- deparse(model$step$f %||% model$user$f)
    any(grepl(paste(logarithms, collapse = "|"), code))
  } else {
    last <- cell_owners(graph, graph$outputs$value)
    length(notes_of(graph, "logarithm")) > 0 &&
      !identical(graph$nodes[[last]]$op, "exp")
  }
  values <- if (!has_logarithm) outward_values(model, start)
  finite <- values[is.finite(values)]
  suspect <- length(unique(finite)) > 1 && all(finite >= 0)
  if (suspect) report_not_logarithm(model, "is never negative", values)
  suspect
}

# Where nothing bounds a function that is never negative, its exponential has no
# finite mass, and a run is of no use.
report_not_logarithm <- function(model, finding, values) {
  open <- any(is.infinite(c(model$space$lower, model$space$upper))) &&
    all(variable_types(model$space) == "real")
  improper <- open && is.null(model$step) && !model$custom &&
    all(is.finite(values) & values >= 0)
  signal <- if (improper) abort else warn
  signal(class = c("ergodic_never_negative", "ergodic_mistake"), c(
    "{density_subject(model)} {finding}, so it does not look like a log
     density.",
    i = paste(
      "If it returns the density itself,",
      if (is.null(model$step)) "add {.code log = FALSE}" else "take its log",
      "and declare its bounds. If it returns a loss or a negative log
       likelihood, change its sign."
    )
  ))
}

# Values of `f` along lines through the start, ever further out until one is
# negative.
outward_values <- function(model, start) {
  log_density <- density_function(model)
  values <- log_density(start)
  step <- natural_step(model$space, start)
  # The first line moves every coordinate.
  axes <- c(if (length(step) > 1) 0, utils::head(seq_along(step), 10))
  for (distance in c(-1, 1) %o% c(0.1, 0.5, 1, 1.5, 4, 10, 30, 1e3, 1e6)) {
    for (axis in axes) {
      if (any(values < 0 & is.finite(values))) {
        return(values)
      }
      shift <- distance * step * (axis == 0 | seq_along(step) == axis)
      point <- shift_point(model$space, start, shift)
      if (!is.null(point)) values <- c(values, log_density(point))
    }
  }
  values
}

# With no graph to ask, a copy of `f` is given densities that are too high by 1,
# and by 2, at one call of them at a time. A plain term raises it in proportion.
probe_plain_terms <- function(model, start) {
  state <- new_capture()
  model$user <- quietly(capture_globals(model$user[c("f", "args")], state))
  probe <- list2env(list(calls = list(), at = NULL))
  homes <- as.list(state$mirrors)
  for (home in Filter(Negate(is_shared), c(homes, lapply(homes, parent.env)))) {
    for (name in intersect(names(home), names(density_formulas()))) {
      home[[name]] <- probed_density(home[[name]], name, probe)
    }
  }
  value <- function(at, excess) {
    list2env(list(at = at, excess = excess), probe)
    withr::with_seed(1, density_function(model)(start))
  }
  right <- if (!is.null(model$user)) value(NULL, 0)
  for (call in utils::head(probe$calls, 10)) {
    rises <- diff(c(right, value(call, 1), value(call, 2)))
    if (isTRUE(rises[1] > 0 && abs(diff(rises)) < 1e-8 * rises[1])) {
      return(warn_mixed_terms(model, list(kind = "density", call = call)))
    }
  }
}

probed_density <- function(density, name, probe) {
  if (!identical(density, getExportedValue("stats", name))) {
    return(density)
  }
  function(...) {
    given <- match.call(density, as.call(list(density, ...)))
    if (isTRUE(given$log > 0)) {
      return(density(...))
    }
    probe$calls <- unique(c(probe$calls, sys.call()))
    density(...) + if (identical(sys.call(), probe$at)) probe$excess else 0
  }
}
