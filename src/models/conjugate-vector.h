/* The conjugate updates of a normal mean vector and covariance matrix, which
 * models share. R/prior-multivariate.R encodes the priors. */
#ifndef ERGODIC_MODELS_CONJUGATE_VECTOR_H
#define ERGODIC_MODELS_CONJUGATE_VECTOR_H

#include "chain/inputs.h"
#include "random/stream.h"

enum { MOST_COLUMNS = 300 };

#define LOG_ROOT_2PI 0.91893853320467274178

/* Moments are one array: a count, a mean of p values, then the p by p scatter
 * about that mean, of which the lower triangle is used. */
enum { COUNT, MEAN };
static inline size_t scatter_at(size_t p) { return MEAN + p; }
static inline size_t moments_size(size_t p) { return MEAN + p + p * p; }

typedef struct {
  size_t p;
  /* theta is N(mean, Sigma / n): flat if n is 0, and known if n is infinite.
   * But given a `mean_factor` L, it is N(mean, L L') whatever Sigma is. */
  const double *mean, *mean_factor;
  double n;
  /* Sigma is inverse Wishart, where zeros give Jeffreys's prior. If nu is
   * infinite, Sigma is known to be `scale`. */
  double nu;
  const double *scale;
} vector_prior;

vector_prior input_vector_prior(inputs *in, size_t p);

/* Turns a count, with sums and products of y - origin, into moments. */
void centre_moments(double *moments, const double *origin, size_t p);

/* The normal-inverse-Wishart posterior, given moments y: theta is N(mean,
 * Sigma / (prior n + count)), and Sigma has this scale. */
void conjugate_update(const vector_prior *prior, const double *y, double *mean,
                      double *scale);

static inline size_t draw_normal_work(size_t p) { return 2 * p * p + 2 * p; }

/* Draws Sigma = factor factor' and then theta, given moments y. False where
 * Sigma is singular or infinite to the precision of doubles. */
bool draw_normal(const vector_prior *prior, const double *y, double *theta,
                 double *factor, double *work, stream *rng);

#endif
