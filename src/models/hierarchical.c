/* The textbook sampler draws tau2 given theta, and sticks near tau = 0. This
 * one draws tau2 with mu and theta integrated out, where the groups' means are
 * N(mu, tau2 + sigma2[j] / n[j]); then mu; then theta; then the variances. */
#include <string.h>

#include "models/hierarchical.h"

/* What the updates of tau2 and the scale hold fixed. */
typedef struct {
  const hierarchical_model *m;
  const chain *c;
  pools pools;
  double within; /* squares within groups, each over its variance's ratio */
  double held;   /* the log density that held variances add */
} margin;

/* Where variances are unequal, a large group pins its own. That one is held
 * when the scale moves, and the others move with the scale. */
static bool is_held(const hierarchical_model *m, size_t group) {
  return m->kind == VARIANCES_UNEQUAL && m->n[group] >= LARGE_GROUP;
}

/* For a scale of `change` times the chain's. Overwrites any earlier margin. */
static margin margin_of(const hierarchical_model *m, const chain *c,
                        double change) {
  if (m->kind != VARIANCES_UNEQUAL)
    return (margin){m, c, m->pools, m->within, 0};
  margin at = {m, c, m->pools, 0, 0};
  double *factor = work_of(m, c, FACTOR);
  at.pools.factor = factor;
  const double nu0 = c->state[NU0], log_change = log(change);
  const double shrink = 1 / change;
  for (size_t j = 0; j < m->groups; j++) {
    const double ratio = c->state[RATIOS + j] * (is_held(m, j) ? shrink : 1);
    const double inverse = 1 / ratio;
    factor[j] = ratio * m->pools.factor[j];
    at.within += m->y[j].squares * inverse;
    if (is_held(m, j))
      at.held += ((nu0 + m->n[j] - 1) * log_change - nu0 * inverse) / 2;
  }
  return at;
}

static pooled pool_means(const margin *at, double tau2, double scale) {
  if (at->m->total == 0)
    return (pooled){0, 0, 0};
  return pool_estimates(at->m->set, &at->pools, tau2, scale,
                        work_of(at->m, at->c, FIRST_SPARE));
}

/* The log likelihood of the groups' means, with mu integrated out. */
static double means_density(const margin *at, double tau2, double scale) {
  const mean_prior *mu = &at->m->mu;
  const pooled level = pool_means(at, tau2, scale);
  const double pull = prior_precision(mu, scale), gap = level.mean - mu->mean;
  if (pull == 0)
    return level.log_likelihood - log(level.weight) / 2;
  const double widening = 1 + level.weight / pull;
  return level.log_likelihood -
         (log(widening) + gap * (level.weight / widening) * gap) / 2;
}

static double tau2_density(const void *context, double factor) {
  const margin *at = context;
  const double tau2 = at->c->state[TAU2] * factor;
  return log_prior(&at->m->tau2, tau2) +
         means_density(at, tau2, at->c->state[SCALE]);
}

/* Small groups show the sum of the two variances far better than their shares.
 * This is the factor on tau2 that keeps the sum when the ratio of the scale to
 * tau2 grows by `growth`. */
static double share_factor(const margin *at, double growth) {
  const double *state = at->c->state;
  const double noise = state[SCALE] * at->m->mean_share;
  return at->m->tau2.kind == POSITIVE_KNOWN
             ? 1
             : (state[TAU2] + noise) / (state[TAU2] + noise * growth);
}

static double share_density(const void *context, double growth) {
  const margin *from = context;
  const hierarchical_model *m = from->m;
  const double factor = share_factor(from, growth);
  const double tau2 = from->c->state[TAU2] * factor;
  const double scale = from->c->state[SCALE] * (factor * growth);
  const double spare = m->total - (double)m->groups;
  const margin at = margin_of(m, from->c, factor * growth);
  return log_prior(&m->tau2, tau2) + log_prior(&m->scale, scale) + at.held +
         means_density(&at, tau2, scale) -
         (spare * log(scale) + at.within / scale) / 2;
}

