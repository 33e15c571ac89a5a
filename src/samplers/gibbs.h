/* The user's own Gibbs sampler. Its variables lie end to end in one point, and
 * each has a function of that point. src/r/conditionals.c supplies those. */
#ifndef ERGODIC_SAMPLERS_GIBBS_H
#define ERGODIC_SAMPLERS_GIBBS_H

#include "chain/inputs.h"

typedef struct {
  size_t offset, length; /* of the variable, within the point */
  /* Whether `f` gives the log of the conditional density, not a draw. */
  bool metropolis;
  callback f;
} conditional;

const conditional *input_conditionals(inputs *in, size_t dim, size_t *count);

#endif
