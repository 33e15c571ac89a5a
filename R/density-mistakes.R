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
  if (!is.null(graph)) {
    needed <- needed_nodes(graph)$order
    check_discarded(model, graph, needed)
    check_recycled(model, graph, needed)
    if (is.null(model$step)) check_unread(model, graph, needed)
  }
  if (model$log) {
    told <- !is.null(graph) &&
      check_scale(model, graph, needed, start, may_guess)
    if (may_guess && !told) told <- guess_scale(model, graph, start)
    if (is.null(graph) && !told) probe_plain_terms(model, start)
  }
}

density_subject <- function(model) model$subject %||% "`f`"

warn_mistake <- function(message, kind) {
  warn(message, c(paste0("ergodic_", kind), "ergodic_mistake"), parent.frame())
}

check_discarded <- function(model, graph, needed) {
  is_lost <- function(note) {
    isTRUE(note$each_time) || !is_needed(note, graph, needed) &&
      (note$kind == "discarded" || is_never_read(note))
  }
  note <- Find(is_lost, notes_of(graph, c("discarded", "assigned")))
  if (!is.null(note)) {
    warn_mistake(kind = "discarded", c(
      "{density_subject(model)} computes {.code {shorten_code(note$call)}}, and
       throws the result away.",
      i = if (is.null(note$cells)) {
        "To leave the function there, write {.code return(-Inf)}."
      } else {
        "To add it to the next line, end its own line with {.code +}. To add it
         to a total, write {.code total <- total + ...}."
      }
    ))
  }
}

# Whether the variable's next mention, if any, only gives it another value.
is_never_read <- function(note) {
  mentions <- \(code) sum(all.names(code) == note$name)
  statements <- as.list(note$body)
  later <- cumsum(vapply(statements, identical, NA, note$call)) > 0
  following <- Find(\(code) mentions(code) > 0, statements[later][-1])
  mentions(note$body) == 1 || rlang::is_call(following, c("<-", "=")) &&
    identical(following[[2]], note$call[[2]]) && mentions(following) == 1
}

check_recycled <- function(model, graph, needed) {
  if (names_first_argument(model) && recycles_input(graph, needed)) {
    warn_mistake(kind = "recycled", c(
      "{.arg f} gets all of {.code {shorten(model$variables)}} in its first
       argument, and R recycles them.",
      i = "For parameters by name, {.arg init} must be a list whose names are
           all arguments of {.arg f}."
    ))
  }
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
