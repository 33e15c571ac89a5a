#include "r/values.h"
#include "random/variates.h"

stream stream_from(SEXP saved) {
  input_require(TYPEOF(saved) == RAWSXP && XLENGTH(saved) == STREAM_BYTES,
                "stream");
  const stream rng = stream_load(RAW(saved));
  const uint64_t *word = rng.word;
  input_require((word[0] | word[1] | word[2] | word[3]) != 0, "stream");
  return rng;
}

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
  input_require(TYPEOF(parameters) == REALSXP && XLENGTH(parameters) > 0,
                "parameters");
  stream rng = stream_from(saved);
  const int which = Rf_asInteger(kind);
  const double *parameter = REAL_RO(parameters);
  const R_xlen_t n = (R_xlen_t)Rf_asReal(count), cycle = XLENGTH(parameters);
  SEXP variates = new_long_reals(n);
  double *x = REAL(variates);
  for (R_xlen_t i = 0, j = 0; i < n; i++, j = j + 1 < cycle ? j + 1 : 0)
    x[i] = variate(&rng, which, parameter[j]);
  return variates;
}

/* A new observation for each draw and group; see observe_groups() in R. It
 * reads the parameters in place, as copies would cost more than the variates.
 */
SEXP r_observations(SEXP saved, SEXP groups) {
  stream rng = stream_from(saved);
  const draws_array draws = draws_from(list_element(groups, "draws"));
  SEXP means = list_element(groups, "mean"), df = list_element(groups, "df");
  const R_xlen_t size = draws.count, count = Rf_xlength(means);
  const int *mean_at = variable_positions(&draws, means, count);
  const int *sd_at =
      variable_positions(&draws, list_element(groups, "sd"), count);
  const bool normal = Rf_isNull(df);
  input_require(normal || (Rf_isReal(df) && XLENGTH(df) == size), "nu");
  const double *nu = normal ? NULL : REAL_RO(df);
  SEXP observations = PROTECT(new_long_reals(size * count));
  double *y = REAL(observations);
  for (R_xlen_t j = 0; j < count; j++) {
    const double *mean = variable_draws(&draws, mean_at[j]);
    const double *sd = variable_draws(&draws, sd_at[j]);
    for (R_xlen_t i = 0; i < size; i++)
      *y++ = mean[i] + sd[i] * (normal ? random_normal(&rng)
                                       : variate(&rng, STUDENT, nu[i]));
  }
  UNPROTECT(1);
  return observations;
}
