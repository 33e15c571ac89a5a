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
  free <- if (needed > 2^27) free_memory() else Inf
  if (needed > free) {
    gc()
    free <- free_memory()
  }
  free
}

free_memory <- function() {
  .Call(C_allocatable, min(
    ps::ps_system_memory()$avail, 2^20 * mem.maxVSize(), container_memory()
  ))
}

# What Linux leaves to this process under the limits of its control group, and
# of the groups above that. A container is one, and so is a job on a cluster.
container_memory <- function(groups = "/proc/self/cgroup",
                             root = "/sys/fs/cgroup") {
  lines <- quietly(readLines(groups))
  # The names of the limit, the use, and the part of that which is only a cache.
  version_2 <- c("memory.max", "memory.current", "inactive_file")
  version_1 <- c(
    "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
  )
  least_room <- function(pattern, root, names) {
    path <- sub(pattern, "", grep(pattern, lines, value = TRUE))
    steps <- unlist(strsplit(path, "/", fixed = TRUE))
    folders <- Reduce(file.path, steps, root, accumulate = TRUE)
    min(vapply(folders, group_room, 0, names))
  }
  min(
    least_room("^0::", root, version_2),
    least_room("^.*:[^:]*memory[^:]*:", file.path(root, "memory"), version_1)
  )
}

group_room <- function(folder, names) {
  read <- function(name) quietly(readLines(file.path(folder, name)))
  number <- function(text) c(suppressWarnings(as.double(text)), NA)[1]
  limit <- number(read(names[1]))
  if (is.na(limit)) {
    return(Inf)
  }
  cache <- grep(paste0("^", names[3], " "), read("memory.stat"), value = TRUE)
  used <- c(number(read(names[2])), -number(sub(".* ", "", cache)))
  max(limit - sum(used, na.rm = TRUE), 0)
}
