# Turns the tape into the arrays of src/density/program.h.

assemble_program <- function(result) {
  force(result)
  machine <- .Call(C_describe_machine)
  resolve <- alias_resolver(tape$nodes)
  result <- resolve(result$cells)
  units <- schedule_nodes(resolve_aliases(tape$nodes, resolve), result)
  kinds <- field_of(units, "kind", "")
  if ("alias" %in% kinds) refuse("a value that outlives its loop")
  constants <- units[kinds == "constant"]
  units <- plan_fusion(units[!kinds %in% c("constant", "parameters")], result)
  layout <- lay_out(units, constants, machine)
  c(
    list(header = c(
      dim = tape$nodes[[1]]$size, cells = layout$cells, active = layout$active,
      result = layout$address(result)
    )),
    encode_units(units, layout, machine),
    list(constants = layout$constants)
  )
}

# The length over which an instruction runs.
length_of <- function(unit) {
  if (!is.null(unit$dims)) {
    as.integer(unit$dims[1])
  } else if (unit$kind %in% c("map", "gather", "steps")) {
    unit$size %||% 0L
  } else {
    length(unit$args[[1]])
  }
}

# Gives each node its place. Vectors are aligned and padded; the fallbacks of
# sums, which never have adjoints, come last.
lay_out <- function(units, constants, machine) {
  stepped <- field_of(units, "kind", "") == "steps"
  members <- lapply(units[stepped], `[[`, "members")
  scalars <- c(tape$nodes[1], unlist(members, recursive = FALSE))
  vectors <- units[!stepped]
  idle <- guards_of(vectors) %in% tape$fallbacks
  vectors <- c(vectors[!idle], vectors[idle])
  padded <- function(size) size + -size %% machine$lanes
  sizes <- field_of(scalars, "size", 0L)
  first <- padded(sum(sizes) + 1L)
  widths <- vapply(vectors, function(unit) {
    if (isTRUE(unit$local)) machine$block else padded(unit$size)
  }, 0L)
  padding <- numeric(machine$lanes + 1)
  values <- unlist(c(lapply(constants, `[[`, "values"), list(padding)))
  lengths <- field_of(constants, "size", 0L)
  places <- c(
    cumsum(sizes) - sizes + 1L, cumsum(widths) - widths + first,
    cumsum(lengths) - lengths - length(values)
  )
  starts <- field_of(c(scalars, vectors, constants), "start", 0L)
  shifts <- (places - starts)[order(starts)]
  starts <- sort(starts)
  list(
    address = function(cells) cells + shifts[findInterval(cells, starts)],
    constants = values, unused = -machine$lanes - 1L,
    active = first + sum(widths[seq_len(sum(!idle))]),
    cells = first + sum(widths) + 2L * machine$lanes
  )
}

encode_units <- function(units, layout, machine) {
  kinds <- field_of(units, "kind", "")
  stepped <- kinds == "steps"
  steps <- lapply(units[stepped], encode_steps, machine)
  indexed <- kinds %in% c("gather", "scatter")
  indices <- lapply(units[indexed], function(unit) {
    if (unit$kind == "gather") layout$address(unit$values) else unit$values
  })
  code <- vapply(units, encode_instruction, integer(17), machine)
  rownames(code) <- instruction_fields
  code["guard", ] <- pmax(to_addresses(guards_of(units), layout), 0L)
  operands <- c("out", paste0("in", 1:4))
  code[operands, ] <- to_addresses(code[operands, ], layout)
  code["out", kinds %in% c("steps", "fail", "reject")] <- 0L
  code["m", indexed] <- cumsum(lengths(indices)) - lengths(indices)
  counts <- lengths(steps) %/% 6L
  code["m", stepped] <- cumsum(counts) - counts
  code["n", stepped] <- counts
  steps <- matrix(as.integer(unlist(steps)), 6)
  steps[-1, ] <- to_addresses(steps[-1, ], layout)
  list(
    code = unname(join_steps(code, stepped)), steps = steps,
    indices = as.integer(unlist(indices))
  )
}

to_addresses <- function(cells, layout) {
  cells <- layout$address(cells)
  replace(cells, is.na(cells), layout$unused)
}

instruction_fields <- c(
  "kind", "op", "guard", "fused", "n", "k", "m", "out", paste0("in", 1:4),
  "out_mode", paste0("in_mode", 1:4)
)

encode_steps <- function(unit, machine) {
  steps <- lapply(unit$members, function(node) {
    args <- c(node$args, rep(list(NA_integer_), 4 - length(node$args)))
    rbind(
      match(node$op, machine$operations) - 1L,
      node$start + seq_len(node$size) - 1L,
      args[[1]], args[[2]], args[[3]], args[[4]]
    )
  })
  if (is.null(unit$order)) steps[[1]] else do.call(cbind, steps)[, unit$order]
}

# The modes are those of src/density/program.h: fixed, moving and local.
encode_instruction <- function(unit, machine) {
  n <- length_of(unit)
  fused <- unit$fused %||% 0L
  moves <- lengths(unit$args) > 1 & (unit$kind == "map" || fused != 0)
  if (unit$kind == "matmul") moves[2] <- FALSE
  modes <- moves + (unit$reads_local %||% FALSE)
  dims <- unit$dims %||% c(n, 0, 0)
  as.integer(c(
    match(unit$kind, machine$kinds) - 1L,
    if (is.null(unit$op)) 0L else match(unit$op, machine$operations) - 1L,
    0L, fused, dims, unit$start %||% NA, vapply(unit$args, `[`, 0L, 1L)[1:4],
    (fused != 0 && unit$size == n) + isTRUE(unit$local),
    c(modes, 0L, 0L, 0L, 0L)[1:4]
  ))
}

# Neighbouring runs of steps under one guard are one instruction.
join_steps <- function(code, stepped) {
  joins <- stepped & c(FALSE, stepped)[seq_along(stepped)] &
    diff(c(-1L, code["guard", ])) == 0
  counts <- rowsum(code["n", ], cumsum(!joins))
  code <- code[, !joins, drop = FALSE]
  code["n", ] <- counts
  code
}
