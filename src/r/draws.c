/* Copies of arrays of draws, several times faster than R's indexing. */
#include <string.h>

#include "r/values.h"

draws_array draws_from(SEXP draws) {
  SEXP dim = Rf_getAttrib(draws, R_DimSymbol);
  input_require(TYPEOF(draws) == REALSXP && Rf_length(dim) == 3, "draws");
  const int *size = INTEGER_RO(dim);
  return (draws_array){REAL_RO(draws), (R_xlen_t)size[0] * size[1], size[2]};
}

const int *variable_positions(const draws_array *draws, SEXP positions,
                              R_xlen_t count) {
  input_require(TYPEOF(positions) == INTSXP && XLENGTH(positions) == count,
                "variables");
  const int *position = INTEGER_RO(positions);
  bool among = true;
  for (R_xlen_t j = 0; j < count; j++)
    among = among && position[j] >= 1 && position[j] <= draws->variables;
  input_require(among, "variables");
  return position;
}

/* The first `count` draws of each of the variables at `positions`, end to end.
 */
SEXP r_slices(SEXP array, SEXP positions, SEXP count) {
  const draws_array draws = draws_from(array);
  const R_xlen_t size = Rf_asInteger(count), variables = Rf_xlength(positions);
  input_require(size > 0 && size <= draws.count, "draws");
  const int *position = variable_positions(&draws, positions, variables);
  SEXP slices = PROTECT(new_long_reals(size * variables));
  for (R_xlen_t j = 0; j < variables; j++)
    memcpy(REAL(slices) + j * size, variable_draws(&draws, position[j]),
           (size_t)size * sizeof(double));
  UNPROTECT(1);
  return slices;
}

/* Cuts each vector into `count` equal blocks, and gives the first block of
 * each, then the second, and so on. That joins arrays along any one dimension.
 */
SEXP r_interleave(SEXP parts, SEXP count) {
  const int blocks = Rf_asInteger(count);
  input_require(TYPEOF(parts) == VECSXP && blocks >= 1, "draws");
  R_xlen_t total = 0;
  for (R_xlen_t i = 0; i < XLENGTH(parts); i++) {
    SEXP part = VECTOR_ELT(parts, i);
    input_require(TYPEOF(part) == REALSXP && XLENGTH(part) % blocks == 0,
                  "draws");
    total += XLENGTH(part);
  }
  SEXP whole = PROTECT(new_long_reals(total));
  double *to = REAL(whole);
  for (R_xlen_t block = 0; block < blocks; block++) {
    for (R_xlen_t i = 0; i < XLENGTH(parts); i++) {
      SEXP part = VECTOR_ELT(parts, i);
      const R_xlen_t size = XLENGTH(part) / blocks;
      if (size > 0) {
        memcpy(to, REAL_RO(part) + block * size, (size_t)size * sizeof *to);
        to += size;
      }
    }
  }
  UNPROTECT(1);
  return whole;
}
