/* Draws the moments of the completed data, given theta and Sigma.
 *
 * A row is a weight followed by p values less their centres. The rows of one
 * pattern of missing cells may be rotated among themselves without changing the
 * distribution of their products, so R/model-mvnormal-patterns.R rotates all
 * but a few of them to zero. Those `spare` rows add only a Wishart variate. */
#ifndef ERGODIC_MODELS_IMPUTATION_H
#define ERGODIC_MODELS_IMPUTATION_H

#include "chain/inputs.h"
#include "random/stream.h"

typedef struct {
  size_t row_count, missing_count;
  double spare;
  const double *rows; /* zero where missing */
  const size_t *missing;
} pattern;

typedef struct {
  size_t p, pattern_count;
  const pattern *patterns;
  const double *centre;
  const double *products; /* of all rows, with zero where missing */
} incomplete_data;

incomplete_data input_incomplete_data(inputs *in, size_t p);

static inline size_t impute_work(size_t p) { return 3 * p * p + 4 * p; }

/* With no `rng`, gives the moments of the expected sums and products. False
 * where Sigma = factor factor' is singular to the precision of doubles. */
bool impute_moments(const incomplete_data *data, const double *theta,
                    const double *factor, double *moments, double *work,
                    stream *rng);

#endif
