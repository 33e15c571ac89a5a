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

enum { UNIFORM = 1, NORMAL, GAMMA, STUDENT };

static double variate(stream *rng, int kind, double parameter) {
  if (kind <= NORMAL)
    return kind == UNIFORM ? random_uniform(rng) : random_normal(rng);
  const gamma_shape shape =
      gamma_prepare(kind == GAMMA ? parameter : parameter / 2);
  const double gamma = random_gamma(rng, &shape);
  return kind == GAMMA ? gamma : random_normal(rng) * sqrt(shape.shape / gamma);
}

/* Variates from a saved stream. `parameters`, which is recycled, holds gamma
 * shapes or t degrees of freedom. */
SEXP r_variates(SEXP saved, SEXP count, SEXP kind, SEXP parameters) {
  input_require(TYPEOF(saved) == RAWSXP && XLENGTH(saved) == STREAM_BYTES,
                "stream");
  input_require(TYPEOF(parameters) == REALSXP && XLENGTH(parameters) > 0,
                "parameters");
  stream rng = stream_load(RAW(saved));
  const int which = Rf_asInteger(kind);
  const double *parameter = REAL_RO(parameters);
  const R_xlen_t n = (R_xlen_t)Rf_asReal(count), cycle = XLENGTH(parameters);
  SEXP variates = new_long_reals(n);
  double *x = REAL(variates);
  for (R_xlen_t i = 0, j = 0; i < n; i++, j = j + 1 < cycle ? j + 1 : 0)
    x[i] = variate(&rng, which, parameter[j]);
  return variates;
}
