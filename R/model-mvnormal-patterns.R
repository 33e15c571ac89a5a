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
    # With no tolerance, qr() keeps the columns in order, whatever their units.
    triangle <- qr.R(qr(block, tol = 0))
    rows[before[g] + seq_len(kept[g]), observed[g, ]] <- triangle
  }
  list(
    rows = t(rows[sequence(kept, before + 1), , drop = FALSE]),
    pattern_rows = kept, pattern_spare = sizes - kept
  )
}
