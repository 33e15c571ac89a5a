/* One sample: y ~ N(theta, sigma2). */
#include "chain/kernel.h"
#include "models/conjugate.h"

enum { THETA, SIGMA2, STATE_SIZE, SIGMA = STATE_SIZE, VALUE_COUNT };

typedef struct {
  sample y;
  mean_prior theta;
  variance_prior sigma2;
} normal_model;

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  normal_model *m = run_alloc(1, sizeof *m);
  m->y = *input_samples(in, 1);
  m->theta = input_mean_prior(in, "theta");
  m->sigma2 =
      input_variance_prior(in, "sigma2", m->y.n + prior_count(&m->theta));
  *sizes = (kernel_sizes){.state = STATE_SIZE, .values = VALUE_COUNT};
  return m;
}

static bool step(const void *model, chain *c) {
  const normal_model *m = model;
  stream rng = c->rng;
  const double sigma2 = c->state[SIGMA2];
  const double theta =
      draw_mean(&m->theta, m->y.mean, m->y.n / sigma2, sigma2, &rng);
  const double squares =
      squares_about(&m->y, theta) + prior_squares(&m->theta, theta);
  c->state[THETA] = theta;
  c->state[SIGMA2] = draw_variance(&m->sigma2, squares, sigma2, &rng);
  c->rng = rng;
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  (void)model;
  values[THETA] = c->state[THETA];
  values[SIGMA2] = c->state[SIGMA2];
  values[SIGMA] = sqrt(c->state[SIGMA2]);
}

const kernel normal_kernel = {"normal", prepare, NULL, step, record};
