/* Slice sampling of a positive quantity, on the log scale, where its full
 * conditional has no standard form. */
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

/* The log density of log(x), up to a constant, where x is `factor` times the
 * value at which the chain stands. */
typedef double scaled_density(const void *context, double factor);

/* Each slice step has a guide in the chain's state: zeros at first, and then
 * the centre and spread of log(x), as warm-up has found them. */
enum { GUIDE_SIZE = 2 };

/* Draws the factor that takes `x` to its next value. */
double slice_factor(scaled_density *density, const void *context, double x,
                    double *guide, chain *c);

#endif
