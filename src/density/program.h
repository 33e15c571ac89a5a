/* A translated density: instructions over one array of doubles per chain.
 *
 * A positive address is a cell of that memory, which begins with the
 * parameters at 1. A negative address counts back from the end of the
 * constants, which all chains share. No cell is written twice, so the gradient
 * needs no tape: the same instructions run backwards over a second array. */
#ifndef ERGODIC_DENSITY_PROGRAM_H
#define ERGODIC_DENSITY_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "math/isa.h"

enum { MAX_OPERANDS = 4, BLOCK_LENGTH = 512 };

/* X(name, cells written, cells read at in[0], cells read at in[1]), in terms
 * of an instruction's n, k and m. Where one cell more is written, it flags a
 * matrix that can't be factored. */
/* clang-format off */
#define KINDS(X)                                                               \
  X(steps,     0,         0,     0)     /* n steps, from the m-th */           \
  X(map,       n,         n,     n)     /* an operation on n elements */       \
  X(gather,    n,         0,     0)     /* from n addresses, from index m */   \
  X(scatter,   k,         n,     0)     /* sums by n groups, from index m */   \
  X(lookup,    n,         n,     k)     /* n positions in a table */           \
  X(sum,       1,         n,     0)                                            \
  X(sum_log,   1,         n,     0)                                            \
  X(dot,       1,         n,     n)                                            \
  X(product,   1,         n,     0)                                            \
  X(matmul,    n * m,     n * k, k * m)                                        \
  X(chol,      n * n + 1, n * n, 0)     /* the upper factor */                 \
  X(solve,     n * m + 1, n * n, n * m)                                        \
  X(backsolve, n * m + 1, n * n, n * m) /* by the transpose if k is 1 */       \
  X(log_det,   n * (n + 1) + 2, n * n, 0)                                      \
  X(eigen,     n * (n + 1) + 1, n * n, 0)                                      \
  X(fail,      0,         1,     0)     /* an error, if the flag is set */     \
  X(reject,    0,         1,     0)     /* NaN, if the flag is set */
/* clang-format on */

#define NUMBER(name, ...) KIND_##name,
enum { KINDS(NUMBER) KIND_COUNT };
#undef NUMBER

/* An operation on single numbers. Recurrences are long runs of these. */
typedef struct {
  int32_t op, out, in[MAX_OPERANDS];
} step;

/* How an instruction meets the cells at an address. */
enum {
  FIXED,  /* From the first, in every block: in a map, one number for all. */
  MOVING, /* In step with the n elements. */
  LOCAL   /* As moving, but only the current block is stored. */
};

typedef struct {
  int32_t kind, op;
  /* The instruction is skipped while this cell is zero; 0 means never. */
  int32_t guard;
  /* If positive, so many instructions from here run together, a block of
   * elements at a time, so that what passes between them stays in cache. It
   * is -1 in those that follow the first. */
  int32_t fused;
  int32_t n, k, m;
  int32_t out, in[MAX_OPERANDS];
  int32_t out_mode, in_mode[MAX_OPERANDS];
} instruction;

typedef struct {
  /* Only the first `active` cells can have an adjoint that is not zero. */
  size_t dim, cells, active, scratch;
  int32_t result;
  const instruction *code;
  const step *steps;
  const int32_t *indices;
  const double *constants_end;
  size_t code_count, step_count, index_count, constant_count;
  isa set;
} program;

/* Whether running p stays within its arrays. */
bool program_is_valid(const program *p);

/* The doubles of scratch that a valid program needs. A chain's work space is
 * its cells, that scratch, and the cells' adjoints if they are wanted. */
size_t program_scratch(const program *p);

/* The `evaluate` of chain/target.h, for a valid program. */
bool program_evaluate(const void *data, void *work, const double *x,
                      double *value, double *gradient);

#endif
