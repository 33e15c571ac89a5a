# Functions that take their arguments unevaluated: each is given the call and
# its frame.

trace_braces <- function(call, env) {
  value <- NULL
  for (i in seq_along(call)[-1]) value <- trace_expr(call[[i]], env)
  value
}

trace_first <- function(call, env) if (length(call) > 1) trace_expr(call[[2]], env)

trace_if <- function(call, env) {
  test <- trace_expr(call[[2]], env)
  blame(call[[2]], env)
  branch_on(test, function(truth) {
    if (truth) {
      trace_expr(call[[3]], env)
    } else if (length(call) == 4) {
      trace_expr(call[[4]], env)
    }
  })
}

# Blocks follow only the running frame, so no argument may reach into another.
check_own_frame <- function(env) {
  if (!identical(env, tape$context$env)) {
    refuse("an assignment or an exit inside an argument")
  }
}

trace_assignment <- function(call, env) {
  check_own_frame(env)
  if (append_in_place(call[[2]], call[[3]], env)) {
    return(unusable())
  }
  value <- trace_expr(call[[3]], env)
  blame(call, env)
  assign_to(call[[2]], value, env)
  value
}

assign_to <- function(target, value, env) {
  if (!is.call(target)) {
    return(assign(as.character(target), value, envir = env))
  }
  if (is.language(value)) refuse("code that is passed as data")
  if (!write_in_place(target, value, env)) {
    call <- as.call(c(as.list(target), list(value = value)))
    call[[1]] <- find_function(paste0(as.character(target[[1]]), "<-"), env)
    assign_to(target[[2]], trace_call(call, env), env)
  }
}

trace_dollar <- function(name) {
  function(call, env) {
    args <- list(trace_expr(call[[2]], env), as.character(call[[3]]))
    if (length(call) == 4) args["value"] <- list(trace_expr(call[[4]], env))
    if (is.symbol(call[[1]])) blame(call, env)
    tape$caller <- env
    run_rule(rule_named(name), args)
  }
}

# && and ||, for which FALSE and TRUE are decisive.
trace_shortcut <- function(decisive) {
  formula <- if (decisive) `|` else `&`
  whole <- if (decisive) function(a, b) a || b else function(a, b) a && b
  finish <- function(left, right) {
    if (is_data(left) && is_data(right)) {
      return(fold("||", whole, list(left, right)))
    }
    if (size_of(left) != 1 || size_of(right) != 1) {
      refuse("a condition that is not one value")
    }
    truth_of(formula, left, right)
  }
  function(call, env) {
    left <- trace_expr(call[[2]], env)
    if (is_data(left)) {
      decided <- fold("||", function(a) identical(whole(a, NA), decisive), list(left))
      return(branch_on(decided, function(truth) {
        if (truth) decisive else finish(left, trace_expr(call[[3]], env))
      }))
    }
    left <- as_traced(left)
    needed <- truth_of(function(x) {
      operate("is_na", x) | if (decisive) !x else x
    }, left)
    finish(left, speculate(needed, call[[3]], env))
  }
}

trace_return <- function(call, env) {
  check_own_frame(env)
  leave(tape$context$exit, trace_first(call, env))
  halt()
}

trace_jump <- function(target) {
  function(call, env) {
    check_own_frame(env)
    leave(tape$context[[target]] %||% refuse("a jump outside a loop"), NULL)
    halt()
  }
}

trace_switch <- function(call, env) {
  arms <- as.list(call)[-(1:2)]
  numbered <- arms
  given <- !vapply(arms, rlang::is_missing, NA)
  numbered[given] <- which(given)
  choice <- trace_expr(call[[2]], env)
  if (!is_data(choice)) refuse("a switch on the parameters")
  which_arm <- function(x) do.call(switch, c(list(x), numbered)) %||% 0L
  choice <- fold("switch", which_arm, list(choice))
  arm <- function(i) if (i > 0) trace_expr(arms[[i]], env)
  if (is_concrete(choice)) arm(choice) else fork_lanes(choice, arm)
}

