/* Many groups: y ~ N(theta[j], sigma2[j]) and theta[j] ~ N(mu, tau2). */
#ifndef ERGODIC_MODELS_HIERARCHICAL_H
#define ERGODIC_MODELS_HIERARCHICAL_H

#include "models/conjugate.h"
#include "models/slice.h"
#include "models/sums.h"

typedef enum {
  VARIANCES_EQUAL,
  VARIANCES_UNEQUAL, /* scaled inverse chi-square, with nu0 and sigma2_0 */
  VARIANCES_GIVEN    /* known standard errors */
} variances_kind;

/* The state. SCALE is sigma2, sigma2_0 or 1, and unequal variances follow the
 * rest as multiples of it. Each step draws theta afresh. */
enum {
  MU,
  TAU2,
  SCALE,
  NU0,
  LEVEL, /* the estimate of mu that it was last drawn from */
  LEVEL_WEIGHT,
  TAU2_GUIDE,
  SHARE_GUIDE = TAU2_GUIDE + GUIDE_SIZE,
  SCALE_GUIDE = SHARE_GUIDE + GUIDE_SIZE,
  NU0_GUIDE = SCALE_GUIDE + GUIDE_SIZE,
  RATIOS = NU0_GUIDE + GUIDE_SIZE
};

/* From this size, a group tells its spread well from that between groups. */
enum { LARGE_GROUP = 4 };

typedef struct {
  variances_kind kind;
  size_t groups;
  const sample *y;
  double total; /* of observations */
  /* The sizes that groups have, and how many groups have each. */
  size_t size_count;
  const double *size, *size_groups;
  double *n; /* of each group, padded */
  /* With one variance, groups of one size are a pool. Otherwise each is one. */
  pools pools;
  size_t *pool_of;
  double within;     /* the sum of squares within groups */
  double mean_share; /* of 1 / n */
  bool small_groups; /* whether the data confound tau2 and the scale */
  mean_prior mu;
  positive_prior tau2, scale, nu0;
  variance_prior sigma2;
  double least_nu0; /* below it, constant groups hold the scale down */
  isa set;
} hierarchical_model;

/* A chain's scratch: arrays of padded(groups) numbers. */
typedef enum { THETA, FACTOR, FIRST_SPARE, SECOND_SPARE, WORK_COUNT } work_part;

static inline double *work_of(const hierarchical_model *m, const chain *c,
                              work_part part) {
  return (double *)c->work + part * padded(m->groups);
}

const void *prepare_hierarchical(inputs *in, kernel_sizes *sizes);

/* Given theta, draws nu0, sigma2_0 and the variances of the groups. */
void update_unequal_variances(const hierarchical_model *m, chain *c);

#endif
