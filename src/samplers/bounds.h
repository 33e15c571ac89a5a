/* Bounds on parameters, and the smooth map onto them from the whole line. */
#ifndef ERGODIC_SAMPLERS_BOUNDS_H
#define ERGODIC_SAMPLERS_BOUNDS_H

#include "chain/inputs.h"

typedef struct {
  size_t dim;
  const double *lower, *upper;
} bounds;

/* Reads the inputs "lower" and "upper", which also give the dimension. */
bounds input_bounds(inputs *in);

bool within_bounds(const bounds *b, const double *x);

/* From x, strictly within the bounds, to its free coordinates u. */
void unconstrain(const bounds *b, const double *x, double *u);

/* From u to x. Returns the log Jacobian, or -Inf where x rounds onto a bound or
 * is not finite. */
double constrain(const bounds *b, const double *u, double *x);

/* Turns the gradient of a log density at x into that of the log density of u.
 */
void unconstrain_gradient(const bounds *b, const double *x, double *gradient);

#endif
