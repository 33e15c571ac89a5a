/* The conjugate updates of a normal mean and variance, which models share.
 * R/prior-resolve.R encodes the priors. */
#ifndef ERGODIC_MODELS_CONJUGATE_H
#define ERGODIC_MODELS_CONJUGATE_H

#include "chain/inputs.h"
#include "random/variates.h"

/* Normal, with precision `precision + n / sigma2`. So n is positive for the
 * conjugate prior, and both are zero for the flat one. */
typedef struct {
  double mean, precision, n;
  bool known;
} mean_prior;

mean_prior input_mean_prior(inputs *in, const char *name);

static inline double prior_precision(const mean_prior *prior, double sigma2) {
  return prior->n > 0 ? prior->precision + prior->n / sigma2 : prior->precision;
}

/* Draws a mean whose log likelihood, about `centre`, has the slope `score` and
 * the curvature `-weight`. */
ALWAYS_INLINE double draw_mean_about(const mean_prior *prior, double centre,
                                     double score, double weight, double sigma2,
                                     stream *rng) {
  if (prior->known)
    return prior->mean;
  const double pull = prior_precision(prior, sigma2), precision = pull + weight;
  const double slope = score + pull * (prior->mean - centre);
  return centre +
         (slope + sqrt(precision) * random_normal(rng)) * (1 / precision);
}

/* Draws a mean, given an estimate of it that has precision `weight`. */
ALWAYS_INLINE double draw_mean(const mean_prior *prior, double estimate,
                               double weight, double sigma2, stream *rng) {
  return draw_mean_about(prior, estimate, 0, weight, sigma2, rng);
}

/* A conjugate prior on a mean is one more observation of the variance. */
static inline double prior_count(const mean_prior *prior) {
  return prior->n > 0;
}

static inline double prior_squares(const mean_prior *prior, double mean) {
  return prior->n * (mean - prior->mean) * (mean - prior->mean);
}

/* A sample, as far as a normal likelihood depends on it. */
typedef struct {
  double n, mean, squares;
} sample;

/* Reads the inputs "n", "mean" and "squares". */
const sample *input_samples(inputs *in, size_t count);

/* The sum of (y - mean)^2. */
static inline double squares_about(const sample *y, double mean) {
  return y->squares + y->n * (y->mean - mean) * (y->mean - mean);
}

typedef enum {
  VARIANCE_INV_GAMMA,
  VARIANCE_HALF_T,
  VARIANCE_KNOWN
} variance_kind;

/* A variance's prior, prepared for a fixed count of observations. */
typedef struct {
  variance_kind kind;
  /* Inverse gamma, where zeros give Jeffreys's prior. For the half-t on the
   * root: df / 2 and the squared scale. If known: `scale` is the value. */
  double shape, scale;
  gamma_shape posterior, mixing;
} variance_prior;

variance_prior input_variance_prior(inputs *in, const char *name, double count);

/* Draws a variance, given the observations' sum of squares about their means.
 */
ALWAYS_INLINE double draw_variance(const variance_prior *prior, double squares,
                                   double current, stream *rng) {
  if (prior->kind == VARIANCE_KNOWN)
    return prior->scale;
  double scale = prior->scale;
  /* The half-t is an inverse gamma whose scale is itself gamma distributed. */
  if (prior->kind == VARIANCE_HALF_T)
    scale = random_gamma(rng, &prior->mixing) /
            (1 / current + 1 / (2 * prior->shape * prior->scale));
  return (scale + squares / 2) * (1 / random_gamma(rng, &prior->posterior));
}

#endif
