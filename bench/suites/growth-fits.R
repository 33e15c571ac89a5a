# How the work on a fit grows: the time for each draw, or each group, against
# the same on a fit a tenth of the size. Long fits are of two groups, with one
# and ten million draws. Wide ones have 2,000 and 20,000 groups, with 1,000
# draws. The table shows the worst three methods of each, and the mean of all.
measure <- source("bench/measure.R")$value
drawn <- measure$drawn

methods <- alist(
  print = utils::capture.output(fit), summary = summary(fit),
  as.array = as.array(fit, "theta"), as.data.frame = as.data.frame(fit),
  probability = probability(fit, min(theta) > 0),
  transform = transform(fit, gap = theta - mu), predict = predict(fit),
  simulate = simulate(fit, 100), extend = extend(fit), coef = coef(fit),
  vcov = vcov(fit, c("mu", "sigma")), confint = confint(fit),
  as_draws = posterior::as_draws(fit),
  as_draws_rvars = posterior::as_draws_rvars(fit),
  as.mcmc.list = coda::as.mcmc.list(fit), plot = drawn(plot(fit)),
  `trace plot` = drawn(plot(fit, "trace"))
)

sampled <- function(sampler, groups, draws) {
  group <- gl(groups, 20)
  rows <- data.frame(group, y = rnorm(groups)[group] + rnorm(length(group)))
  suppressWarnings(
    sampler(y ~ group, rows, draws = draws, cores = 1, quiet = TRUE)
  )
}

growth <- function(shape, fit_of_size) {
  seconds <- vapply(c(1, 10), FUN.VALUE = numeric(length(methods)), \(size) {
    inputs <- list(fit = fit_of_size(size))
    vapply(methods, FUN.VALUE = 0, function(call) {
      measure$seconds(\() suppressWarnings(eval(call, inputs)), 3, 0.5)
    })
  })
  ratios <- 10 * seconds[, 1] / seconds[, 2]
  worst <- order(ratios)[1:3]
  rbind(
    measure$result(
      paste0(names(methods)[worst], ", ", shape), "a tenth of the size",
      ratios[worst], 0.5, sprintf("%.0f ms", 1000 * seconds[worst, 2])
    ),
    measure$result(
      paste0("geometric mean of ", length(ratios), ", ", shape),
      "a tenth of the size", measure$geometric_mean(ratios)
    )
  )
}

rbind(
  growth("10 million draws", \(size) sampled(gibbs_compare, 2, 25e4 * size)),
  growth("20,000 groups", \(size) sampled(gibbs_hierarchical, 2000 * size, 250))
)
