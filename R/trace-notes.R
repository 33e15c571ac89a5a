# What the tracer sees of the user's intent, which no node shows. Each note has
# a `kind`, the `cells` that it is about, and its `call`:
#
# log_density, log_probability, density, probability
#              A value from one of R's distributions.
# logarithm    A logarithm of any sort.
# recycled     A distribution's arguments had `sizes` that don't divide.
# discarded    A statement's value was not used, perhaps `each_time` but one.
# assigned     Log densities went into the variable `name` of the code `body`.
# dropped      How many missing values `na.rm` left out of a sum.
note_cells <- function(kind, cells = NULL, call = tape$call, ...) {
  note <- list(kind = kind, cells = cells, call = call, ...)
  set_item(tape, "notes", length(tape$notes) + 1, note)
}

logarithms <- c(
  "log", "log1p", "log2", "log10", "lgamma", "lbeta", "lchoose", "lfactorial",
  "determinant", "logSumExp"
)

# "density" or "probability", by the name of each distribution's function.
distribution_kinds <- function() {
  densities <- c(names(density_formulas()), "dmultinom", "dmvnorm", "dmvt")
  c(
    rlang::rep_named(densities, list("density")),
    rlang::rep_named(names(probability_formulas()), list("probability"))
  )
}

note_distribution <- function(rule, args, value, call) {
  given <- matched_arguments(rule, args)
  logged <- given[["log"]] %||% given[["log_p"]] %||% (rule$name == "dmvt")
  logged <- !is_concrete(logged) || isTRUE(logged != 0)
  if (logged) note_cells("logarithm")
  if (!is_traced(value)) {
    return()
  }
  kind <- paste0(if (logged) "log_", rule$distribution)
  note_cells(kind, value$cells, call)
  if (rule$name %in% names(definitions()) || value$size <= 2) {
    return()
  }
  sizes <- vapply(args, size_of, 0)
  if (any(value$size %% sizes != 0)) {
    note_cells("recycled", value$cells, call, sizes = unique(sizes[sizes > 1]))
  }
}

note_dropped <- function(missing) {
  count <- pick(tape$path$guard, plain_sum(traced(missing$cells)), NaN)
  if (is_traced(count)) note_cells("dropped", count$cells)
}

# Traces code whose value nothing takes. Braces, branches and loops hand that
# place on to their own last statements.
trace_statement <- function(code, env) {
  before <- mget(c("checks", "path"), tape)
  first_note <- length(tape$notes) + 1
  tape$statement <- code
  value <- trace_expr(code, env)
  # A package's own code is not the user's to mend.
  if (is.null(attr(env, "blamed")) && !rlang::is_call(code, compound_forms)) {
    if (rlang::is_call(code, c("<-", "="))) {
      note_assigned(code, value, first_note)
    } else if (identical(before, mget(c("checks", "path"), tape))) {
      note_discarded(code, value)
    }
  }
  value
}

notes_from <- function(first) {
  tape$notes[seq_len(max(length(tape$notes) - first + 1, 0)) + first - 1]
}

# A loop keeps only the last value of a variable that it sets and never reads.
note_overwritten <- function(body, first_note) {
  statements <- if (rlang::is_call(body, "{")) as.list(body) else list(body)
  lost <- Find(x = notes_from(first_note), function(note) {
    note$kind == "assigned" && sum(all.names(body) == note$name) == 1 &&
      any(vapply(statements, identical, NA, note$call))
  })
  if (!is.null(lost)) {
    note_cells("discarded", lost$cells, lost$call, each_time = TRUE)
  }
}

note_assigned <- function(code, value, first_note) {
  added <- notes_from(first_note)
  if (is_traced(value) && is.name(code[[2]]) &&
        "log_density" %in% lapply(added, `[[`, "kind")) {
    note_cells(
      "assigned", value$cells, code, name = as.character(code[[2]]),
      body = body(tape$context$fn %||% identity)
    )
  }
}

# A `-Inf` in a branch has no cells, and was meant to be returned.
note_discarded <- function(code, value) {
  if (is_traced(value) && !isTRUE(value$logical)) {
    note_cells("discarded", value$cells, code)
  } else if (identical(value, -Inf) && !isTRUE(tape$path$guard)) {
    note_cells("discarded", NULL, code)
  }
}

compound_forms <- c("{", "if", "for", "while", "repeat")

# How to trace the last parts of `call`, which give it its value.
ending_tracer <- function(call) {
  if (identical(call, tape$statement)) trace_statement else trace_expr
}
