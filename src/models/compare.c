/* Two groups: N(mu + delta, sigma2) and N(mu - delta, sigma2). */
#include "chain/kernel.h"
#include "models/contrast.h"

enum { MU, DELTA, SIGMA2, STATE_SIZE };
enum {
  SIGMA = STATE_SIZE,
  THETA1,
  THETA2,
  DIFFERENCE,
  EFFECT_SIZE,
  VALUE_COUNT
};

typedef struct {
  const sample *y;
  contrast_prior means;
  variance_prior sigma2;
} compare_model;

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  compare_model *m = run_alloc(1, sizeof *m);
  m->y = input_samples(in, 2);
  m->means.mu = input_mean_prior(in, "mu");
  m->means.delta = input_mean_prior(in, "delta");
  const double count = m->y[0].n + m->y[1].n + prior_count(&m->means.mu) +
                       prior_count(&m->means.delta);
  m->sigma2 = input_variance_prior(in, "sigma2", count);
  *sizes = (kernel_sizes){.state = STATE_SIZE, .values = VALUE_COUNT};
  return m;
}

static bool step(const void *model, chain *c) {
  const compare_model *m = model;
  const sample *y = m->y;
  stream rng = c->rng;
  const double sigma2 = c->state[SIGMA2];
  const double estimate[2] = {y[0].mean, y[1].mean};
  const double precision = 1 / sigma2;
  const double weight[2] = {y[0].n * precision, y[1].n * precision};
  const contrast b = draw_contrast(&m->means, estimate, weight, sigma2, &rng);
  const double squares = squares_about(&y[0], b.mu + b.delta) +
                         squares_about(&y[1], b.mu - b.delta) +
                         prior_squares(&m->means.mu, b.mu) +
                         prior_squares(&m->means.delta, b.delta);
  c->state[MU] = b.mu;
  c->state[DELTA] = b.delta;
  c->state[SIGMA2] = draw_variance(&m->sigma2, squares, sigma2, &rng);
  c->rng = rng;
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  (void)model;
  const double mu = c->state[MU], delta = c->state[DELTA];
  const double sigma = sqrt(c->state[SIGMA2]);
  values[MU] = mu;
  values[DELTA] = delta;
  values[SIGMA2] = c->state[SIGMA2];
  values[SIGMA] = sigma;
  values[THETA1] = mu + delta;
  values[THETA2] = mu - delta;
  values[DIFFERENCE] = 2 * delta;
  values[EFFECT_SIZE] = 2 * delta / sigma;
}

const kernel compare_kernel = {"compare", prepare, NULL, step, record};
