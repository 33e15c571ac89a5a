#include "samplers/space.h"
#include "r/values.h"

/* The point `x` of the inputs, moved by `shift` in its free coordinates. NULL
 * where that takes it onto an edge. */
SEXP r_shift_point(SEXP list) {
  inputs in = inputs_from(list);
  const space s = input_space(&in);
  const double *shift = input_reals(&in, "shift", s.dim);
  double *u = run_alloc(s.dim, sizeof(double));
  unconstrain(&s, input_reals(&in, "x", s.size), u);
  for (size_t i = 0; i < s.dim; i++)
    u[i] += shift[i];
  SEXP moved = Rf_allocVector(REALSXP, (R_xlen_t)s.size);
  return R_FINITE(constrain(&s, u, REAL(moved))) ? moved : R_NilValue;
}

/* Whether each of the points `x`, which lie end to end, is in the space. */
SEXP r_in_space(SEXP list) {
  inputs in = inputs_from(list);
  const space s = input_space(&in);
  const size_t count = input_length(&in, "x") / s.size;
  const double *x = input_reals(&in, "x", count * s.size);
  double *spare = run_alloc(s.dim, sizeof(double));
  SEXP inside = Rf_allocVector(LGLSXP, (R_xlen_t)count);
  for (size_t i = 0; i < count; i++)
    LOGICAL(inside)[i] = in_space(&s, x + i * s.size, spare);
  return inside;
}
