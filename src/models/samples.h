/* One sample or two, with one variance or one each: the part that the kernels
 * for normal errors (samples.c) and t errors (student.c) share. The plainest
 * cases have leaner kernels of their own, normal.c and compare.c. */
#ifndef ERGODIC_MODELS_SAMPLES_H
#define ERGODIC_MODELS_SAMPLES_H

#include "models/contrast.h"

/* The state begins with `groups` means, which are theta or else mu and delta,
 * and then the variances. */
typedef struct {
  size_t groups, variances;
  bool effect_size; /* whether it is a variable */
  const sample *y;
  contrast_prior means; /* a lone sample's is `mu` */
  variance_prior sigma2[2];
} samples_model;

/* The name of the input that holds the prior of variance v. */
static inline const char *variance_input(size_t v) {
  return v == 0 ? "sigma2" : "second_sigma2";
}

samples_model input_samples_model(inputs *in);
size_t samples_value_count(const samples_model *m);

static inline size_t variance_of(const samples_model *m, size_t group) {
  return m->variances == 2 ? group : 0;
}

static inline double group_mean(const samples_model *m, const double *state,
                                size_t group) {
  if (m->groups == 1)
    return state[0];
  return group == 0 ? state[0] + state[1] : state[0] - state[1];
}

/* What conjugate priors on the means add to the variance's data. */
static inline double means_count(const samples_model *m) {
  return prior_count(&m->means.mu) + prior_count(&m->means.delta);
}

static inline double means_squares(const samples_model *m,
                                   const double *state) {
  return prior_squares(&m->means.mu, state[0]) +
         (m->groups == 2 ? prior_squares(&m->means.delta, state[1]) : 0);
}

/* Draws the means, then the variances. The samples `y` may be weighted. */
void update_samples(const samples_model *m, const sample *y, double *state,
                    stream *rng);

/* Returns the place after the last value. */
double *record_samples(const samples_model *m, const double *state,
                       double *values);

#endif
