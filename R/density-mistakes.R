# Mistakes in a density that would give a wrong answer with perfect diagnostics.
# All but one are proved by its graph. A model with a `step` is the log
# conditional of a Gibbs step, given the other variables' starts.

# The graph of a model's density, or NULL where it has none.
density_graph <- function(model) {
  tryCatch(
    trace_density(model$user$f, model$user$args, model$space$shapes, model$log),
    ergodic_refusal = \(refusal) NULL, ergodic_bug = \(bug) NULL
  )
}

# `may_guess` is false where the user has said that it is a log density.
check_mistakes <- function(model, start, graph, may_guess = TRUE) {
  check_continuous(model, start)
  needed <- if (!is.null(graph)) needed_nodes(graph)$order
  if (!is.null(graph)) {
    check_discarded(model, graph, needed)
    check_recycled(model, graph, needed)
    if (is.null(model$step)) check_unread(model, graph, needed)
  }
  if (model$log) {
    told <- !is.null(graph) && check_scale(model, graph, needed, start)
    if (may_guess && !told) guess_scale(model, graph, start)
  }
}

density_subject <- function(model) model$subject %||% "`f`"

warn_mistake <- function(message, kind) {
  warn(message, c(paste0("ergodic_", kind), "ergodic_mistake"), parent.frame())
}

check_discarded <- function(model, graph, needed) {
  is_lost <- function(note) {
    !is_needed(note, graph, needed) &&
      (note$kind == "discarded" || sum(all.names(note$body) == note$name) == 1)
  }
  note <- Find(is_lost, notes_of(graph, c("discarded", "assigned")))
  if (!is.null(note)) {
    warn_mistake(kind = "discarded", c(
      "{density_subject(model)} computes {.code {shorten_code(note$call)}}, and
       throws the result away.",
      i = if (is.null(note$cells)) {
        "To leave the function there, write {.code return(-Inf)}."
      } else {
        "To add it to the next line, end its own line with {.code +}. To keep
         it, assign it and use the variable."
      }
    ))
  }
}

check_recycled <- function(model, graph, needed) {
  note <- Find(\(x) is_needed(x, graph, needed), notes_of(graph, "recycled"))
  if (!is.null(note)) {
    warn_mistake(kind = "recycled", c(
      "{.code {shorten_code(note$call)}} has arguments of lengths {note$sizes},
       so R reuses the shorter.",
      i = "Look for rows that were dropped from one, as {.fn model.matrix} drops
           those with missing values."
    ))
  }
}

check_unread <- function(model, graph, needed) {
  space <- model$space
  data <- unread_data(model$user)
  if (length(data) > 0) {
    warn_mistake(kind = "unread", c(
      "{.arg f} is given {.arg {data}}, and never reads {?it/them}.",
      i = "Check that it does not read a variable from outside instead."
    ))
  }
  unread <- seq_along(space$variables) %in% unread_inputs(graph, needed)
  # A constrained value is held by the others in its block.
  types <- variable_types(space)
  block <- base_names(space$variables)
  loose <- unread & (is.infinite(space$lower) | is.infinite(space$upper)) &
    (types == "real" | types %in% c("ordered", "covariance") &
       !block %in% block[!unread])
  # A custom proposal may keep to a few states.
  if (any(loose) && !model$custom) {
    signal <- if (isFALSE(model$adaptive)) warn else abort
    signal(class = c("ergodic_unread", "ergodic_mistake"), c(
      "{.arg f} never reads {.code {shorten(space$variables[loose])}}, so the
       density is improper.",
      i = "Give each parameter a prior, or leave it out of {.arg init}."
    ))
  }
}

# A function that has a graph reaches its arguments by their names alone.
unread_data <- function(user) {
  functions <- Filter(is.function, user[c("f", "gradient")])
  read <- unlist(lapply(functions, function(f) {
    code <- as.call(c(quote(`{`), formals(f), body(f)))
    outside_names(code)[c("values", "functions")]
  }))
  given <- intersect(names(user$args), names(formals(user$f)))
  if (!"UseMethod" %in% read) setdiff(given, read)
}

# Tells of a density that is not on the log scale, and returns whether it did.
check_scale <- function(model, graph, needed, start) {
  plain <- plain_terms(graph, needed, start)
  if (!is.null(plain) && !plain$alone) {
    plain$argument <- c(density = "log", probability = "log.p")[[plain$kind]]
    warn_mistake(kind = "mixed_terms", c(
      "{density_subject(model)} adds a plain {plain$kind}, from
       {.code {shorten_code(plain$call)}}, to logarithms.",
      i = "Did you forget {.code {plain$argument} = TRUE}, or a {.fn log}?"
    ))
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

# The one guess: a function with no logarithm in it, which varies and is never
# negative, is unlikely to be a log density.
guess_scale <- function(model, graph, start) {
  has_logarithm <- if (is.null(graph)) {
    code <- deparse(model$step$f %||% model$user$f)
    any(grepl(paste(logarithms, collapse = "|"), code))
  } else {
    length(notes_of(graph, "logarithm")) > 0
  }
  values <- if (!has_logarithm) outward_values(model, start)
  finite <- values[is.finite(values)]
  if (length(unique(finite)) > 1 && all(finite >= 0)) {
    finding <- "has no logarithm and is never negative"
    report_not_logarithm(model, finding, values)
  }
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
  step <- natural_step(model$space, start)
  axes <- lapply(utils::head(seq_along(step), 10), \(i) replace(0 * step, i, 1))
  values <- log_density(start)
  for (distance in c(-1, 1) %o% c(0.1, 0.5, 1, 1.5, 4, 10, 30, 1e3, 1e6)) {
    for (direction in unique(c(axes, list(1 + 0 * step)))) {
      if (any(values < 0 & is.finite(values))) break
      point <- shift_point(model$space, start, distance * step * direction)
      if (!is.null(point)) values <- c(values, log_density(point))
    }
  }
  values
}

# `na.rm` is meant for gaps in the data, of which every draw has as many.
check_dropped <- function(fit) {
  model <- fit$model
  graph <- density_graph(model)
  points <- cbind(model$space$start, t(telling_points(fit, 20)$points))
  for (note in utils::head(notes_of(graph, "dropped"), 10)) {
    counts <- total_at(graph, note$cells, points)
    if (length(unique(counts[!is.na(counts)])) > 1) {
      return(warn(class = c("ergodic_mistake", "ergodic_doubt"), c(
        "{.code na.rm} drops terms that the parameters make NaN.",
        x = "In {.code {shorten_code(note$call)}} it does so
             {at_point(model, points[, which.max(counts)])}.",
        i = "Give the parameters their bounds, and drop missing data first."
      )))
    }
  }
}
