# Refuses an array of doubles that would not fit, before any work is done.
# `arg` is the argument to blame, where fewer kept variables would not help.
check_memory <- function(draws, variables, arg = NULL) {
  needed <- 8 * draws * variables
  free <- if (needed > 2^28) free_memory() else Inf
  if (needed > free) free <- free_memory(collect = TRUE)
  if (needed > free) {
    abort(c(
      "The draws would take {format_number(needed / 1e9, 3)} GB of memory, and
       {format_number(free / 1e9, 3)} GB is free.",
      i = if (is.null(arg)) {
        "Store fewer variables with {.arg keep}, or ask for fewer {.arg draws}
         and a larger {.arg thin}."
      } else {
        "Ask for less with {.arg {arg}}."
      }
    ))
  }
}

free_memory <- function(collect = FALSE) {
  if (collect) gc()
  .Call(C_allocatable, min(ps::ps_system_memory()$avail, 2^20 * mem.maxVSize()))
}
