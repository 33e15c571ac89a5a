/* A variance for each group: 1 / sigma2[j] ~ gamma(nu0/2, nu0 sigma2_0 / 2).
 * Given the variances, nu0 and sigma2_0 would crawl when those barely differ,
 * so both are drawn with the variances integrated out. */
#include "models/hierarchical.h"

typedef struct {
  const hierarchical_model *m;
  const double *squares; /* of each group about its theta */
  double nu0, scale;
} variances_context;

/* The part of the log likelihood in which sigma2_0 appears. */
static double spread_density(const variances_context *at, double nu0,
                             double scale) {
  const hierarchical_model *m = at->m;
  const double logs = sum_log1p(m->set, at->squares, 1 / (nu0 * scale), m->n,
                                nu0, padded(m->groups));
  return -(m->total * log(nu0 * scale) + logs) / 2;
}

static double scale_density(const void *context, double factor) {
  const variances_context *at = context;
  const double scale = at->scale * factor;
  return log_prior(&at->m->scale, scale) + spread_density(at, at->nu0, scale);
}

/* Small groups tie sigma2_0 to nu0, as a t's scale is tied to its degrees of
 * freedom. So it follows nu0, unless its prior holds it. */
static double scale_at(const variances_context *at, double nu0) {
  const hierarchical_model *m = at->m;
  if (m->total == 0 || m->scale.kind == POSITIVE_KNOWN)
    return at->scale;
  const double n = 1 / m->mean_share, groups = (double)m->groups;
  return at->scale * pow((1 + n / at->nu0) / (1 + n / nu0),
                         2 / n * groups / (groups + 2 * m->scale.shape));
}

static double nu0_density(const void *context, double factor) {
  const variances_context *at = context;
  const hierarchical_model *m = at->m;
  const double nu0 = at->nu0 * factor, scale = scale_at(at, nu0);
  double density = log_prior(&m->nu0, nu0) + log_prior(&m->scale, scale) +
                   spread_density(at, nu0, scale);
  for (size_t i = 0; i < m->size_count; i++)
    density += m->size_groups[i] * log_rising(nu0 / 2, m->size[i] / 2);
  return density;
}

void update_unequal_variances(const hierarchical_model *m, chain *c) {
  double *state = c->state, *squares = work_of(m, c, FIRST_SPARE);
  const double *theta = work_of(m, c, THETA);
  for (size_t j = 0; j < padded(m->groups); j++)
    squares[j] = j < m->groups ? squares_about(&m->y[j], theta[j]) : 0;

  variances_context at = {m, squares, state[NU0], state[SCALE]};
  if (m->nu0.kind != POSITIVE_KNOWN) {
    const double nu0 =
        at.nu0 * slice_factor(nu0_density, &at, at.nu0, state + NU0_GUIDE, c);
    at.scale = scale_at(&at, nu0);
    at.nu0 = nu0;
  }
  if (m->scale.kind != POSITIVE_KNOWN)
    at.scale *=
        slice_factor(scale_density, &at, at.scale, state + SCALE_GUIDE, c);
  state[NU0] = at.nu0;
  state[SCALE] = at.scale;
  c->tally[0] += at.nu0 < m->least_nu0;

  stream rng = c->rng;
  for (size_t j = 0; j < m->groups; j++) {
    const gamma_shape shape = gamma_prepare((at.nu0 + m->n[j]) / 2);
    state[RATIOS + j] =
        (at.nu0 + squares[j] / at.scale) / 2 / random_gamma(&rng, &shape);
  }
  c->rng = rng;
}
