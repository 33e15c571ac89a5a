/* What an instruction sees while it runs. */
#ifndef ERGODIC_DENSITY_FRAME_H
#define ERGODIC_DENSITY_FRAME_H

#include "density/program.h"

/* One chain's arrays. An adjoint is the derivative of the result in a cell. */
typedef struct {
  const program *program;
  double *values, *adjoints, *scratch;
} memory;

/* An instruction's operands, for `count` of its elements from `start`. */
typedef struct {
  const memory *memory;
  const instruction *ins;
  size_t start, count;
  double *out;
  const double *in[MAX_OPERANDS];
  /* Set only on the way back. A constant's adjoint is NULL. */
  const double *out_adjoint;
  double *in_adjoint[MAX_OPERANDS];
} frame;

static inline const double *cell(const double *values, const double *constants,
                                 int32_t address) {
  return (address < 0 ? constants : values) + address;
}

/* The chain rule, in which a zero cancels anything: the NaN of an arm that was
 * not taken must not reach the gradient. */
static inline double chain(double adjoint, double slope) {
  return adjoint == 0 || slope == 0 ? 0 : adjoint * slope;
}

/* density/scalar.c: the operations that work an element at a time. */
double scalar_value(int32_t op, double a, double b, double c, double d);
double scalar_slope(int32_t op, int operand, const double *in, double y);

/* density/scalar.c, indexing.c and factorise.c: each kind's two directions. */
void gather_forward(const frame *f);
void gather_backward(const frame *f);
void scatter_forward(const frame *f);
void scatter_backward(const frame *f);
void lookup_forward(const frame *f);
void lookup_backward(const frame *f);
void product_forward(const frame *f);
void product_backward(const frame *f);
void chol_forward(const frame *f);
void chol_backward(const frame *f);
void solve_forward(const frame *f);
void solve_backward(const frame *f);
void backsolve_forward(const frame *f);
void backsolve_backward(const frame *f);
void log_det_forward(const frame *f);
void log_det_backward(const frame *f);
void eigen_forward(const frame *f);
void eigen_backward(const frame *f);

/* The doubles of scratch that an instruction needs. */
size_t scratch_cells(const instruction *ins);

#endif
