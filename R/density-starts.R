# Checking and dispersing the starts of chains on a user's density.

# A function that gives each chain's start. The first goes to `check_first()`.
density_starts <- function(model, density, check_first) {
  starts <- density$starts
  function(chain) {
    start <- starts[[min(chain, length(starts))]]
    if (chain <= length(starts)) {
      check_start(model, start)
      if (chain == 1) check_first(start)
      check_sampler_start(model, start)
    } else if (model$adaptive) {
      start <- disperse(model, start)
    }
    if (model$engine == "compiled") {
      if (chain == 1) pass_on_warnings(model, start)
      value <- evaluate_program(model$inputs$program, start) %||% NaN
      check_against_r(model, rbind(start, deparse.level = 0), value)
    }
    structure(start, init = as_init(start, model$space, density$init))
  }
}

# What a sampler needs of a start, beyond a positive density.
check_sampler_start <- function(model, start) UseMethod("check_sampler_start")

# A translation is silent, but R may have something to say of the data, such as
# that their lengths differ.
pass_on_warnings <- function(model, start) {
  f <- callback_function(density_callback(model))
  guard_callbacks(f(start), rejects = \(frame) FALSE, blame = \(frames) NULL)
}

check_start <- function(model, start) {
  check_within(start, model$space, model$adaptive)
  value <- checked_log_density(model, start, "at the start,")
  if (!is.finite(value)) {
    abort(c(
      "The density is {if (is.na(value)) value else 'zero'} at the start,
       {format_point(start, model$variables)}.",
      i = if (identical(value, NA_real_)) {
        "Look for missing data, or for a name or position that {.arg f} reads
         and {.arg init} lacks."
      } else {
        "Give an {.arg init} where it is positive."
      },
      i = if (!model$log) {
        "A product of many densities rounds to zero: return its logarithm."
      }
    ))
  }
}

# Moves a few blocks of parameters in turn, so that one with a tiny scale does
# not hold the others back.
disperse <- function(model, x) {
  log_density <- density_function(model)
  value <- log_density(x)
  shift <- natural_step(model$space, x)
  shift <- shift * stats::runif(length(shift), -2, 2)
  blocks <- sample(length(shift)) %% 6
  for (block in unique(blocks)) {
    allowed_drop <- 30 * sum(blocks == block)
    for (size in 2^-c(0, 1, 2, 4, 6, 9, 13, 18, 24, 32)) {
      step <- size * shift * (blocks == block)
      at <- function(part) {
        point <- shift_point(model$space, x, part * step)
        if (is.null(point)) NaN else log_density(point)
      }
      reached <- at(1)
      if (is_fair_start(reached, value, allowed_drop, nearby = at(1.01))) {
        x <- shift_point(model$space, x, step)
        value <- reached
        break
      }
    }
  }
  x
}

# A low plateau, such as a penalty returned outside the support, traps a chain.
is_fair_start <- function(reached, before, allowed_drop, nearby) {
  is.finite(reached) && reached > before - allowed_drop &&
    (reached >= before || !identical(reached, nearby))
}
