/* A mixture of k normals. The state holds each component's weight, mean and
 * Cholesky factor. The chain keeps whatever labels it has; a recorded draw is
 * relabelled to match a reference, which is fixed before the run. */
#include <string.h>

#include "chain/kernel.h"
#include "math/assignment.h"
#include "math/linalg.h"
#include "models/mixture-pass.h"
#include "random/multivariate.h"

_Static_assert((int)MOST_COMPONENTS <= (int)LARGEST_ASSIGNMENT,
               "every mixture can be aligned");

typedef struct {
  mixture_data data;
  vector_prior prior;
  double alpha;
  const double *reference; /* k components with their covariances, or NULL */
  double reference_log_size[MOST_COMPONENTS];
} mixture_model;

static void read_reference(inputs *in, mixture_model *m) {
  const size_t p = m->data.p, size = moments_size(p);
  m->reference = input_reals(in, "reference", m->data.k * size);
  double *factor = run_alloc(p * p, sizeof(double));
  for (size_t j = 0; j < m->data.k; j++) {
    memcpy(factor, m->reference + j * size + scatter_at(p),
           p * p * sizeof(double));
    input_require(cholesky(factor, p), "reference");
    m->reference_log_size[j] = lower_log_determinant(factor, p);
  }
}

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  mixture_model *m = run_alloc(1, sizeof *m);
  m->data = input_mixture_data(in);
  const size_t p = m->data.p, k = m->data.k, values = k * moments_size(p);
  m->prior = input_vector_prior(in, p);
  m->alpha = input_real(in, "prior_alpha");
  if (input_length(in, "reference") > 0)
    read_reference(in, m);
  const size_t work =
      pass_size(&m->data) + draw_normal_work(p) + values + k * k;
  *sizes = (kernel_sizes){
      .state = values, .values = values, .work = work * sizeof(double)};
  return m;
}

static bool step(const void *model, chain *c) {
  const mixture_model *m = model;
  const size_t p = m->data.p, k = m->data.k, size = moments_size(p);
  const mixture_pass pass = pass_in(c->work, &m->data);
  double *work = (double *)c->work + pass_size(&m->data);
  for (size_t j = 0; j < k; j++) {
    const double *now = c->state + j * size;
    pass_set(&pass, j, log(now[WEIGHT]), now + MEAN, now + scatter_at(p));
  }
  for (size_t from = 0; from < m->data.n; from += BLOCK_ROWS)
    pass_add(&pass, pass_assign(&pass, from, &c->rng));
  pass_finish(&pass);

  double weights[MOST_COMPONENTS];
  for (size_t j = 0; j < k; j++)
    weights[j] = m->alpha + pass.moments[j * size + COUNT];
  random_dirichlet(&c->rng, k, weights);
  for (size_t j = 0; j < k; j++) {
    double *now = c->state + j * size;
    now[WEIGHT] = weights[j];
    if (!draw_normal(&m->prior, pass.moments + j * size, now + MEAN,
                     now + scatter_at(p), work, &c->rng))
      return false;
  }
  return true;
}

/* How alike two components are, from their Bhattacharyya distance, which knows
 * no units. It is bounded, so that an empty component that has wandered far
 * can't dictate the labels of the others. `log_sizes` is the sum of the log
 * determinants of their factors. */
static double likeness(const double *a, const double *b, double log_sizes,
                       size_t p, double *work) {
  double *pooled = work, *gap = work + p * p;
  for (size_t i = 0; i < p * p; i++)
    pooled[i] = (a[scatter_at(p) + i] + b[scatter_at(p) + i]) / 2;
  if (!cholesky(pooled, p))
    return 0;
  for (size_t i = 0; i < p; i++)
    gap[i] = a[MEAN + i] - b[MEAN + i];
  lower_solve(pooled, p, gap);
  const double distance =
      dot(gap, gap, p) / 8 + lower_log_determinant(pooled, p) - log_sizes / 2;
  return sqrt(a[WEIGHT] * b[WEIGHT]) / (1 + distance);
}

static void align(const mixture_model *m, const double *state,
                  const double *drawn, size_t *source, double *work) {
  const size_t p = m->data.p, k = m->data.k, size = moments_size(p);
  double *cost = work;
  for (size_t j = 0; j < k; j++) {
    const double log_size =
        lower_log_determinant(state + j * size + scatter_at(p), p);
    for (size_t label = 0; label < k; label++)
      cost[j + label * k] =
          -likeness(drawn + j * size, m->reference + label * size,
                    log_size + m->reference_log_size[label], p, cost + k * k);
  }
  cheapest_assignment(cost, k, source);
}

static void record(const void *model, const chain *c, double *values) {
  const mixture_model *m = model;
  const size_t p = m->data.p, k = m->data.k, size = moments_size(p);
  double *drawn = (double *)c->work + pass_size(&m->data);
  size_t source[MOST_COMPONENTS];
  for (size_t j = 0; j < k; j++) {
    const double *now = c->state + j * size;
    memcpy(drawn + j * size, now, scatter_at(p) * sizeof(double));
    lower_square(now + scatter_at(p), p, drawn + j * size + scatter_at(p));
    source[j] = j;
  }
  if (m->reference)
    align(m, c->state, drawn, source, drawn + k * size);
  for (size_t label = 0; label < k; label++)
    for (size_t i = 0; i < size; i++)
      values[label + i * k] = drawn[source[label] * size + i];
}

const kernel mixture_kernel = {"mixture", prepare, NULL, step, record};
