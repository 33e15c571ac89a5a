# What the names in an expression stand for.
#
# A drawn value is one R value at every draw: `first` is that at the first draw,
# with its names and dimensions, and `columns` holds each element's draws.
new_drawn <- function(first, columns) {
  structure(list(first = first, columns = columns), class = "ergodic_drawn")
}

is_drawn <- function(x) inherits(x, "ergodic_drawn")

# The labels of each variable, derived ones included. Scalars that are named as
# the elements of a vector, such as `b[1]` and `b[2]`, make up that vector.
fit_blocks <- function(fit) {
  blocks <- fit$model$blocks
  element <- lengths(blocks) == 0 & grepl(".\\[.+\\]$", names(blocks)) &
    !base_names(names(blocks)) %in% names(blocks)
  names <- names(blocks)[element]
  bases <- factor(base_names(names), unique(base_names(names)))
  vectors <- lapply(split(sub("^[^[]*\\[(.*)\\]$", "\\1", names), bases), list)
  derived <- lapply(fit$derived, `[[`, "labels")
  c(lapply(blocks[!element], lapply, as.character), vectors, derived)
}

# Gives values the names or dimensions of a block.
shape_block <- function(values, labels) {
  if (length(labels) > 1) {
    return(array(values, lengths(labels), labels))
  }
  stats::setNames(values, unlist(labels))
}

# A scope has an entry for each variable: its `labels`, and `read(labels)`,
# which gives the first `count` draws of those elements. An `open` variable
# takes labels beyond its own.
fit_scope <- function(fit, count = draw_count(fit)) {
  blocks <- fit_blocks(fit)
  scope <- Map(names(blocks), blocks, f = function(name, labels) {
    list(labels = labels, read = function(labels) {
      draw_columns(fit, block_names(name, labels), count)
    })
  })
  outcome <- new_outcome(fit)
  if (!is.null(outcome) && !"y_new" %in% names(scope)) {
    scope$y_new <- new_observation(fit, outcome, count)
  }
  scope
}

# `y_new`, drawn when it is first read and the same from then on. Groups are
# independent given a draw, but the outcomes of one row must be drawn together.
new_observation <- function(fit, outcome, count) {
  drawn <- list()
  draw <- function(labels) {
    new <- as.matrix(stats::predict(fit, labels))
    columns <- lapply(seq_len(ncol(new)), function(j) new[seq_len(count), j])
    drawn[colnames(new) %||% as.character(seq_along(columns))] <<- columns
  }
  entry <- new.env()
  entry$open <- isTRUE(outcome$open)
  bind_once("labels", env = entry, function() {
    if (is.null(outcome$labels)) draw(NULL)
    list(outcome$labels %||% names(drawn))
  })
  entry$read <- function(labels) {
    wanted <- setdiff(labels[[1]], names(drawn))
    if (length(wanted) > 0) draw(wanted)
    unname(drawn[labels[[1]]])
  }
  entry
}

# Several fits, whose variables go by `a$theta`.
joint_scope <- function(fits, count) {
  scopes <- Map(names(fits), fits, f = function(name, fit) {
    scope <- fit_scope(fit, count)
    stats::setNames(scope, paste0(name, "$", names(scope)))
  })
  structure(do.call(c, unname(scopes)), fits = names(fits))
}

# As delayedAssign(), but a value that failed can be tried again in silence.
bind_once <- function(name, compute, env) {
  value <- NULL
  makeActiveBinding(name, function() value <<- value %||% compute(), env)
}

read_drawn <- function(entry, labels = entry$labels) {
  columns <- entry$read(labels)
  new_drawn(shape_block(vapply(columns, `[`, 0, 1), labels), columns)
}
