/* Lowering turns a graph into a program, in three stages: schedule.c orders the
 * nodes that are needed, fuse.c groups like with like, and encode.c gives out
 * addresses and writes the instructions. All memory is from run_alloc(). */
#ifndef ERGODIC_LOWER_LOWER_H
#define ERGODIC_LOWER_LOWER_H

#include "lower/graph.h"

/* Up to this length, an operation is cheaper as single steps than as a vector.
 */
enum { LONGEST_STEPS = 4 };

/* What becomes one instruction: a node, or the steps of some nodes. */
typedef struct {
  id_list members;
  bool stepped;
  cell_list order; /* of the steps' cells */
  int32_t fused;   /* as in an instruction */
  bool local;
} unit;

typedef struct {
  unit *units;
  size_t count;
  id_list constants;
} schedule;

typedef enum {
  LOWERED,
  LOOSE_ALIAS,      /* a value outlives its loop */
  WHOLE_RECURRENCE, /* a cycle has a node that is not elementwise */
  TOO_MANY_STEPS,
  TOO_MANY_CELLS
} lowering;

/* Adds nodes that gather scattered operands, so `g` needs room for
 * MAX_OPERANDS more for each that it has. */
lowering schedule_graph(graph *g, size_t most_steps, schedule *plan);

void fuse_units(const graph *g, schedule *plan);

/* Its `constants_end` and `constant_count` give the constants. */
program encode_program(const graph *g, const schedule *plan);

static inline const node *first_node(const graph *g, const unit *u) {
  return g->nodes + u->members.ids[0];
}

#endif
