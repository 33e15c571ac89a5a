/* Rows of y ~ N(theta, Sigma), some of whose cells may be missing. The state is
 * theta and the Cholesky factor of Sigma. */
#include <math.h>
#include <string.h>

#include "chain/kernel.h"
#include "math/linalg.h"
#include "models/conjugate-vector.h"
#include "models/imputation.h"

typedef struct {
  incomplete_data y;
  vector_prior prior;
} mvnormal_model;

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  mvnormal_model *m = run_alloc(1, sizeof *m);
  const size_t p = input_count(in, "p", MOST_COLUMNS);
  m->y = input_incomplete_data(in, p);
  m->prior = input_vector_prior(in, p);
  const size_t work = moments_size(p) + impute_work(p) + draw_normal_work(p);
  *sizes = (kernel_sizes){.state = p + p * p,
                          .values = p + 2 * p * p,
                          .work = work * sizeof(double)};
  return m;
}

static bool step(const void *model, chain *c) {
  const mvnormal_model *m = model;
  double *theta = c->state, *factor = theta + m->y.p;
  double *moments = c->work, *work = moments + moments_size(m->y.p);
  return impute_moments(&m->y, theta, factor, moments, work, &c->rng) &&
         draw_normal(&m->prior, moments, theta, factor, work, &c->rng);
}

static void record(const void *model, const chain *c, double *values) {
  const size_t p = ((const mvnormal_model *)model)->y.p;
  double *sigma = values + p, *rho = sigma + p * p, *inverse_sd = c->work;
  memcpy(values, c->state, p * sizeof(double));
  lower_square(c->state + p, p, sigma);
  for (size_t j = 0; j < p; j++) {
    inverse_sd[j] = 1 / sqrt(sigma[j * (p + 1)]);
    rho[j * (p + 1)] = 1;
    for (size_t i = 0; i < j; i++)
      rho[i + j * p] = rho[j + i * p] =
          sigma[i + j * p] * inverse_sd[i] * inverse_sd[j];
  }
}

const kernel mvnormal_kernel = {"mvnormal", prepare, NULL, step, record};