trace_ifelse <- function(call, env) {
  call <- match.call(ifelse, call)
  test <- trace_expr(call$test, env)
  if (is_varying(test) && is.logical(test$values) && !anyNA(test$values)) {
    return(branch_on(test, function(truth) {
      value <- trace_expr(if (truth) call$yes else call$no, env)
      run_named("ifelse", truth, value, value)
    }))
  }
  arm <- function(expr, truth) {
    if (is_concrete(test)) {
      return(if (truth %in% as.logical(test)) trace_expr(expr, env) else NA)
    }
    picked <- run_named(if (truth) "as.logical" else "!", test)
    speculate(run_named("any", picked, na.rm = TRUE), expr, env)
  }
  args <- list(test, arm(call$yes, TRUE), arm(call$no, FALSE))
  blame(call, env)
  run_rule(rule_named("ifelse"), args)
}

raise_error <- function(...) {
  fail_if(TRUE)
  halt()
}

trace_stopifnot <- function(call, env) {
  promises <- promise_arguments(call, env)
  if (any(c("exprs", "exprObject", "local") %in% names(promises))) {
    refuse("an argument that has no translation")
  }
  for (promise in promises) {
    test <- force_promise(promise)
    if (is_data(test)) {
      holds <- function(x) is.logical(x) && !anyNA(x) && all(x)
      branch_on(fold("all", holds, list(test)), function(ok) ok || raise_error())
    } else {
      if (!isTRUE(numbers(test)$logical)) refuse("a test that is not logical")
      test <- run_named("all", test)
      fail_if(truth_of(function(x) operate("is_na", x) | !x, test))
    }
  }
}

# Errors in `expr` lead to `handler()`. Variables that it had changed by then
# have no usable value on that path.
trace_catching <- function(expr, env, handler) {
  outer <- tape$context
  before <- variables_of(outer$env)
  block <- open_block(outer$env)
  catch <- tape$context$catch <- open_block()
  until_halt(leave(block, trace_expr(expr, env)))
  tape$context <- outer
  changed <- assigned_names(expr)
  before[changed] <- list(unusable())
  until_halt({
    close_block(catch, partial = TRUE)
    set_variables(outer$env, before)
    leave(block, handler())
  })
  close_block(block)
}

trace_try_catch <- function(call, env) {
  call <- match.call(tryCatch, call)
  if (!all(names(call) %in% c("", "expr", "error"))) {
    refuse("a handler for anything but errors")
  }
  if (is.null(call$error)) {
    return(trace_expr(call$expr, env))
  }
  handler <- trace_expr(call$error, env)
  trace_catching(call$expr, env, function() {
    call_function(handler, list(simpleError("")), env)
  })
}

trace_try <- function(call, env) {
  trace_catching(match.call(try, call)$expr, env, function() {
    structure("", class = "try-error")
  })
}

frame_of <- function(data, env) {
  if (is_varying(data) && is.list(data$values[[1]])) {
    labels <- known(run_named("names", data))
    data <- bundle(lapply(stats::setNames(nm = labels), function(label) {
      run_named("[[", data, label)
    }))
  }
  if (!is_listed(data)) refuse("data that are not a list")
  check_methods("with", list(data))
  items <- items_of(data)
  check_not_vague(list(names = names(items)))
  labels <- rlang::names2(items)
  list2env(unclass(items)[labels != "" & !duplicated(labels)], new_frame(env))
}

trace_with <- function(call, env) {
  call <- match.call(with, call)
  trace_body(call$expr, frame_of(trace_expr(call$data, env), env))
}

trace_subset <- function(call, env) {
  call <- match.call(subset.data.frame, call)
  x <- trace_expr(call$x, env)
  if (length(call) != 3 || is.null(call$subset) || is_varying(x)) {
    refuse("an argument that has no translation")
  }
  keep <- trace_body(call$subset, if (is_listed(x)) frame_of(x, env) else env)
  if (!is_concrete(x) || !is_data(keep)) refuse("a subset by the parameters")
  fold("subset", function(keep_) do.call(subset, list(x, keep_)), list(keep))
}

