#include "samplers/bounds.h"
#include "r/values.h"

/* The point `x` of the inputs, moved by `shift` in its free coordinates. NULL
 * where that takes it onto a bound. */
SEXP r_shift_point(SEXP list) {
  inputs in = inputs_from(list);
  const bounds limits = input_bounds(&in);
  const double *shift = input_reals(&in, "shift", limits.dim);
  double *u = run_alloc(limits.dim, sizeof(double));
  unconstrain(&limits, input_reals(&in, "x", limits.dim), u);
  for (size_t i = 0; i < limits.dim; i++)
    u[i] += shift[i];
  SEXP moved = Rf_allocVector(REALSXP, (R_xlen_t)limits.dim);
  return R_FINITE(constrain(&limits, u, REAL(moved))) ? moved : R_NilValue;
}
