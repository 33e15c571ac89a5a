#include "random/inversion.h"

#include "r/values.h"

enum { PIECE_SIZE = sizeof(piece) / sizeof(double) };

/* The log density at each of the inputs' points "x". The result stops short of
 * the first point at which the function gives something unusable. */
SEXP r_log_densities(SEXP list) {
  inputs in = inputs_from(list);
  const size_t count = input_length(&in, "x");
  const double *x = input_reals(&in, "x", count);
  const target f = input_target(&in, "target", 1, false);
  void *work = run_alloc(f.work_size, 1);
  SEXP values = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)count));
  size_t done = 0;
  while (done < count &&
         f.evaluate(f.data, work, x + done, REAL(values) + done, NULL))
    done++;
  values = Rf_xlengthgets(values, (R_xlen_t)done);
  UNPROTECT(1);
  return values;
}

/* The mass, the error and the piece of each gap between the points. */
SEXP r_fit_pieces(SEXP list) {
  inputs in = inputs_from(list);
  const size_t count = input_length(&in, "x");
  input_require(count > 1 && count <= INT32_MAX, "x");
  const density_points points = {input_reals(&in, "x", count),
                                 input_reals(&in, "value", count), count};
  const double log_unit = largest_log_mass(&points);
  const int gaps = (int)count - 1;
  const char *names[] = {"mass", "error", "pieces", "log_unit", ""};
  SEXP fit = PROTECT(Rf_mkNamed(VECSXP, names));
  double *mass = REAL(SET_VECTOR_ELT(fit, 0, Rf_allocVector(REALSXP, gaps)));
  double *error = REAL(SET_VECTOR_ELT(fit, 1, Rf_allocVector(REALSXP, gaps)));
  piece *pieces = (piece *)REAL(
      SET_VECTOR_ELT(fit, 2, Rf_allocMatrix(REALSXP, PIECE_SIZE, gaps)));
  SET_VECTOR_ELT(fit, 3, Rf_ScalarReal(log_unit));
  for (size_t i = 0; i + 1 < count; i++)
    pieces[i] = fit_piece(&points, i, log_unit, mass + i, error + i);
  UNPROTECT(1);
  return fit;
}

/* The table has the `pieces`, the probability `below` each and then 1, and the
 * `bounds`. `guide[k]` is the piece at probability k / (count - 1), from which
 * the search is a step or two. Returns NULL if a probability is out of range.
 */
SEXP r_quantiles(SEXP table, SEXP probabilities) {
  inputs in = inputs_from(table);
  const size_t count = input_length(&in, "guide");
  input_require(count > 0 && TYPEOF(probabilities) == REALSXP, "guide");
  const double *guide = input_reals(&in, "guide", count);
  const double *below = input_reals(&in, "below", count + 1);
  const double *bounds = input_reals(&in, "bounds", 2);
  const piece *pieces =
      (const piece *)input_reals(&in, "pieces", count * PIECE_SIZE);
  const R_xlen_t length = XLENGTH(probabilities);
  const double *p = REAL_RO(probabilities), last = (double)(count - 1);
  SEXP quantiles = Rf_allocVector(REALSXP, length);
  double *x = REAL(quantiles);
  for (R_xlen_t i = 0; i < length; i++) {
    if (p[i] < 0 || p[i] > 1)
      return R_NilValue;
    if (!(p[i] > 0 && p[i] < 1)) {
      x[i] = ISNAN(p[i]) ? p[i] : bounds[p[i] == 1];
      continue;
    }
    const double first = guide[(size_t)(p[i] * last)];
    input_require(first >= 0 && first <= last, "guide");
    size_t k = (size_t)first;
    while (k + 1 < count && below[k + 1] <= p[i])
      k++;
    x[i] = piece_quantile(pieces + k,
                          (p[i] - below[k]) / (below[k + 1] - below[k]));
  }
  return quantiles;
}
