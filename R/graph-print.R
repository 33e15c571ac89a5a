# A graph as text: a line for each node that is needed, with the code that it
# came from. `%3[1:2]` is the first two cells of the third node.

#' @export
format.ergodic_graph <- function(x, ..., most = 100) {
  needed <- needed_nodes(x)$order
  kinds <- node_field(x, "kind")
  # An alias that a pass has left is shown as what it stands for.
  replaced <- kinds == "alias" & lengths(lapply(x$nodes, `[[`, "operands")) > 0
  hidden <- replaced | kinds %in% c("input", "constant")
  shown <- needed[!hidden[needed]]
  name <- cell_namer(x, shown, replaced)
  nodes <- x$nodes[utils::head(shown, most)]
  sources <- vapply(nodes, \(node) shorten_code(node$call %||% quote(f)), "")
  fresh <- sources != c("", sources)[seq_along(sources)]
  lines <- vapply(seq_along(nodes), \(i) node_line(nodes[[i]], i, name), "")
  c(
    paste0("input ", names(x$inputs), format_size(lengths(x$inputs))),
    trimws(paste0(format(lines), ifelse(fresh, paste("  #", sources), ""))),
    if (length(shown) > most) {
      paste("... and", format_count(length(shown) - most), "more nodes")
    },
    paste("output", names(x$outputs), "=", vapply(x$outputs, name, ""))
  )
}

#' @export
print.ergodic_graph <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

format_size <- function(size) ifelse(size > 1, paste0(" <", size, ">"), "")

node_line <- function(node, number, name) {
  paste0(
    if (node$size > 0) paste0("%", number, format_size(node$size), " = "),
    node$op %||% node$kind, "(", toString(vapply(node$args, name, "")), ")",
    if (!is.null(node$guard)) paste(" if", name(node$guard))
  )
}

# Returns the function that gives cells their name.
cell_namer <- function(graph, shown, replaced) {
  name <- function(cells) {
    ids <- cell_owners(graph, cells)
    if (length(ids) > 1) {
      return(paste0("gathered", format_size(length(cells))))
    }
    node <- graph$nodes[[ids]]
    index <- cells - node$start + 1L
    input <- Find(\(name) all(cells %in% graph$inputs[[name]]), inputs)
    if (replaced[ids]) {
      name(node$args[[1]][index])
    } else if (node$kind == "constant") {
      if (length(cells) == 1) format_number(node$values[index]) else
        paste0("data", format_size(length(cells)))
    } else if (!is.null(input)) {
      own <- graph$inputs[[input]]
      paste0(input, format_index(match(cells, own), length(own)))
    } else {
      paste0("%", match(ids, shown, 0), format_index(index, node$size))
    }
  }
  inputs <- names(graph$inputs)
  name
}

format_index <- function(index, size) {
  if (!is_run(index)) {
    paste0("[", toString(utils::head(index, 3)), if (length(index) > 3) ", ...",
           "]")
  } else if (length(index) < size) {
    paste0("[", paste(unique(range(index)), collapse = ":"), "]")
  }
}
