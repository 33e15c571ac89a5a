#include "r/values.h"
#include "random/variates.h"

/* A list of `count` saved streams that never overlap. */
SEXP r_streams(SEXP seed, SEXP count) {
  stream rng = stream_from_seed((uint64_t)(int64_t)Rf_asReal(seed));
  SEXP streams = PROTECT(Rf_allocVector(VECSXP, Rf_asInteger(count)));
  for (R_xlen_t i = 0; i < XLENGTH(streams); i++) {
    SET_VECTOR_ELT(streams, i, Rf_allocVector(RAWSXP, STREAM_BYTES));
    stream_save(&rng, RAW(VECTOR_ELT(streams, i)));
    stream_jump(&rng);
  }
  UNPROTECT(1);
  return streams;
}

/* Variates from a saved stream: uniform, normal or gamma as `kind` is 1, 2 or
 * 3. */
SEXP r_variates(SEXP saved, SEXP count, SEXP kind, SEXP shape) {
  input_require(TYPEOF(saved) == RAWSXP && XLENGTH(saved) == STREAM_BYTES,
                "stream");
  stream rng = stream_load(RAW(saved));
  const gamma_shape prepared = gamma_prepare(Rf_asReal(shape));
  const int which = Rf_asInteger(kind), n = Rf_asInteger(count);
  SEXP variates = Rf_allocVector(REALSXP, n);
  double *x = REAL(variates);
  for (int i = 0; i < n; i++)
    x[i] = which == 1   ? random_uniform(&rng)
           : which == 2 ? random_normal(&rng)
                        : random_gamma(&rng, &prepared);
  return variates;
}
