odd_values <- list(
  NULL, NA, NaN, Inf, -1, 0.5, numeric(), "text", factor("a"), list(1, "b"),
  1e300
)

# Gives each argument of a sound call each odd value. Returns the calls that
# neither worked nor raised an ergodic_error that names the argument.
unclear_calls <- function(f, sound, arguments = NULL) {
  name <- deparse(substitute(f))
  # Text is a sound name for a checkpoint.
  withr::local_dir(withr::local_tempdir())
  arguments <- arguments %||%
    union(names(sound), setdiff(names(formals(f)), "..."))
  outcome <- function(call) {
    tryCatch(error = identity, {
      utils::capture.output(invisible(
        result <- suppressMessages(suppressWarnings(do.call(f, call)))
      ))
      if (inherits(result, "ggplot")) ggplot2::ggplot_build(result)
      if (inherits(result, "ergodic_fit")) stopifnot(!anyNA(result$draws))
    })
  }
  testthat::expect_false(inherits(outcome(sound), "error"), label = name)
  unclear <- character()
  for (arg in arguments) {
    for (value in odd_values) {
      error <- outcome(replace(sound, arg, list(value)))
      clear <- !inherits(error, "error") || inherits(error, "ergodic_error") &&
        grepl(paste0("`", arg, "[`$ ]"), conditionMessage(error))
      if (!clear) {
        unclear[paste0(name, "(", arg, " = ", deparse1(value), ")")] <-
          conditionMessage(error)
      }
    }
  }
  paste(names(unclear), unclear)
}

expect_clear <- function(...) {
  testthat::expect_equal(c(...), character())
}

controls <- list(
  draws = 10, warmup = 10, thin = 1, chains = 1, init = NULL, keep = NULL,
  seed = 1, cores = 1, parallel = "threads", quiet = TRUE
)
bowl <- function(x) -sum(x^2)

test_that("the built-in models name a bad argument", {
  rows <- list(y = faithful[1:40, ])
  feeds <- list(data = chickwts)
  expect_clear(
    unclear_calls(gibbs_normal, c(list(y = midge), controls)),
    unclear_calls(gibbs_compare, c(list(x = midge, y = 1:5), controls)),
    unclear_calls(
      gibbs_compare, list(x = extra ~ group, data = sleep, paired = TRUE,
                          id = sleep$ID), c("data", "id", "reference")
    ),
    unclear_calls(gibbs_hierarchical, c(y = weight ~ feed, feeds, controls)),
    unclear_calls(gibbs_mvnormal, c(rows, controls)),
    unclear_calls(gibbs_mixture, c(rows, k = 2, controls)),
    unclear_calls(
      em_mixture, c(rows, k = 2, starts = 1, seed = 1, quiet = TRUE)
    ),
    unclear_calls(
      vb_mixture, c(rows, k = 2, starts = 1, seed = 1, quiet = TRUE)
    ),
    unclear_calls(sample_stats, list(n = 5, mean = 1, sd = 1)),
    unclear_calls(sample_stats, list(mean = 1, se = 1))
  )
})

test_that("the samplers of users' functions name a bad argument", {
  density <- list(f = bowl, init = 0.3)
  brief <- controls[names(controls) != "init"]
  step <- list(a = step_metropolis(\(a) -a^2))
  expect_clear(
    unclear_calls(metropolis, c(density, brief)),
    unclear_calls(nuts, c(density, brief)),
    unclear_calls(compile_density, density),
    unclear_calls(inverse_cdf, list(f = bowl)),
    unclear_calls(gibbs, c(list(conditionals = step, init = c(a = 0)), brief)),
    unclear_calls(step_metropolis, list(log_conditional = bowl)),
    unclear_calls(proposal_normal, list(sd = 1)),
    unclear_calls(proposal_normal, list(covariance = 1), "covariance"),
    unclear_calls(proposal_uniform, list(half_width = 1)),
    unclear_calls(proposal_uniform, list(min = 0, max = 1)),
    unclear_calls(proposal_custom, list(draw = identity))
  )
})

