/* The vector loops and log densities of the t and hierarchical models. Arrays
 * are padded with zeros to a length that `padded()` gives. */
#ifndef ERGODIC_MODELS_SUMS_H
#define ERGODIC_MODELS_SUMS_H

#include <stddef.h>

#include "math/isa.h"

static inline size_t padded(size_t length) {
  return (length + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
}

/* log(gamma(a + h) / gamma(a)), accurate for large a. The C library's lgamma
 * writes to a global, so threads can't share it. */
double log_rising(double a, double h);

/* The sum of (base + count) log(1 + factor x). */
double sum_log1p(isa set, const double *x, double factor, const double *count,
                 double base, size_t length);

/* Estimates of one mean, in pools that share a variance: how many each pool
 * holds, their mean, their sum of squares about it, and its variance's
 * `factor`. */
typedef struct {
  size_t length;
  const double *count, *mean, *squares, *factor;
} pools;

/* The estimates' weighted mean, its precision, and their log likelihood there.
 */
typedef struct {
  double mean, weight, log_likelihood;
} pooled;

/* For the variances `base + scale * factor`. `work` is as long as the pools. */
pooled pool_estimates(isa set, const pools *p, double base, double scale,
                      double *work);

/* Where an estimate has the variance `scale * factor` about a value that has
 * the variance `base` about a mean: how far the value's posterior moves from
 * the estimate towards the mean, from 0 to 1, and its sd. */
void shrink_pools(isa set, const pools *p, double base, double scale,
                  double *shrinkage, double *sd);

#endif
