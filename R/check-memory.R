# Refuses an array of doubles that would not fit, before any work is done.
# `arg` is the argument to blame, where fewer kept variables would not help.
check_memory <- function(draws, variables, arg = NULL) {
  needed <- 8 * draws * variables
  free <- memory_for(needed)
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

# `doubles` is about what one chain needs for its work, apart from its draws.
check_chain_memory <- function(doubles, chains) {
  needed <- 8 * doubles * chains
  if (needed > memory_for(needed)) {
    abort(c(
      "The chains would need {format_number(needed / 1e9, 3)} GB of memory to
       work in, which is more than is free.",
      i = "Ask for fewer {.arg chains}."
    ))
  }
}

# The bytes that are free for a need. A small one is not worth a look, and
# garbage is collected only if it would not otherwise be met.
memory_for <- function(needed) {
  free <- if (needed > 2^28) free_memory() else Inf
  if (needed > free) {
    gc()
    free <- free_memory()
  }
  free
}

free_memory <- function() {
  .Call(C_allocatable, min(ps::ps_system_memory()$avail, 2^20 * mem.maxVSize()))
}
