/* Slice sampling (Neal 2003) of a positive quantity, on the log scale, where
 * its full conditional has no standard form. */
#ifndef ERGODIC_MODELS_SLICE_H
#define ERGODIC_MODELS_SLICE_H

#include "chain/kernel.h"

/* The kinds extend those of variance_prior, and share their encoding. */
typedef enum {
  POSITIVE_INV_GAMMA,
  POSITIVE_HALF_T, /* on the root */
  POSITIVE_KNOWN,  /* `scale` is the value */
  POSITIVE_GAMMA
} positive_kind;

typedef struct {
  positive_kind kind;
  double shape, scale;
} positive_prior;

positive_prior input_positive_prior(inputs *in, const char *name);

/* The log prior density of log(x), up to a constant. */
double log_prior(const positive_prior *prior, double x);

/* The log density, up to a constant, at a shift from where the chain stands. */
typedef double shifted_density(const void *context, double shift);

/* Draws the shift. `width` is a place in the chain's state, zero at first, that
 * learns the size of a typical shift during warm-up. */
double slice_shift(shifted_density *density, const void *context, double *width,
                   chain *c);

#endif
