# Functions that take their arguments unevaluated: each is given the call and
# its frame.

trace_braces <- function(call, env) {
  last <- length(call)
  finish <- ending_tracer(call)
  for (i in seq_len(last)[-c(1, last)]) trace_statement(call[[i]], env)
  if (last > 1) finish(call[[last]], env)
}

trace_first <- function(call, env) {
  if (length(call) > 1) trace_expr(call[[2]], env)
}

trace_if <- function(call, env) {
  finish <- ending_tracer(call)
  test <- trace_expr(call[[2]], env)
  blame(call[[2]], env)
  branch_on(test, function(truth) {
    if (truth) {
      finish(call[[3]], env)
    } else if (length(call) == 4) {
      finish(call[[4]], env)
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
  if (!write_in_place(target, value, env)) {
    call <- as.call(c(as.list(target), list(value = as_literal(value))))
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
  function(call, env) {
    left <- trace_expr(call[[2]], env)
    finish <- function(right) join_conditions(decisive, left, right)
    if (is_data(left)) {
      return(branch_on(is_decided(decisive, left), function(decided) {
        if (decided) decisive else finish(trace_expr(call[[3]], env))
      }))
    }
    left <- as_traced(left)
    needed <- function(x) operate("is_na", x) | (if (decisive) !x else x)
    finish(speculate(truth_of(needed, left), call[[3]], env))
  }
}

is_decided <- function(decisive, left) {
  fold("||", function(x) identical(x || FALSE, decisive), list(left))
}

join_conditions <- function(decisive, left, right) {
  if (is_data(left) && is_data(right)) {
    return(fold("||", if (decisive) `||` else `&&`, list(left, right)))
  }
  if (size_of(left) != 1 || size_of(right) != 1) {
    refuse("a condition that is not one value")
  }
  truth_of(if (decisive) `|` else `&`, left, right)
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
  call <- by_r(match.call(ifelse, call))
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
    quote = function(call, env) call[[2]],
    library = trace_library, require = trace_library,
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
    "::" = function(call, env) by_r(eval(call, baseenv())),
    ":::" = function(call, env) by_r(eval(call, baseenv())),
    "<<-" = function(call, env) refuse("an assignment outside the function")
  )
}

# These would be refused anyway, but for a reason that says less.
refused_forms <- function() {
  refusing <- function(reason, names) {
    rlang::rep_named(names, list(function(call, env) refuse(reason)))
  }
  random <- c("norm", "unif", "gamma", "beta", "binom", "pois", "exp", "t")
  c(
    refusing("random numbers", c(paste0("r", random), "sample", "set.seed")),
    refusing("a side effect", c("print", "cat", "message", "warning"))
  )
}
