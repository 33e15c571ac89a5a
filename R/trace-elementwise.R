# Functions that work element by element, with recycling. Each is a formula on
# flat values, and R's own function gives the attributes of the result.

logical_functions <- c(
  "<", "<=", ">", ">=", "==", "!=", "!", "&", "|", "xor", "is.na", "is.nan",
  "is.finite", "is.infinite"
)

elementwise_rule <- function(formula) {
  force(formula)
  function(rule, args) {
    if (any_of_kind(args, "ergodic_masked")) {
      return(under_mask(args, function(args) run_rule(rule, args)))
    }
    operands <- lapply(args, numbers)
    sizes <- vapply(operands, function(x) x$size, 0)
    size <- if (min(sizes) == 0) 0L else max(sizes)
    check_budget("length", size)
    shape <- shape_by_r(rule$fn, args, operands, size)
    logical <- rule$name %in% logical_functions
    if (size == 0) {
      return(`attributes<-`(if (logical) logical() else double(), shape))
    }
    lanes <- lanes_of(operands)
    flat <- lapply(operands, flatten, size, lanes)
    if (!is.primitive(rule$fn) || !is.null(names(args))) {
      flat <- matched_arguments(rule, flat, formula)
    }
    unflatten(do.call(formula, flat), size, lanes, shape, logical)
  }
}

shape_by_r <- function(fn, args, operands, size) {
  # With no elements, R must still say whether it takes a NULL, as from a typo.
  if (size > 0 && all(vapply(operands, function(x) is.null(x$shape), NA))) {
    return(NULL)
  }
  symbolic <- !vapply(args, is_concrete, NA)
  args[symbolic] <- lapply(operands[symbolic], template)
  result <- by_r(do.call(fn, args))
  if (length(result) != size) refuse("time series that don't line up")
  attributes(result)
}

machine_operation <- function(op) {
  force(op)
  function(x) operate(op, x)
}

# Fast formulas lose digits to cancellation above these.
largest_shape <- 1e5
largest_count <- 1e6
unless_odd_shape <- function(x) unless_outside(x, 1e-300, largest_shape)

log_beta <- function(a, b) {
  lgamma(a) + lgamma(b) - lgamma(a + b) +
    (unless_odd_shape(a) + unless_odd_shape(b))
}

exact_lbeta <- function(a, b) operate("exact_lbeta", log_beta(a, b), a, b)

log_choose <- function(n, k) {
  if (is_concrete(n) && is_concrete(k)) {
    return(lchoose(n, k))
  }
  k <- if (is_concrete(k)) round(k) else operate("round", k, 0)
  formula <- lgamma(n + 1) - lgamma(n - k + 1) - lgamma(k + 1) +
    (unless_outside(n, 0, largest_shape) + unless_outside(n - k))
  operate("exact_lchoose", formula, n, k)
}

bessel_formula <- function(x, nu, expon_scaled = FALSE) {
  if (!isTRUE(all(known(nu) >= 0 & nu <= 5))) refuse("an order outside 0 to 5")
  scaled <- operate("bessel_i", x, nu)
  if (known(expon_scaled)) scaled else pick(x > 709, Inf, scaled * exp(x))
}

parallel_extreme <- function(op) {
  function(dots, na_rm = FALSE) {
    Reduce(function(a, b) {
      if (!known(na_rm)) {
        return(operate(op, a, b))
      }
      or_other <- function(x, other) pick(operate("is_na", x), other, x)
      operate(op, or_other(a, b), or_other(b, a))
    }, dots)
  }
}

elementwise_formulas <- function() {
  operators <- c(names(operator_names), "^", ">", ">=", "!")
  direct <- c(
    "sqrt", "abs", "exp", "log1p", "lgamma", "floor", "ceiling", "trunc",
    "sign", "expm1", "log2", "log10", "sin", "cos", "tan", "sinpi", "cospi",
    "tanpi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh",
    "atanh", "gamma", "digamma", "trigamma"
  )
  c(
    mget(operators, baseenv()),
    lapply(stats::setNames(nm = direct), machine_operation),
    list(
      is.na = machine_operation("is_na"), is.nan = machine_operation("is_nan"),
      is.finite = machine_operation("is_finite"),
      is.infinite = function(x) operate("both", abs(x) == Inf, TRUE),
      xor = function(x, y) (x != 0) != (y != 0),
      log = function(x, base = NULL) {
        if (is.null(base)) {
          log(x)
        } else if (is_scalar(base, 2) || is_scalar(base, 10)) {
          operate(paste0("log", base), x)
        } else {
          log(x) / log(base)
        }
      },
      round = function(x, digits = 0) operate("round", x, digits),
      signif = function(x, digits = 6) operate("signif", x, digits),
      atan2 = function(y, x) operate("atan2", y, x),
      factorial = function(x) gamma(x + 1),
      lfactorial = function(x) lgamma(x + 1),
      besselI = bessel_formula, lbeta = exact_lbeta,
      beta = function(a, b) exp(exact_lbeta(a, b)),
      lchoose = log_choose,
      choose = function(n, k) operate("choose", n, k),
      pmax = parallel_extreme("pmax"), pmin = parallel_extreme("pmin"),
      pmax.int = parallel_extreme("pmax"), pmin.int = parallel_extreme("pmin")
    )
  )
}

select_elements <- function(test, yes, no) {
  if (any_of_kind(list(test, yes, no), "ergodic_masked")) {
    return(under_mask(list(test, yes, no), function(args) {
      do.call(select_elements, args)
    }))
  }
  form <- numbers(test)
  arms <- lapply(list(yes, no), function(x) {
    if (size_of(x) == 0) refuse("an empty arm") else numbers(x)$logical
  })
  logical <- if (identical(arms[[1]], arms[[2]])) arms[[1]] else NA
  if (form$size == 0) {
    return(logical())
  }
  over_elements(pick, list(test, yes, no), form$size, form$shape, logical)
}