static void update_shares(const hierarchical_model *m, chain *c) {
  double *state = c->state;
  const margin from = {.m = m, .c = c};
  const double growth = slice_factor(
      share_density, &from, state[SCALE] / state[TAU2], state + SHARE_GUIDE, c);
  const double factor = share_factor(&from, growth);
  state[TAU2] *= factor;
  state[SCALE] *= factor * growth;
  for (size_t j = 0; j < m->groups; j++)
    if (is_held(m, j))
      state[RATIOS + j] /= factor * growth;
}

/* Returns the observations' sum of squares about theta. */
static double draw_thetas(const margin *at, chain *c) {
  const hierarchical_model *m = at->m;
  const double mu = c->state[MU];
  double *shrinkage = work_of(m, c, FIRST_SPARE);
  double *sd = work_of(m, c, SECOND_SPARE), *theta = work_of(m, c, THETA);
  shrink_pools(m->set, &at->pools, c->state[TAU2], c->state[SCALE], shrinkage,
               sd);
  double squares = m->within;
  stream rng = c->rng;
  for (size_t j = 0; j < m->groups; j++) {
    const size_t p = m->pool_of[j];
    const double error =
        shrinkage[p] * (mu - m->y[j].mean) + sd[p] * random_normal(&rng);
    theta[j] = m->y[j].mean + error;
    squares += m->y[j].n * error * error;
  }
  c->rng = rng;
  return squares;
}

/* R gives the variances of the groups, straight after nu0. */
static bool start(const void *model, chain *c) {
  const hierarchical_model *m = model;
  double *state = c->state;
  if (m->tau2.kind == POSITIVE_KNOWN)
    state[TAU2] = m->tau2.scale;
  if (m->scale.kind == POSITIVE_KNOWN)
    state[SCALE] = m->scale.scale;
  if (m->kind != VARIANCES_UNEQUAL)
    return true;
  if (m->nu0.kind == POSITIVE_KNOWN)
    state[NU0] = m->nu0.scale;
  for (size_t j = m->groups; j-- > 0;)
    state[RATIOS + j] = state[NU0 + 1 + j] / state[SCALE];
  for (size_t i = NU0 + 1; i < RATIOS; i++)
    state[i] = 0;
  return true;
}

static bool step(const void *model, chain *c) {
  const hierarchical_model *m = model;
  double *state = c->state;
  if (m->small_groups && m->scale.kind != POSITIVE_KNOWN)
    update_shares(m, c);
  const margin at = margin_of(m, c, 1);
  if (m->tau2.kind != POSITIVE_KNOWN)
    state[TAU2] *=
        slice_factor(tau2_density, &at, state[TAU2], state + TAU2_GUIDE, c);
  const pooled level = pool_means(&at, state[TAU2], state[SCALE]);
  state[LEVEL] = level.mean;
  state[LEVEL_WEIGHT] = level.weight;
  state[MU] =
      draw_mean(&m->mu, level.mean, level.weight, state[SCALE], &c->rng);
  const double squares = draw_thetas(&at, c) + prior_squares(&m->mu, state[MU]);
  if (m->kind == VARIANCES_EQUAL)
    state[SCALE] = draw_variance(&m->sigma2, squares, state[SCALE], &c->rng);
  else if (m->kind == VARIANCES_UNEQUAL)
    update_unequal_variances(m, c);
  return true;
}

/* The two notes give the full conditional of mu. */
static void record(const void *model, const chain *c, double *values) {
  const hierarchical_model *m = model;
  const double *state = c->state;
  *values++ = state[MU];
  *values++ = state[TAU2];
  *values++ = sqrt(state[TAU2]);
  if (m->kind == VARIANCES_EQUAL) {
    *values++ = state[SCALE];
    *values++ = sqrt(state[SCALE]);
  } else if (m->kind == VARIANCES_UNEQUAL) {
    *values++ = state[NU0];
    *values++ = state[SCALE];
    for (size_t j = 0; j < m->groups; j++) {
      values[j] = state[SCALE] * state[RATIOS + j];
      values[m->groups + j] = sqrt(values[j]);
    }
    values += 2 * m->groups;
  }
  memcpy(values, work_of(m, c, THETA), m->groups * sizeof(double));
  values[m->groups] = state[LEVEL];
  values[m->groups + 1] = state[LEVEL_WEIGHT];
}

const kernel hierarchical_kernel = {"hierarchical", prepare_hierarchical, start,
                                    step, record};
