/* Instructions that move numbers about. */
#include <string.h>

#include <R_ext/Arith.h>

#include "density/frame.h"

static const int32_t *indices_of(const frame *f) {
  return f->memory->program->indices + f->ins->m + f->start;
}

/* Negative indices, which are constants, fall into the unused cell 0. */
static inline void add_at(double *sums, int32_t index, double x) {
  sums[index < 0 ? 0 : index] += x;
}

/* Four distant stretches advance together, so that with sorted groups one
 * addition need not wait for the last. */
static void add_by_index(double *sums, const int32_t *index, const double *x,
                         size_t n) {
  const size_t quarter = n / 4;
  for (size_t i = 0; i < quarter; i++) {
    add_at(sums, index[i], x[i]);
    add_at(sums, index[i + quarter], x[i + quarter]);
    add_at(sums, index[i + 2 * quarter], x[i + 2 * quarter]);
    add_at(sums, index[i + 3 * quarter], x[i + 3 * quarter]);
  }
  for (size_t i = 4 * quarter; i < n; i++)
    add_at(sums, index[i], x[i]);
}

void gather_forward(const frame *f) {
  const int32_t *index = indices_of(f);
  const double *values = f->memory->values;
  const double *constants = f->memory->program->constants_end;
  for (size_t i = 0; i < f->count; i++)
    f->out[i] = *cell(values, constants, index[i]);
}

void gather_backward(const frame *f) {
  add_by_index(f->memory->adjoints, indices_of(f), f->out_adjoint, f->count);
}

void scatter_forward(const frame *f) {
  memset(f->out, 0, (size_t)f->ins->k * sizeof(double));
  add_by_index(f->out, indices_of(f), f->in[0], f->count);
}

void scatter_backward(const frame *f) {
  const int32_t *group = indices_of(f);
  for (size_t i = 0; f->in_adjoint[0] && i < f->count; i++)
    f->in_adjoint[0][i] += f->out_adjoint[group[i]];
}

static bool is_in_table(const frame *f, double position) {
  return position >= 1 && position < f->ins->k + 1.0;
}

void lookup_forward(const frame *f) {
  for (size_t i = 0; i < f->count; i++) {
    const double at = f->in[0][i];
    f->out[i] = is_in_table(f, at) ? f->in[1][(size_t)at - 1] : NA_REAL;
  }
}

void lookup_backward(const frame *f) {
  for (size_t i = 0; f->in_adjoint[1] && i < f->count; i++)
    if (is_in_table(f, f->in[0][i]))
      f->in_adjoint[1][(size_t)f->in[0][i] - 1] += f->out_adjoint[i];
}
