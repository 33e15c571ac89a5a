# The spread within a mixture's components, which scales its default priors.

# EM spends spare components on parts of a cluster and on chance clumps, which
# are far too narrow. So the closest are merged in turn, and the run returned is
# the one that the data favour under the default priors that it would give.
leanest_run <- function(data, run) {
  best <- list(evidence = -Inf)
  far <- 2 * component_charge(data)
  repeat {
    smooth <- variational_twin(data, run)
    evidence <- smooth$value + lfactorial(nrow(run$moments))
    if (evidence > best$evidence) best <- c(run, evidence = evidence)
    if (evidence < best$evidence - far || nrow(run$moments) == 1) break
    pair <- closest_pair(smooth, data)
    start <- merge_pair(run$moments, pair, ncol(data$y))
    fewer <- climb(data$sample, data$spread, start, 1e-5, 30)
    # An outlier widens the prior of the means, which then favours any merger.
    if (fewer$value < run$value - far && !any(run$collapsed[pair])) break
    run <- fewer
  }
  best
}

# What BIC charges for a component, in log likelihood.
component_charge <- function(data) {
  (ncol(data$y) + 1) * (ncol(data$y) + 2) / 4 * log(nrow(data$sample))
}

# Unlike the likelihood, its bound gains little from a component on a few rows.
variational_twin <- function(data, run) {
  p <- ncol(data$y)
  code <- mixture_priors(list(), mixture_slots(p), data, run, alpha = 1) |>
    encode_mixture_priors(colnames(data$y), nrow(run$moments))
  climb(data$sample, data$spread, run$moments, 1e-5, 5, code)
}

# The two components that share the most rows.
closest_pair <- function(run, data) {
  overlap <- stats::cov2cor(crossprod(component_shares(run, data) + 1e-150))
  diag(overlap) <- -1
  c(arrayInd(which.max(overlap), dim(overlap)))
}

merge_pair <- function(moments, pair, p) {
  counts <- moments[pair, 1] + 1e-9
  means <- moments[pair, mean_part(p), drop = FALSE]
  between <- crossprod(diff(means)) * prod(counts) / sum(counts)
  moments[pair[1], ] <- c(
    sum(counts), counts %*% means / sum(counts),
    colSums(moments[pair, matrix_part(p), drop = FALSE]) + between
  )
  moments[-pair[2], , drop = FALSE]
}

# A harmonic mean follows the narrow components, which a wider scale would
# inflate, whereas a wide one hardly feels it. Those with rows enough count
# alike, so that a large one can't outvote a small one.
within_covariance <- function(data, run) {
  p <- ncol(data$y)
  counts <- run$moments[, 1] * !run$collapsed
  needed <- component_worth(run, data) > component_charge(data)
  if (any(counts[needed] > 0)) counts <- counts * needed
  used <- which(counts > 0 & counts >= min(2 * p + 4, max(counts)))
  if (length(used) == 0) {
    return(data$covariance / length(counts)^(2 / p))
  }
  counts <- pmin(counts, 10 * (p + 2))
  precisions <- lapply(used, function(j) {
    counts[j] * chol2inv(chol(component_matrix(run$components, j, p)))
  })
  within <- chol2inv(chol(Reduce(`+`, precisions) / sum(counts[used])))
  structure(within, dimnames = dimnames(data$covariance))
}

# A prior shaped by one of several rival fits would rule the others out.
rival_pilots <- function(pilots) {
  close <- function(run) is_sound(run) && run$value > pilots[[1]]$value - 6
  distinct_modes(c(pilots[1], Filter(close, pilots[-1])))
}

shared_within <- function(data, runs) {
  invert <- function(x) chol2inv(chol(x))
  precisions <- lapply(runs, \(run) invert(within_covariance(data, run)))
  within <- invert(Reduce(`+`, precisions) / length(runs))
  structure(within, dimnames = dimnames(data$covariance))
}
