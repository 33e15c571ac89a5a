/* Runs a program: forwards for its value, and backwards for its gradient. */
#include <math.h>
#include <string.h>

#include <Rmath.h>

#include "density/frame.h"
#include "density/operations.h"
#include "density/special.h"

/* The kinds that gain nothing from vector instructions of our own. */
static const struct {
  void (*forward)(const frame *f);
  void (*backward)(const frame *f);
} portable_kinds[KIND_COUNT] = {
    [KIND_gather] = {gather_forward, gather_backward},
    [KIND_scatter] = {scatter_forward, scatter_backward},
    [KIND_lookup] = {lookup_forward, lookup_backward},
    [KIND_product] = {product_forward, product_backward},
    [KIND_chol] = {chol_forward, chol_backward},
    [KIND_solve] = {solve_forward, solve_backward},
    [KIND_backsolve] = {backsolve_forward, backsolve_backward},
    [KIND_log_det] = {log_det_forward, log_det_backward},
    [KIND_eigen] = {eigen_forward, eigen_backward},
};

static inline size_t offset(int32_t mode, size_t start) {
  return mode == MOVING ? start : 0;
}

static inline void open_frame(frame *f, const memory *m, const instruction *ins,
                              size_t start, size_t count) {
  f->memory = m;
  f->ins = ins;
  f->start = start;
  f->count = count;
  f->out = m->values + ins->out + offset(ins->out_mode, start);
  for (int i = 0; i < MAX_OPERANDS; i++)
    f->in[i] = cell(m->values, m->program->constants_end, ins->in[i]) +
               offset(ins->in_mode[i], start);
}

static inline void open_adjoints(frame *f) {
  const memory *m = f->memory;
  f->out_adjoint = m->adjoints + (f->out - m->values);
  for (int i = 0; i < MAX_OPERANDS; i++)
    f->in_adjoint[i] =
        f->ins->in[i] > 0 ? m->adjoints + (f->in[i] - m->values) : NULL;
}

static inline size_t block_length(const instruction *ins, size_t start) {
  const size_t left = (size_t)ins->n - start;
  return left < BLOCK_LENGTH ? left : BLOCK_LENGTH;
}

static inline bool is_skipped(const memory *m, const instruction *ins) {
  return ins->guard != 0 && m->values[ins->guard] == 0;
}

static inline bool is_check(const instruction *ins) {
  return ins->kind == KIND_fail || ins->kind == KIND_reject;
}

#define KERNELS "density/machine-kernels.h"
#include "math/each-isa.h"

size_t program_scratch(const program *p) {
  size_t scratch = 0;
  for (size_t i = 0; i < p->code_count; i++)
    if (scratch_cells(p->code + i) > scratch)
      scratch = scratch_cells(p->code + i);
  return (scratch + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
}

bool program_evaluate(const void *data, void *work, const double *x,
                      double *value, double *gradient) {
  const program *p = data;
  double *values = work, *adjoints = values + p->cells + p->scratch;
  const memory m = {p, values, adjoints, values + p->cells};
  memcpy(values + 1, x, p->dim * sizeof(double));
  const instruction *check = FOR_ISA(p->set, forward)(&m);
  *value = check ? NAN : *cell(values, p->constants_end, p->result);
  if (gradient) {
    memset(adjoints, 0, p->active * sizeof(double));
    if (!check && p->result > 0) {
      adjoints[p->result] = 1;
      FOR_ISA(p->set, backward)(&m);
    }
    for (size_t i = 0; i < p->dim; i++)
      gradient[i] = isnan(*value) ? NAN : adjoints[i + 1];
  }
  return !check || check->kind == KIND_reject;
}