trace_missing <- function(call, env) {
  binding <- env[[as.character(call[[2]])]]
  if (inherits(binding, "ergodic_store") || !is_concrete(binding)) {
    refuse("missing() after an assignment")
  }
  if (!inherits(binding, "ergodic_promise")) {
    return(length(binding) == 0 && identical(call[[2]], quote(...)))
  }
  passed_on <- is.symbol(binding$expr) && is_frame(binding$env)
  binding$default || rlang::is_missing(binding$expr) ||
    (passed_on && trace_missing(list(NULL, binding$expr), binding$env))
}

trace_match_arg <- function(call, env) {
  check_own_frame(env)
  call <- match.call(match.arg, call)
  call$choices <- call$choices %||%
    formals(tape$context$fn)[[as.character(call$arg)]]
  do.call(match.arg, lapply(lapply(as.list(call)[-1], trace_expr, env), known))
}

# A formula over known values, for model.matrix().
trace_formula <- function(call, env) {
  scope <- list2env(formula_functions(call, env), parent = baseenv())
  for (name in all.vars(call)) {
    if (!is.null(home_of(name, env))) {
      scope[[name]] <- known(read_variable(as.name(name), env))
    }
  }
  eval(call, scope)
}

# Dispatches as R would, to a method that is then interpreted or has a rule.
trace_use_method <- function(call, env) {
  check_own_frame(env)
  context <- tape$context
  generic <- known(trace_expr(call[[2]], env))
  first <- names(formals(context$fn))[1]
  x <- if (length(call) == 2 && first != "...") value_of(env[[first]])
  if (is.null(x) || is_varying(x)) refuse("an S3 method that it can't follow")
  if (!is_concrete(x)) x <- query_template(x, "is.numeric")
  registered <- topenv(environment(context$fn))[[".__S3MethodsTable__."]]
  for (name in paste0(generic, ".", c(.class2(x), "default"))) {
    home <- home_of(name, context$caller)
    method <- if (is.null(home)) registered[[name]] else find_function(name, home)
    if (!is.null(method)) {
      leave(context$exit, trace_closure(method, context$promises, context$caller))
      halt()
    }
  }
  refuse("an S3 method that it can't follow")
}

special_forms <- function() {
  list(
    "{" = trace_braces, "(" = trace_first, invisible = trace_first,
    suppressWarnings = trace_first, suppressMessages = trace_first,
    force = trace_first, identity = trace_first,
    "<-" = trace_assignment, "=" = trace_assignment,
    "$" = trace_dollar("$"), "$<-" = trace_dollar("$<-"),
    "if" = trace_if, switch = trace_switch, ifelse = trace_ifelse,
    "&&" = trace_shortcut(FALSE), "||" = trace_shortcut(TRUE),
    "for" = trace_for, "while" = trace_while, "repeat" = trace_while,
    "break" = trace_jump("loop"), "next" = trace_jump("iteration"),
    return = trace_return, stop = raise_error, stopifnot = trace_stopifnot,
    tryCatch = trace_try_catch, try = trace_try,
    with = trace_with, subset = trace_subset, "~" = trace_formula,
    UseMethod = trace_use_method,
    forceAndCall = function(call, env) trace_call(call[-(1:2)], env),
    refuse = function(call, env) refuse(call[[2]]),
    missing = trace_missing, match.arg = trace_match_arg,
    local = function(call, env) {
      if (length(call) != 2) refuse("an argument that has no translation")
      trace_body(call[[2]], new_frame(env))
    },
    "function" = function(call, env) {
      as.function(c(as.list(call[[2]]), list(call[[3]])), env)
    },
    "::" = function(call, env) eval(call, baseenv()),
    ":::" = function(call, env) eval(call, baseenv()),
    "<<-" = function(call, env) refuse("an assignment outside the function")
  )
}

# These would be refused anyway, but for a reason that says less.
refused_forms <- function() {
  refusing <- function(reason, names) {
    each_named(names, function(call, env) refuse(reason))
  }
  random <- c("norm", "unif", "gamma", "beta", "binom", "pois", "exp", "t")
  c(
    refusing("random numbers", c(paste0("r", random), "sample", "set.seed")),
    refusing("a side effect", c("print", "cat", "message", "warning"))
  )
}
