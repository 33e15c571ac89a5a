/* One transition of the No-U-Turn sampler (Hoffman and Gelman, 2014), with
 * multinomial sampling along the trajectory (Betancourt, 2017). */
#ifndef ERGODIC_SAMPLERS_TREE_H
#define ERGODIC_SAMPLERS_TREE_H

#include "samplers/hamiltonian.h"

/* What a fit notes about a transition, in this order. */
typedef struct {
  double divergent, depth, leapfrogs, step_size, accept_stat, energy;
} transition;

/* In doubles. */
size_t tree_work(const vector_space *space, size_t most_depth);

typedef enum { TURNED, SATURATED, DIVERGED, HIT_WALL, FAILED } tree_ending;

/* Moves `current`, and describes the move in `notes`. */
tree_ending grow_tree(const dynamics *d, const point *current, double step_size,
                      size_t most_depth, double *work, transition *notes);

#endif
