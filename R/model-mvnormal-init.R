# The user's `init`, for mean vectors and covariance matrices.

# The start that the user gave for a chain, over `defaults`: an array for each
# of the `blocks`.
array_start <- function(controls, chain, blocks, defaults) {
  if (length(controls$init) > 0) {
    controls$init <- lapply(controls$init, flatten_arrays, blocks)
    names <- block_variables(blocks)
    values <- stats::setNames(unlist(defaults), names)
    values <- chain_start(controls, chain, values)
    defaults <- split(values, rep(seq_along(blocks), lengths(defaults)))
  }
  Map(\(labels, x) array(x, lengths(labels)), blocks, defaults)
}

flatten_arrays <- function(start, blocks) {
  if (!is.list(start) || !rlang::is_named(start)) {
    return(start)
  }
  unlist(unname(Map(names(start), start, f = function(name, value) {
    if (!name %in% names(blocks)) {
      return(flatten_start(start[name]))
    }
    arg <- paste0("init$", name)
    value <- as_declaration(value, arg)$start
    labels <- array_labels(value, blocks[[name]], arg)
    stats::setNames(as.vector(value), block_names(name, labels))
  })))
}

# An array's own labels where it has them, and otherwise the block's.
array_labels <- function(value, labels, arg) {
  shape <- dim(value) %||% length(value)
  if (length(shape) == length(labels)) {
    own <- dimnames(as.array(value))
    for (d in which(lengths(own) > 0)) {
      # Rows of the data, given as means, bring their own row names.
      foreign <- are_positions(labels[[d]]) && !all(own[[d]] %in% labels[[d]])
      if (!foreign) labels[[d]] <- own[[d]]
    }
  }
  sizes <- lengths(labels)
  fits <- if (is.null(dim(value))) {
    length(value) == prod(sizes)
  } else {
    identical(shape[shape > 1], sizes[sizes > 1])
  }
  if (!fits) {
    abort("{.arg {arg}} must have {paste(sizes, collapse = ' x ')} values.")
  }
  labels
}

# theta and the factor of Sigma. Squares about a start beyond a million sds from
# the usual one would leave no digits for the spread.
start_state <- function(theta, sigma, usual_theta, usual_sigma) {
  if (all(theta == usual_theta) && all(sigma == usual_sigma)) {
    return(c(theta, covariance_factor(sigma)))
  }
  factor <- covariance_factor(check_covariance(sigma, "init$Sigma"))
  usual <- covariance_factor(usual_sigma)
  distances <- forwardsolve(usual, cbind(theta - usual_theta, factor))
  if (!all(abs(distances) < 1e6)) {
    abort("{.arg init} is over a million standard deviations from the data.")
  }
  c(theta, factor)
}
