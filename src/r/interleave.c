#include <string.h>

#include "r/values.h"

/* Cuts each vector into `count` equal blocks, and gives the first block of
 * each, then the second, and so on. That joins arrays along any one dimension,
 * several times faster than R's subassignment. */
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
  SEXP whole = PROTECT(Rf_allocVector(REALSXP, total));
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
