/* Variates that are matrices or vectors. */
#ifndef ERGODIC_RANDOM_MULTIVARIATE_H
#define ERGODIC_RANDOM_MULTIVARIATE_H

#include "random/variates.h"

/* The root of a chi-square variate. */
double random_chi(stream *rng, double nu);

/* Replaces the Cholesky factor of a p by p scale by that of an inverse Wishart
 * variate, whose mean is scale / (nu - p - 1). False if the variate is beyond
 * the range of doubles. */
bool random_inverse_wishart(stream *rng, double nu, size_t p, double *factor);

/* Replaces k shapes by weights that sum to 1, however small the shapes are. */
void random_dirichlet(stream *rng, size_t k, double *x);

#endif
