# Reorders a program's units so that like runs with like. Steps then share an
# instruction, and operations on very long vectors run together, block by block.

plan_fusion <- function(units, result) {
  if (length(units) == 0) {
    return(units)
  }
  graph <- unit_graph(units)
  stage <- integer(length(units))
  is_check <- field_of(units, "kind", "") %in% c("fail", "reject")
  checked <- 0L
  for (id in seq_along(units)) {
    inputs <- graph$inputs[[id]]
    apart <- graph$class[inputs] != graph$class[id] | !graph$aligned[[id]]
    stage[id] <- max(stage[inputs] + apart, if (is_check[id]) checked, 0L)
    if (is_check[id]) checked <- stage[id] + 1L
  }
  group <- paste(stage, graph$class)
  read <- unlist(graph$inputs)
  outside <- group[read] != rep(group, lengths(graph$inputs))
  shared <- c(graph$owner(result), read[outside])
  for (members in split(which(graph$fusable), group[graph$fusable])) {
    units[members] <- fuse(units[members], !members %in% shared)
  }
  units[order(stage, match(graph$class, graph$class))]
}

is_fusable <- function(unit) {
  length_of(unit) >= shortest_fused &&
    (unit$kind %in% c("map", "gather", "sum", "sum_log", "dot") ||
       (unit$kind == "matmul" && unit$dims[3] == 1))
}

# Units of one `class` may run together if each reads the others `aligned`:
# element for element.
unit_graph <- function(units) {
  members <- lapply(units, function(unit) unit$members %||% list(unit))
  nodes <- unlist(members, recursive = FALSE)
  # Constants and parameters belong to no unit.
  starts <- c(field_of(nodes, "start", 0L), tape$starts)
  unit_of <- rep(seq_along(units), lengths(members))
  sorted <- order(starts)
  sorted <- sorted[!duplicated(starts[sorted])]
  starts <- starts[sorted]
  unit_of <- unit_of[sorted]
  readers <- Map(function(unit, members) {
    args <- unlist(lapply(members, `[[`, "args"), recursive = FALSE)
    if (unit$kind == "gather") args <- list(unit$values)
    list(guard = unit$guard, args = args)
  }, units, members)
  inputs <- Map(function(owners, id) {
    owners <- unit_of[owners]
    owners[!is.na(owners) & owners != id]
  }, inputs_of(readers, starts), seq_along(units))
  fusable <- vapply(units, is_fusable, NA)
  stepped <- field_of(units, "kind", "") == "steps"
  kind <- ifelse(fusable, vapply(units, length_of, 0L), -seq_along(units))
  aligned <- as.list(stepped)
  aligned[fusable] <- Map(function(unit, inputs) {
    vapply(units[inputs], is_aligned, NA, reader = unit)
  }, units[fusable], inputs[fusable])
  list(
    inputs = inputs, aligned = aligned, fusable = fusable,
    class = paste(guards_of(units), ifelse(stepped, 0L, kind)),
    owner = function(cells) unit_of[findInterval(cells, starts)]
  )
}

is_aligned <- function(input, reader) {
  if (input$kind == "steps" || reader$kind %in% c("gather", "matmul")) {
    return(FALSE)
  }
  firsts <- vapply(reader$args, `[`, 0L, 1L)
  inside <- firsts >= input$start & firsts < input$start + input$size
  input$size == length_of(reader) &&
    all(lengths(reader$args)[inside] == input$size)
}

# What no other group reads needs storage for only one block.
fuse <- function(units, private) {
  local <- private & field_of(units, "size", 0L) == length_of(units[[1]])
  local_starts <- field_of(units[local], "start", 0L)
  counts <- c(length(units), rep(-1L, length(units) - 1))
  Map(function(unit, local, count) {
    reads <- vapply(unit$args, `[`, 0L, 1L) %in% local_starts
    c(unit, list(local = local, fused = count, reads_local = reads))
  }, units, local, counts)
}
