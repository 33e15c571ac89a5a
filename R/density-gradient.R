# A gradient that the user supplies.

checked_gradient <- function(model, x) {
  value <- rlang::try_fetch(
    callback_function(gradient_callback(model))(x),
    error = function(error) {
      abort("{.arg gradient} failed {at_point(model, x)}.", parent = error)
    }
  )
  if (!is.numeric(value) || length(value) != length(x)) {
    abort(
      "{.arg gradient} must return {length(x)} number{?s}, but
       {at_point(model, x)} it gave {describe_value(value)}."
    )
  }
  as.double(value)
}

# Compares the user's gradient with central differences of `f`. The scale of a
# parameter is unknown, so agreement at any one of several steps is enough.
check_gradient <- function(model, start) {
  log_density <- density_function(model)
  value <- log_density(start)
  given <- checked_gradient(model, start)
  if (!model$log) given <- given / exp(value)
  space <- model$space
  free <- which(!is_implied(space))
  real <- variable_types(space) == "real"
  for (j in sample(length(free), min(length(free), 200))) {
    i <- free[j]
    # A constrained value can't move alone.
    moved <- function(step) {
      if (real[i]) {
        return(replace(start, i, start[i] + step))
      }
      shift_point(space, start, step * (free == i)) %||% start
    }
    slopes <- function(step) {
      ends <- lapply(c(-step, step), moved)
      span <- ends[[2]] - ends[[1]]
      rise <- diff(vapply(ends, log_density, 0))
      c(sum((given * span)[span != 0]), rise) / (2 * step * any(span != 0))
    }
    agrees <- function(step) {
      both <- slopes(step)
      rounding <- 1e-14 * (1 + abs(value)) / step
      isTRUE(abs(diff(both)) <= 1e-3 * abs(both[1]) + rounding)
    }
    steps <- 10^-c(5, 3, 7) * c(max(abs(start[i]), 1), rep(abs(start[i]), 2))
    if (is.null(Find(agrees, c(steps[steps > 0], 10^-c(2, 4, 6, 8))))) {
      abort_wrong_gradient(model$variables[i], format_number(slopes(steps[1])))
    }
  }
}

abort_wrong_gradient <- function(variable, slopes) {
  abort(c(
    "{.arg gradient} is not the gradient of {.arg f}.",
    x = "For {.code {variable}} near the start, the slope of the log density is
         {slopes[1]} by {.arg gradient} and {slopes[2]} by differences."
  ))
}
