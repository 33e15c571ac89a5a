# A model is plain data, saved whole inside its fit.
#
# family       Names the function `<family>_family()`; see model_family().
# kernel       The C kernel, and `inputs` the named numbers that it reads.
# blocks       The variables in the kernel's order: for each base name, a list
#              of the labels along each dimension. A scalar has none.
# title, description   What print() says about the model.
# headline     The variables that the model is for, which plot() shows.
# shown        The variables that print() shows.
# constant     Variables that are known, which no diagnostic applies to.
# notes        What the kernel records about a step, after the variables.
# tallies      What the kernel counts; "accepted" gives the acceptance rate.
# observation  For grouped normal data, the variables that are each group's
#              `mean` and `sd`, and the one that is the `df` of t errors.
# calls_r      Whether a chain calls R, and so owns a state of R's generator.
# warmup, thin The defaults of these controls.
new_model <- function(family, kernel, inputs, blocks, title, description,
                      headline = names(blocks), shown = names(blocks),
                      constant = character(), notes = character(),
                      tallies = character(), data = NULL, observation = NULL,
                      prior_only = FALSE, calls_r = FALSE,
                      warmup = 500, thin = 1, ...) {
  variables <- unlist(unname(Map(block_names, names(blocks), blocks)))
  c(mget(setdiff(names(formals()), "...")), list(variables = variables, ...))
}

# What a family of models does in its own way: a list of any of these functions.
#
# run(model, run)          Calls `run(inputs)`, with any handlers around it.
# explain(model, point)    Raises the error for a step that failed at `point`.
# check(fit)               Warns of what the convergence check can't see. After
#                          an `ergodic_doubt`, the fit is not called converged.
# check_unchanged(fit)     Stops if the target is no longer that of the draws.
# report(fit)              More lines for print().
# observe(fit, labels)     See observe_groups().
# predict(fit, newdata, type), simulate(fit, nsim), log_lik(fit), nobs(fit),
# fitted(fit)              For data that are not one outcome in groups.
# evidence                 For savage_dickey().
# plots                    A named list of functions of (fit, ...), which are
#                          more types of plot. One named "default" is that.
model_family <- function(model) {
  get0(paste0(model$family, "_family"), topenv(), ifnotfound = list)()
}

scalar_blocks <- function(...) rlang::rep_named(c(...), list(list()))

# The names in a block, with the first index varying fastest.
block_names <- function(base, labels) {
  if (length(labels) == 0) {
    return(base)
  }
  indices <- Reduce(function(a, b) outer(a, b, paste, sep = ","), labels)
  paste0(base, "[", indices, "]")
}

base_names <- function(variables) sub("\\[.*", "", variables)

# Names are bare in probability(), so people leave out the quotes elsewhere too.
check_quoted <- function(names, arg = "variables") {
  tryCatch(names, simpleError = function(error) {
    abort("{.arg {arg}} must be names in quotes.", parent = error)
  })
}

# The positions of the wanted variables, where a base name stands for its block.
select_variables <- function(wanted, variables, arg = "variables") {
  if (is.null(check_quoted(wanted, arg))) {
    return(seq_along(variables))
  }
  if (!is.character(wanted) || length(wanted) == 0 || anyNA(wanted)) {
    abort_argument(arg, "names in quotes", wanted)
  }
  found <- as.list(match(spelt_as(wanted, variables), variables))
  if (anyNA(found)) {
    bases <- base_names(variables)
    found[is.na(found)] <- lapply(wanted[is.na(found)], function(base) {
      if (!base %in% bases) {
        kind <- paste0("`", arg, "` choice")
        abort_unknown(kind, base, union(bases, variables))
      }
      which(bases == base)
    })
  }
  unique(unlist(found))
}

# As select_variables(), but all of them where none is among the `preferred`.
preferred_positions <- function(variables, preferred) {
  rank <- pmin(
    match(variables, preferred), match(base_names(variables), preferred),
    na.rm = TRUE
  )
  if (all(is.na(rank))) seq_along(variables) else order(rank, na.last = NA)
}
