/* The values that parameters may take, and the smooth map onto them from free
 * coordinates, which may take any. A point x has `size` values and its free
 * coordinates u have `dim`, which is less where some values follow from others.
 */
#ifndef ERGODIC_SAMPLERS_SPACE_H
#define ERGODIC_SAMPLERS_SPACE_H

#include "chain/inputs.h"
#include "samplers/constraints.h"

typedef struct {
  size_t size, dim;
  /* They lie end to end, in both x and u. */
  const block *blocks;
  size_t count;
} space;

/* Reads the inputs "lower" and "upper", with a bound for each value, and any
 * "constraints": a type, an offset and an order for each block that is not
 * real. */
space input_space(inputs *in);

/* Whether x is a point of the space. It may lie on a bound. `spare` has room
 * for `dim` doubles. */
bool in_space(const space *s, const double *x, double *spare);

/* From x, strictly within the space, to its free coordinates. */
void unconstrain(const space *s, const double *x, double *u);

/* From u to x. Returns the log Jacobian, or -Inf where x rounds onto an edge of
 * the space or is not finite. */
double constrain(const space *s, const double *u, double *x);

/* From the gradient of a log density at x, which is overwritten, to that of the
 * log density of u. */
void unconstrain_gradient(const space *s, const double *u, const double *x,
                          double *by_x, double *by_u);

/* The position in x of the first value of the block that holds a coordinate,
 * or of its own value in a real block. */
size_t value_position(const space *s, size_t coordinate);

#endif
