# Rows with missing cells, reduced as src/models/imputation.h describes.
pattern_inputs <- function(y, centre) {
  rows <- cbind(rep(1, nrow(y)), y - rep(centre, each = nrow(y)))
  incomplete <- rows[!stats::complete.cases(rows), , drop = FALSE]
  rows[is.na(rows)] <- 0
  c(
    list(centre = unname(centre), products = unname(crossprod(rows))),
    reduce_patterns(unname(incomplete))
  )
}

reduce_patterns <- function(rows) {
  if (nrow(rows) == 0) {
    none <- numeric()
    return(list(rows = none, pattern_rows = none, pattern_spare = none))
  }
  patterns <- equal_rows(is.na(rows))
  rows <- rows[patterns$order, , drop = FALSE]
  sizes <- patterns$sizes
  before <- cumsum(sizes) - sizes
  observed <- !is.na(rows[before + 1, , drop = FALSE])
  kept <- pmin(sizes, rowSums(observed))
  for (g in which(kept < sizes)) {
    block <- rows[before[g] + seq_len(sizes[g]), observed[g, ], drop = FALSE]
    rotated <- qr(block, LAPACK = TRUE)
    columns <- which(observed[g, ])[rotated$pivot]
    rows[before[g] + seq_len(kept[g]), columns] <- qr.R(rotated)
  }
  list(
    rows = t(rows[sequence(kept, before + 1), , drop = FALSE]),
    pattern_rows = kept, pattern_spare = sizes - kept
  )
}
