/* The operations that have no vector form. */
#include <math.h>

#include <R_ext/Arith.h>
#include <Rmath.h>

#include "density/frame.h"
#include "density/operations.h"
#include "density/special.h"

double scalar_value(int32_t op, double a, double b, double c, double d) {
#define VALUE(name, value, ...)                                                \
  case OP_##name:                                                              \
    return value;
#define REPAIR(name, value)                                                    \
  case OP_##name:                                                              \
    return isfinite(a) ? a : (value);
  switch (op) {
    SCALAR_OPERATIONS(VALUE)
    REPAIRS(REPAIR)
  default:
    return NAN;
  }
}

#define STEP(at) (1e-5 * fmin(at, 10 * sqrt(at)))

double scalar_slope(int32_t op, int operand, const double *in, double y) {
  const double a = in[0], b = in[1], c = in[2];
#define SLOPES(name, value, da, db, dc)                                        \
  case OP_##name:                                                              \
    return operand == 0 ? (da) : operand == 1 ? (db) : operand == 2 ? (dc) : 0;
  switch (op) {
    SCALAR_OPERATIONS(SLOPES) /* NOLINT(bugprone-branch-clone): a table */
  default:
    return op >= FIRST_REPAIR && operand == 0;
  }
}

/* In extended precision, as R's prod() is. */
static long double product_without(const frame *f, size_t left_out) {
  long double product = 1;
  for (size_t i = 0; i < f->count; i++)
    if (i != left_out)
      product *= f->in[0][i];
  return product;
}

void product_forward(const frame *f) {
  *f->out = (double)product_without(f, f->count);
}

void product_backward(const frame *f) {
  bool seen_zero = false;
  for (size_t i = 0; f->in_adjoint[0] && i < f->count; i++) {
    const double x = f->in[0][i];
    if (x != 0) {
      f->in_adjoint[0][i] += chain(*f->out_adjoint, *f->out) / x;
    } else if (!seen_zero) {
      seen_zero = true;
      f->in_adjoint[0][i] +=
          chain(*f->out_adjoint, (double)product_without(f, i));
    }
  }
}
