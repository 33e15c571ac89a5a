#include "models/hierarchical.h"

static double *zeros(size_t length) {
  return run_alloc(padded(length), sizeof(double));
}

/* Reads each group's place among the distinct sizes. */
static size_t *input_sizes(inputs *in, hierarchical_model *m) {
  m->size_count = input_length(in, "sizes");
  input_require(m->size_count <= m->groups, "sizes");
  m->size = input_reals(in, "sizes", m->size_count);
  const double *place = input_reals(in, "size_of", m->groups);
  size_t *size_of = run_alloc(m->groups, sizeof *size_of);
  double *size_groups = zeros(m->size_count);
  for (size_t j = 0; j < m->groups; j++) {
    input_require(place[j] >= 1 && place[j] <= (double)m->size_count,
                  "size_of");
    size_of[j] = (size_t)place[j] - 1;
    size_groups[size_of[j]]++;
  }
  m->size_groups = size_groups;
  return size_of;
}

static void pool_groups(inputs *in, hierarchical_model *m) {
  const size_t length = m->kind == VARIANCES_EQUAL ? m->size_count : m->groups;
  const double *se =
      m->kind == VARIANCES_GIVEN ? input_reals(in, "se", m->groups) : NULL;
  double *count = zeros(length), *mean = zeros(length);
  double *squares = zeros(length), *factor = zeros(length);
  for (size_t j = 0; j < m->groups; j++) {
    if (m->kind != VARIANCES_EQUAL)
      m->pool_of[j] = j;
    const size_t p = m->pool_of[j];
    const double gap = m->y[j].mean - mean[p];
    count[p]++;
    mean[p] += gap / count[p];
    squares[p] += gap * (m->y[j].mean - mean[p]);
    factor[p] = (se ? se[j] * se[j] : 1) / m->y[j].n;
  }
  m->pools = (pools){padded(length), count, mean, squares, factor};
}

/* One variance is pinned by the observations of all groups together. */
static bool has_small_groups(const hierarchical_model *m) {
  size_t small = 0;
  for (size_t j = 0; j < m->groups; j++)
    small += m->n[j] < LARGE_GROUP;
  return m->total > 0 && (m->kind == VARIANCES_UNEQUAL
                              ? 4 * small > m->groups
                              : m->total < LARGE_GROUP * (double)m->groups);
}

const void *prepare_hierarchical(inputs *in, kernel_sizes *sizes) {
  hierarchical_model *m = run_alloc(1, sizeof *m);
  const size_t groups = m->groups = input_length(in, "n");
  m->kind = (variances_kind)input_count(in, "variances", VARIANCES_GIVEN);
  m->y = input_samples(in, groups);
  m->n = zeros(groups);
  for (size_t j = 0; j < groups; j++) {
    m->total += m->n[j] = m->y[j].n;
    m->within += m->y[j].squares;
    m->mean_share += 1 / m->y[j].n / (double)groups;
  }
  m->small_groups = has_small_groups(m);
  m->pool_of = input_sizes(in, m);
  pool_groups(in, m);
  m->mu = input_mean_prior(in, "mu");
  m->tau2 = input_positive_prior(in, "tau2");
  m->scale = input_positive_prior(in, "scale");
  m->set = best_isa();
  *sizes = (kernel_sizes){.state = RATIOS,
                          .values = 5 + groups,
                          .work = WORK_COUNT * padded(groups) * sizeof(double)};
  if (m->kind == VARIANCES_EQUAL) {
    m->sigma2 =
        input_variance_prior(in, "scale", m->total + prior_count(&m->mu));
    sizes->values += 2;
  } else if (m->kind == VARIANCES_UNEQUAL) {
    m->nu0 = input_positive_prior(in, "nu0");
    m->least_nu0 = input_real(in, "least_nu");
    sizes->state += groups;
    sizes->tallies = 1;
    sizes->values += 2 + 2 * groups;
  }
  return m;
}
