/* Judging a proposed point, for every sampler of a user's density. */
#ifndef ERGODIC_SAMPLERS_ACCEPT_H
#define ERGODIC_SAMPLERS_ACCEPT_H

#include "chain/kernel.h"
#include "random/variates.h"

/* The tallies that these samplers begin with. */
enum { ACCEPTED, NOT_A_NUMBER, DENSITY_TALLIES };

static inline bool fail_at(chain *c, const double *x, size_t dim) {
  c->failure = x;
  c->failure_length = dim;
  return false;
}

/* The log density at x, with NaN counted and turned into -Inf. The target's
 * scratch opens the chain's. */
static inline bool log_density(const target *f, chain *c, const double *x,
                               size_t dim, double *value, double *gradient) {
  if (*c->cancelled || !f->evaluate(f->data, c->work, x, value, gradient) ||
      *value == INFINITY)
    return fail_at(c, x, dim);
  if (isnan(*value)) {
    c->tally[NOT_A_NUMBER]++;
    *value = -INFINITY;
  }
  return true;
}

/* The bytes of scratch that a kernel needs for the target and `count` doubles,
 * and where those doubles are. */
static inline size_t target_doubles(const target *f) {
  return f->work_size / sizeof(double) + 1;
}

static inline size_t work_with(const target *f, size_t count) {
  return (target_doubles(f) + count) * sizeof(double);
}

static inline double *work_after(const target *f, const chain *c) {
  return (double *)c->work + target_doubles(f);
}

/* With probability min(1, r), or r / (1 + r) by Barker's rule. */
static inline bool accepts(double log_ratio, bool barker, stream *rng) {
  if (barker)
    return random_uniform(rng) * (1 + exp(-log_ratio)) < 1;
  if (log_ratio >= 0)
    return true;
  /* 1 + t <= exp(t) <= 1 / (1 - t + t^2 / 2) settles most cases. */
  const double u = random_uniform(rng), t = log_ratio;
  return u < 1 + t || (u * (1 - t + t * t / 2) < 1 && u < exp(t));
}

#endif
