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
static inline contrast draw_contrast(const contrast_prior *prior,
                                     const double estimate[2],
                                     const double weight[2], double sigma2,
                                     stream *rng) {
  const double middle = (estimate[0] + estimate[1]) / 2;
  const double half_gap = (estimate[0] - estimate[1]) / 2;
  const double total = weight[0] + weight[1];
  const double share = total > 0 ? weight[0] / total : 0.5;
  const double imbalance = 2 * share - 1;

  /* The data see delta in the gap between the groups. Unequal groups see it in
   * their weighted mean too, mu + imbalance * delta, as far as mu is known. */
  const double gap_weight = 4 * share * weight[1];
  const double pull = prior_precision(&prior->mu, sigma2);
  const double level_weight =
      prior->mu.known ? total : total * (pull / (pull + total));
  const double delta_weight = gap_weight + imbalance * imbalance * level_weight;
  const double shift =
      delta_weight > 0
          ? imbalance * level_weight / delta_weight * (middle - prior->mu.mean)
          : 0;
  const double delta =
      draw_mean(&prior->delta, half_gap + shift, delta_weight, sigma2, rng);
  const double mu = draw_mean(
      &prior->mu, middle + imbalance * (half_gap - delta), total, sigma2, rng);
  return (contrast){mu, delta};
}

#endif
