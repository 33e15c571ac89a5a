# Errors that the user's code raises and catches.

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
      branch_on(fold("all", holds, list(test)), \(ok) ok || raise_error())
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
  changed <- outside_names(expr)$assigned
  before[changed] <- list(unusable())
  until_halt({
    close_block(catch, partial = TRUE)
    set_variables(outer$env, before)
    leave(block, handler())
  })
  close_block(block)
}

trace_try_catch <- function(call, env) {
  call <- by_r(match.call(tryCatch, call))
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
  trace_catching(by_r(match.call(try, call))$expr, env, function() {
    structure("", class = "try-error")
  })
}
