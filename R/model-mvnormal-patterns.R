# Rows with missing cells, reduced as src/models/imputation.h describes.
pattern_inputs <- function(y, centre) {
  y <- unname(y - rep(unname(centre), each = nrow(y)))
  incomplete <- y[!stats::complete.cases(y), , drop = FALSE]
  if (anyNA(y)) y[is.na(y)] <- 0
  sums <- colSums(y)
  products <- rbind(c(nrow(y), sums), cbind(sums, crossprod(y)))
  c(
    list(centre = unname(centre), products = unname(products)),
    reduce_patterns(cbind(rep(1, nrow(incomplete)), incomplete))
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
