/* The means of two groups, mu + delta and mu - delta, drawn as one block:
 * updated in turn they would crawl when the groups differ in size. */
#ifndef ERGODIC_MODELS_CONTRAST_H
#define ERGODIC_MODELS_CONTRAST_H

#include "models/conjugate.h"

typedef struct {
  double mu, delta;
} contrast;

typedef struct {
  mean_prior mu, delta;
} contrast_prior;

/* Given estimates of the two means, with precisions `weight`: delta with mu
 * integrated out, then mu given delta. */
ALWAYS_INLINE contrast draw_contrast(const contrast_prior *prior,
                                     const double estimate[2],
                                     const double weight[2], double sigma2,
                                     stream *rng) {
  const double middle = (estimate[0] + estimate[1]) / 2;
  const double half_gap = (estimate[0] - estimate[1]) / 2;
  const double total = weight[0] + weight[1], excess = weight[0] - weight[1];

  /* The variance of mu given delta, and its prior's share in its precision. */
  const double pull = prior_precision(&prior->mu, sigma2);
  const double variance = prior->mu.known ? 0 : 1 / (pull + total);
  const double share = prior->mu.known ? 1 : pull * variance;
  const double surprise = middle - prior->mu.mean;

  /* Unequal groups see delta in their overall level too, as far as the prior
   * pins mu. */
  const double delta = draw_mean_about(
      &prior->delta, half_gap, share * excess * surprise,
      4 * weight[0] * (weight[1] * variance) + share * total, sigma2, rng);
  const double mu = prior->mu.known
                        ? prior->mu.mean
                        : middle - share * surprise +
                              sqrt(variance) * random_normal(rng) +
                              variance * excess * (half_gap - delta);
  return (contrast){mu, delta};
}

#endif
