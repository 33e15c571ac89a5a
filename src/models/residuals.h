/* The covariance of incomplete rows, and each column's variance given the
 * others. These scale the default prior of a covariance matrix. */
#ifndef ERGODIC_MODELS_RESIDUALS_H
#define ERGODIC_MODELS_RESIDUALS_H

#include "models/conjugate-vector.h"
#include "models/imputation.h"

typedef struct {
  double *mean, *covariance, *residuals;
} spread_estimate;

static inline size_t refine_work(size_t p) {
  return p * p + moments_size(p) + impute_work(p);
}

/* One step of EM, in which the scatter gains `weight` residual variances on its
 * diagonal. Where it settles, a relation among q columns that m rows show has
 * the residual variance squares / (m - weight q), much as in a regression, and
 * a relation that no row shows is absent.
 *
 * Returns the largest relative change in a residual variance, or NaN if the
 * covariance has become singular. */
double refine_spread(const incomplete_data *data, const spread_estimate *now,
                     double weight, double *work);

#endif
