# The spread within a mixture's components, which scales its default priors.

# A harmonic mean follows the narrow components, which a wider scale would
# inflate, whereas a wide one hardly feels it. Those with rows enough count
# alike, so that a large one can't outvote a small one.
within_covariance <- function(data, pilot) {
  p <- ncol(data$y)
  # EM spends spare components on parts of a cluster and on chance clumps, which
  # are far too narrow. Each must be worth what BIC charges for it.
  charge <- (p + 1) * (p + 2) / 4 * log(nrow(data$sample))
  run <- merge_spare(pilot, data, charge)
  counts <- run$moments[, 1] * !run$collapsed
  needed <- component_worth(run, data) > charge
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

# Merges components for as long as that loses less likelihood than `charge`.
merge_spare <- function(run, data, charge) {
  while (sum(!run$collapsed) > 1) {
    fewer <- climb(data$sample, data$spread, merge_closest(run, data), 1e-5, 30)
    if (fewer$value < run$value - charge) break
    run <- fewer
  }
  run
}

# A start in which the two sound components that share the most rows are one.
merge_closest <- function(run, data) {
  p <- ncol(data$sample)
  sound <- which(!run$collapsed)
  overlap <- stats::cov2cor(crossprod(component_shares(run, data)[, sound]))
  diag(overlap) <- -1
  pair <- sound[arrayInd(which.max(overlap), dim(overlap))]
  moments <- run$moments
  counts <- moments[pair, 1]
  means <- moments[pair, mean_part(p), drop = FALSE]
  between <- crossprod(diff(means)) * prod(counts) / sum(counts)
  moments[pair[1], ] <- c(
    sum(counts), counts %*% means / sum(counts),
    colSums(moments[pair, matrix_part(p), drop = FALSE]) + between
  )
  moments[-pair[2], , drop = FALSE]
}
