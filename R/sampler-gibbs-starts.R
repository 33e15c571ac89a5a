# The starts of gibbs(), and the trial sweep that finds its variables' shapes. A
# shape is a value with the type, names and dimensions that a variable keeps.

most_gibbs_values <- 1e6

# Each start as a named list, with all that the first sweep needs.
gibbs_starts <- function(init, steps) {
  variables <- names(steps)
  needed <- unlist(Map(steps, seq_along(steps), f = function(step, position) {
    intersect(step$arguments, variables[position:length(variables)])
  }))
  lapply(if (length(init) == 0) list(list()) else init, function(start) {
    start <- start_as_list(start, steps)
    absent <- shorten(setdiff(needed, names(start)))
    if (length(absent) > 0) {
      abort(c(
        "{.arg init} needs a value for {.code {absent}}.",
        i = "Give one for each variable that is used before it is first drawn,
             as in {.code init = list({absent[1]} = 1)}."
      ))
    }
    start
  })
}

# The parameter()s in any start, which hold for all.
gibbs_declarations <- function(init) {
  if (any(vapply(init, is_declared, NA))) {
    abort("Name each {.fn parameter}, as in {.code init = list(a = ...)}.")
  }
  declared <- Filter(is_declared, do.call(c, Filter(is.list, init)))
  terms <- lapply(declared, \(x) as_declaration(x)[c("type", "lower", "upper")])
  declared <- declared[!duplicated(Map(list, names(declared), terms))]
  twice <- unique(names(declared)[duplicated(names(declared))])
  if (length(twice) > 0) abort_redeclared(twice)
  declared
}

start_as_list <- function(start, steps) {
  variables <- names(steps)
  if (!is.list(start)) {
    start <- c(check_numbers(start, arg = "init"))
    if (is.null(names(start)) && length(variables) == 1) {
      start <- rlang::set_names(list(start), variables)
    } else if (is.null(names(start))) {
      start <- match_values(start, rlang::rep_named(variables, 0), "init")
    }
  }
  if (length(start) > 0) check_names(start, "init")
  Map(names(start), start, f = function(name, value) {
    if (!name %in% variables) abort_unknown("`init` variable", name, variables)
    flags <- is.logical(value) && length(value) > 0 && !anyNA(value)
    if (flags && !steps[[name]]$metropolis) {
      return(value)
    }
    as_declaration(value, paste0("init$", name))$start
  })
}

try_conditionals <- function(user, steps, start) {
  env <- gibbs_env(user, start)
  variables <- names(steps)
  size <- 0
  for (step in steps) {
    name <- step$name
    at <- function() given_values(step, env, variables)
    size <- size + length(start[[name]])
    check_gibbs_size(size)
    if (step$metropolis) check_within(start[[name]], step_space(step, env))
    env[[paste0(".", name)]] <- watch_globals(step, variables, user$args)
    value <- try_step(step, steps, env)
    check_result(step, value, start[[name]], at())
    if (step$metropolis) {
      check_standing(step, value, at())
      density <- step_density(step, env)
      check_mistakes(density, density$space$start, density_graph(density))
    }
    if (is.null(start[[name]])) size <- size + length(value)
    check_gibbs_size(size)
    draw <- if (step$metropolis) start[[name]] else value
    env[[name]] <- new_shape(step, draw, start[[name]])
  }
  mget(variables, env)
}

check_gibbs_size <- function(size) {
  if (size > most_gibbs_values) {
    abort(
      "The variables of {.arg conditionals} hold over
       {format_count(most_gibbs_values)} numbers."
    )
  }
}

# A first draw in the form that its variable keeps. The start's dimensions hold,
# so that a product of matrices may stand for a vector.
new_shape <- function(step, draw, start) {
  form <- drop(draw)
  if (length(dim(form)) == 1) form <- c(form)
  if (!is.null(start)) {
    if (!same_layout(form, drop(start))) {
      abort(
        "{step_title(step)} gave other dimensions than {.arg init} has, or its
         names in another order."
      )
    }
    named <- !is.null(names(start) %||% dimnames(start))
    if (named || !identical(dim(start), dim(form))) form <- start
  }
  shape <- if (is.logical(draw)) as.logical(draw) else as.double(draw)
  if (length(shape) > 1 || !is.null(dim(form))) {
    kept <- intersect(c("dim", "dimnames", "names"), names(attributes(form)))
    attributes(shape) <- attributes(form)[kept]
  }
  shape
}

same_layout <- function(a, b) {
  labels <- function(x) unlist(names(x) %||% dimnames(x), use.names = FALSE)
  agree <- function(x, y) is.null(x) || is.null(y) || identical(x, y)
  agree(dim(a), dim(b)) &&
    (identical(labels(a), labels(b)) || !setequal(labels(a), labels(b)))
}

# What values a variable takes. Only a Metropolis step can be held to any.
step_declaration <- function(step, shape) {
  if (!step$metropolis) {
    return(new_declaration(shape))
  }
  declared <- step$declared %||% new_declaration(shape)
  declared$start <- shape
  space <- new_space(rlang::set_names(list(declared), step$name))
  ends <- lapply(step[c("lower", "upper")], function(x) {
    labelled <- paste0(step$name, "[", names(x), "]")
    found <- labelled %in% space$variables
    if (any(found)) names(x)[found] <- labelled[found]
    x
  })
  space <- narrow_space(space, ends$lower, ends$upper)
  replace(declared, names(ends), space[names(ends)])
}

step_space <- function(step, env) {
  declared <- step_declaration(step, env[[step$name]])
  new_space(rlang::set_names(list(declared), step$name))
}

# A step's log conditional at the values in `env`, as a density of its variable.
step_density <- function(step, env) {
  argument <- rlang::rep_named(step$name, list(rlang::missing_arg()))
  density <- list(
    f = rlang::new_function(argument, step_call(step), env), args = list(),
    space = step_space(step, env), log = TRUE
  )
  c(density_target(density, step_title(step)), list(step = step))
}

# The trial sweep ended where the joint density is positive, and each of these
# moves keeps it so.
disperse_steps <- function(model, steps) {
  env <- gibbs_env(model$user, model$shapes)
  for (step in Filter(\(step) step$metropolis, steps)) {
    density <- step_density(step, env)
    moved <- disperse(density, density$space$start)
    list2env(fill_shapes(density$space$shapes, moved), env)
  }
  mget(names(steps), env)
}

# A start as the kernel holds it. What it lacks is drawn before it is used.
gibbs_point <- function(model, start) {
  values <- Map(names(model$shapes), model$shapes, f = function(name, shape) {
    value <- start[[name]] %||% shape
    if (rlang::is_named(shape) && setequal(names(value), names(shape)) &&
          !anyDuplicated(names(value))) {
      value <- value[names(shape)]
    }
    if (length(value) != length(shape) || !same_layout(value, shape)) {
      abort("The starts in {.arg init} differ in the shape of {.code {name}}.")
    }
    value
  })
  point <- as.double(unlist(values, use.names = FALSE))
  check_within(point, model$space)
  point
}
