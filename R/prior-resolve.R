# From the user's list of priors to the numbers that a kernel reads.
#
# A model lists its slots. A slot is one unknown: the keys that it may go by,
# each with the families that suit it.

mean_slot <- function(..., conjugate = TRUE) {
  families <- c("normal", if (conjugate) "conjugate", "flat", "fixed")
  rlang::rep_named(c(...), list(families))
}

variance_slot <- function(variance, sd) {
  stats::setNames(nm = c(variance, sd), list(
    c("inv_chisq", "inv_gamma", "jeffreys", "fixed"), c("half_t", "fixed")
  ))
}

# Degrees of freedom.
df_slot <- function(key) rlang::rep_named(key, list(c("gamma", "fixed")))

check_priors <- function(prior, slots, prior_only = FALSE) {
  suits <- do.call(c, unname(slots))
  if (!is.null(prior) && (!is.list(prior) || is.object(prior))) {
    abort(c(
      "{.arg prior} must be a list of priors keyed by variable name, not
       {describe_value(prior)}.",
      i = "For example,
           {.code list({names(suits)[1]} = prior_{suits[[1]][1]}(...))}."
    ))
  }
  if (length(prior) == 0) {
    return(list())
  }
  check_names(prior, "prior")
  for (key in names(prior)) check_prior(prior[[key]], key, suits, prior_only)
  for (slot in slots) {
    keys <- intersect(names(slot), names(prior))
    if (length(keys) > 1) {
      abort("{.arg prior} gives both {.code {keys}}, which are one unknown.")
    }
  }
  prior
}

check_prior <- function(prior, key, suits, prior_only) {
  if (!key %in% names(suits)) {
    abort(c(
      "{.arg prior} has the key {.code {key}}, which this model does not take.",
      i = "Its keys are {.code {names(suits)}}."
    ))
  }
  family <- if (inherits(prior, "ergodic_prior")) prior_family(prior)
  if (!isTRUE(family %in% suits[[key]])) {
    others <- names(Filter(function(x) isTRUE(family %in% x), suits))
    abort(c(
      "The {.arg prior} for {.code {key}} must be
       {.or {.fn {paste0('prior_', suits[[key]])}}}.",
      i = if (length(others) > 0) {
        "{.fn prior_{family}} suits {.code {others}}."
      }
    ))
  }
  if (prior_only && is_improper(prior)) {
    abort(c(
      "The {.arg prior} for {.code {key}} is improper, so it has no draws.",
      i = "{.arg prior_only} needs proper priors."
    ))
  }
}

# The key by which the user's list fills a slot, or NA.
slot_key <- function(prior, slot) names(slot)[names(slot) %in% names(prior)][1]

# Fills an empty slot. `default` is evaluated only then.
with_default <- function(prior, slot, default, key = names(slot)[1]) {
  if (is.na(slot_key(prior, slot))) {
    prior[[key]] <- structure(default, default = TRUE)
  }
  prior
}

is_default_prior <- function(prior) isTRUE(attr(prior, "default"))

is_known <- function(prior, slot) {
  prior_family(prior[[slot_key(prior, slot)]]) == "fixed"
}

in_slot_order <- function(prior, slots) {
  prior[unique(vapply(slots, slot_key, "", prior = prior))]
}

# c(mean, precision, n), as src/models/conjugate.h reads it, for a variable that
# is the prior's own divided by `divisor`.
encode_mean_prior <- function(prior, key, divisor = 1) {
  arg <- paste0("prior$", key)
  prior <- prior[[key]]
  code <- switch(prior_family(prior),
    normal = c(prior$mean, 1 / prior$sd^2, 0),
    conjugate = c(check_location(prior$mean, arg), 0, prior$n),
    flat = c(0, 0, 0),
    fixed = c(check_location(prior$value, arg), Inf, 0)
  )
  code * c(1 / divisor, divisor^2, divisor^2)
}

# c(kind, shape, scale), likewise, for a variance or another positive quantity.
# The slot's second key is for the root.
encode_variance_prior <- function(prior, slot) {
  key <- slot_key(prior, slot)
  power <- match(key, names(slot))
  prior <- prior[[key]]
  switch(prior_family(prior),
    half_t = c(1, prior$df / 2, prior$scale^2),
    fixed = c(
      2, 0, check_size(prior$value, 200 / power, paste0("prior$", key))^power
    ),
    gamma = c(3, prior$shape, 1 / prior$rate),
    c(0, shape_and_scale(prior))
  )
}

# The variance that the user's prior centres on, or 0 if it names none.
prior_variance_guess <- function(prior, slot) {
  if (is.na(slot_key(prior, slot))) {
    return(0)
  }
  typical_value(encode_variance_prior(prior, slot))
}

encoded_family <- function(code) {
  c("inv_gamma", "half_t", "fixed", "gamma")[code[1] + 1]
}

typical_value <- function(code) {
  switch(encoded_family(code),
    inv_gamma = if (code[2] > 0) code[3] / code[2] else 0,
    gamma = code[2] * code[3],
    code[3]
  )
}
