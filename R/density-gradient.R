# A gradient that the user supplies.

checked_gradient <- function(model, x) {
  value <- rlang::try_fetch(
    callback_function(density_callback(model, model$user$gradient))(x),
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
  if (!model$density$log) given <- given / exp(value)
  for (i in sample(length(start), min(length(start), 200))) {
    slope <- function(step) {
      ends <- start[i] + c(-step, step)
      at_end <- function(end) log_density(replace(start, i, end))
      diff(vapply(ends, at_end, 0)) / diff(ends)
    }
    agrees <- function(step) {
      rounding <- 1e-14 * (1 + abs(value)) / step
      isTRUE(abs(slope(step) - given[i]) <= 1e-3 * abs(given[i]) + rounding)
    }
    steps <- 10^-c(5, 3, 7) * c(max(abs(start[i]), 1), rep(abs(start[i]), 2))
    if (is.null(Find(agrees, c(steps[steps > 0], 10^-c(2, 4, 6, 8))))) {
      abort(c(
        "{.arg gradient} is not the gradient of {.arg f}.",
        x = "For {.code {model$variables[i]}} near the start, the slope of the
             log density is {format_number(given[i])} by {.arg gradient} and
             {format_number(slope(steps[1]))} by differences."
      ))
    }
  }
}
