# Code can pick a column in endless ways. A translated density's are found by
# trial: a column is unread if the translation is the same without it.

# How many times `f` is called, and translated, before the rest are kept.
most_trials <- c(value = 200, program = 30)

# Returns `f` and `args` as copies, and whether any column is now `blank`.
capture_translated <- function(density, program) {
  state <- new_capture(given_arguments(density, density$space$shapes))
  user <- capture_user(density[c("f", "args")], state)
  args <- list2env(user$args)
  homes <- c(list(args = args), as.list(state$mirrors))
  bare <- names(homes) %in% state$environments
  held <- Map(homes, bare, f = function(home, whole) {
    values <- mget(setdiff(names(home), "..."), home)
    if (whole) values else Filter(has_columns, values)
  })
  if (all(lengths(held) == 0)) {
    return(c(user, blank = state$blank))
  }
  with_data <- function(data) {
    Map(list2env, data, homes)
    list(f = user$f, args = mget(as.character(names(user$args)), args))
  }
  same_value <- value_trial(with_data, held, density$space)
  same_program <- limit_trials("program", function(data) {
    user <- with_data(data)
    identical(program, quietly(
      translate_density(user$f, user$args, density$space$shapes, density$log)
    ))
  })
  pare <- function(works) pare_within(held, works, blanks = bare)
  # Values are quick to compare, but they see only one branch.
  lean <- pare(same_value)
  if (!identical(lean, held) && !same_program(lean)) lean <- pare(same_program)
  c(with_data(lean), blank = state$blank || !identical(lean, held))
}

limit_trials <- function(kind, trial) {
  left <- most_trials[[kind]]
  function(data) (left <<- left - 1) >= 0 && trial(data)
}

# A zero would hide the column that it multiplies, so the point is moved.
value_trial <- function(with_data, held, space) {
  init <- space$start
  value <- function(data, x) {
    user <- with_data(data)
    quietly(callback_function(new_callback(user$f, user$args, space$shapes))(x))
  }
  step <- natural_step(space, init)
  shift <- step * sin(seq_along(step))^2 / 100
  point <- shift_point(space, init, shift) %||% init
  right <- value(held, point)
  if (!is_number(right)) right <- value(held, point <- init)
  limit_trials("value", \(data) identical(value(data, point), right))
}
