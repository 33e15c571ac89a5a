largest_rhat <- 1.01
least_ess <- 400

# A matrix of statistics with a row for each of the array's `variables`, from
# every `step`th draw.
summarise_array <- function(draws, variables = seq_len(dim(draws)[3]),
                            level = 0.95, step = 1, cores = 1) {
  settings <- list(tail = (1 - level) / 2, step = step, cores = cores)
  statistics <- t(.Call(C_summarise, draws, as.integer(variables), settings))
  statistics[is.nan(statistics)] <- NA
  dimnames(statistics) <- list(dimnames(draws)[[3]][variables], c(
    "mean", "sd", "lower", "median", "upper", "mcse_mean", "ess_bulk",
    "ess_tail", "rhat"
  ))
  statistics
}

# For the mean of draws from 0 to 1, chain after chain.
effective_size <- function(x, chains) {
  .Call(C_effective_size, as.double(x), chains)
}

# The tail of a discrete variable may have no effective size.
smaller_ess <- function(statistics) {
  pmin(statistics[, "ess_bulk"], statistics[, "ess_tail"], na.rm = TRUE)
}

# Above 1 where a variable fails a threshold, and larger the worse it does.
alarm <- function(statistics) {
  disagreement <- (statistics[, "rhat"] - 1) / (largest_rhat - 1)
  shortage <- least_ess / smaller_ess(statistics)
  replace(pmax(disagreement, shortage, na.rm = TRUE), is.na(shortage), Inf)
}

# The exact statistics of the worst variables that fail, worst first. Thinning
# only loses effective draws, so a variable that passes with room to spare on a
# thousand of its draws passes. The others are tried again on more.
convergence_problems <- function(fit, among = seq_len(dim(fit$draws)[3])) {
  draws <- fit$draws
  suspects <- among[!fit_variables(fit)[among] %in% fit$model$constant]
  step <- max(1, nrow(draws) %/% max(250, 1000 %/% ncol(draws)))
  repeat {
    statistics <- summarise_array(
      draws, suspects, step = step, cores = fit$controls$cores
    )
    level <- alarm(statistics)
    failing <- sum(level > if (step == 1) 1 else 0.7)
    worst <- order(level, decreasing = TRUE)[seq_len(min(failing, 50))]
    if (step == 1 || failing == 0) {
      return(statistics[worst, , drop = FALSE])
    }
    suspects <- suspects[worst]
    step <- max(1, step %/% 8)
  }
}

# What is wrong with the variables that failed, in sentences.
describe_problems <- function(problems) {
  sentence <- function(rows, text) {
    if (any(rows)) {
      names <- format_label(rownames(problems)[rows])
      more <- if (length(names) > 4) " and others"
      paste0(text, ": ", toString(utils::head(names, 4)), more, ".")
    }
  }
  rhat <- problems[, "rhat"]
  ess <- smaller_ess(problems)
  infinite <- !is.finite(problems[, "mean"])
  constant <- problems[, "sd"] %in% 0
  disagree <- !is.na(rhat) & rhat > largest_rhat
  few <- !is.na(ess) & ess < least_ess
  c(
    sentence(infinite, "Some draws are not finite, so estimates are NA"),
    sentence(constant, "The draws never change, so R-hat and ESS are NA"),
    sentence(
      is.na(ess) & !infinite & !constant,
      "Chains of under six draws are too short to judge, so ESS is NA"
    ),
    sentence(disagree, sprintf(
      "The chains disagree (R-hat up to %.3f, above %s)",
      max(rhat[disagree], 1), largest_rhat
    )),
    sentence(few, sprintf(
      "There are too few effective draws (down to %.0f, below %s)",
      floor(min(ess[few], least_ess)), least_ess
    ))
  )
}

warn_convergence <- function(problems) {
  if (nrow(problems) == 0) {
    return(invisible())
  }
  found <- describe_problems(problems)
  warn(class = "ergodic_convergence", c(
    "The estimates may be unreliable.",
    rlang::set_names(sprintf("{found[%d]}", seq_along(found)), "x"),
    i = if (all(is.finite(problems[, "mean"]))) {
      "Ask for more `draws` or a longer `warmup`, or go on with `extend()`. If
       that does not help, look at `plot(fit, \"trace\")` for chains that are
       stuck, drift, or sit in different modes."
    } else {
      "Look in `as.data.frame(fit)` for the draws that are not finite. An
       overflow makes them, as does the root or log of a negative number."
    }
  ))
}