test_that("priors name a bad argument", {
  expect_clear(
    unclear_calls(prior_normal, list(mean = 0, sd = 1)),
    unclear_calls(prior_normal, list(mean = 0, variance = 1), "variance"),
    unclear_calls(prior_normal, list(mean = 0, precision = 1), "precision"),
    unclear_calls(prior_conjugate, list(mean = 0, n = 1)),
    unclear_calls(prior_inv_chisq, list(df = 1, variance = 1)),
    unclear_calls(prior_inv_gamma, list(shape = 1, scale = 1)),
    unclear_calls(prior_half_t, list(df = 1, scale = 1)),
    unclear_calls(prior_gamma, list(shape = 1, rate = 1)),
    unclear_calls(prior_fixed, list(value = 1)),
    unclear_calls(prior_mvnormal, list(mean = 1:2, covariance = diag(2))),
    unclear_calls(prior_inv_wishart, list(df = 4, scale = diag(2))),
    unclear_calls(prior_dirichlet, list(alpha = 1))
  )
})

test_that("the methods of a fit name a bad argument", {
  fit <- gibbs_compare(
    score ~ school, math_scores, prior = book_prior, seed = 1
  )
  gaps <- gibbs_mvnormal(airquality[1:3], seed = 1, quiet = TRUE)
  mixture <- em_mixture(faithful, 2, seed = 1)
  expect_clear(
    unclear_calls(summary, list(fit), c("variables", "level")),
    unclear_calls(as.matrix, list(fit), "variables"),
    unclear_calls(as.data.frame, list(fit), "variables"),
    unclear_calls(coef, list(fit), "variables"),
    unclear_calls(vcov, list(fit), "variables"),
    unclear_calls(confint, list(fit), c("parm", "level", "type")),
    unclear_calls(generics::tidy, list(fit), c("conf.int", "conf.level")),
    unclear_calls(print, list(fit), "rows"),
    unclear_calls(update, list(fit), "evaluate"),
    unclear_calls(predict, list(fit), c("newdata", "type")),
    unclear_calls(predict, list(gaps), c("newdata", "type")),
    unclear_calls(predict, list(mixture), c("newdata", "type")),
    unclear_calls(simulate, list(fit), c("nsim", "seed")),
    unclear_calls(simulate, list(gaps), c("nsim", "seed")),
    unclear_calls(simulate, list(mixture), c("nsim", "seed")),
    unclear_calls(acceptance_rate, list(fit = fit)),
    unclear_calls(probability, list(fit = fit, expr = quote(mu > 0))),
    unclear_calls(savage_dickey, list(fit = fit, variable = "difference")),
    unclear_calls(imputations, list(fit = gaps, m = 1)),
    unclear_calls(extend, list(fit = fit), c(
      "fit", "draws", "variables", "max_draws", "cores", "parallel", "quiet"
    )),
    unclear_calls(extend, list(fit = fit, max_draws = 3000), "ess")
  )
})

test_that("plots name a bad argument", {
  skip_on_cran()
  fit <- gibbs_compare(score ~ school, math_scores, draws = 300, seed = 1)
  groups <- gibbs_hierarchical(weight ~ feed, chickwts, seed = 1)
  rows <- gibbs_mvnormal(faithful, seed = 1)
  expect_clear(
    unclear_calls(plot, list(fit), c(
      "type", "variables", "level", "interval", "reference", "rope", "prior"
    )),
    unclear_calls(plot, list(fit, "trace"), "variables"),
    unclear_calls(plot, list(fit, "pairs"), "variables"),
    unclear_calls(plot, list(fit, "rank", "mu"), "bins"),
    unclear_calls(plot, list(fit, "acf", "mu"), "lags"),
    unclear_calls(plot, list(fit, "path"), c("variables", "steps", "chain")),
    unclear_calls(plot, list(fit, "predictive"), c("replicates", "groups")),
    unclear_calls(plot, list(groups), "level"),
    unclear_calls(plot, list(rows, "ellipses"), "columns"),
    unclear_calls(plot, list(rows, "predictive"), c("replicates", "columns")),
    unclear_calls(plot, list(em_mixture(faithful, 2)), c("type", "columns")),
    unclear_calls(plot, list(prior_normal(0, 1)), "level")
  )
})

test_that("the functions that the package makes name a bad argument", {
  expect_clear(
    unclear_calls(compile_density(bowl, 1), list(x = 1)),
    unclear_calls(inverse_cdf(bowl), list(p = 0.5))
  )
})
