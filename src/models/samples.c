#include "models/samples.h"

#include "chain/kernel.h"

samples_model input_samples_model(inputs *in) {
  samples_model m = {.groups = input_length(in, "delta") > 0 ? 2 : 1,
                     .variances = input_length(in, "second_sigma2") > 0 ? 2 : 1,
                     .effect_size = input_count(in, "effect_size", 1) == 1};
  input_require(m.variances <= m.groups, "second_sigma2");
  m.y = input_samples(in, m.groups);
  m.means.mu = input_mean_prior(in, m.groups == 1 ? "theta" : "mu");
  if (m.groups == 2)
    m.means.delta = input_mean_prior(in, "delta");
  double count[2] = {means_count(&m), 0};
  for (size_t g = 0; g < m.groups; g++)
    count[variance_of(&m, g)] += m.y[g].n;
  for (size_t v = 0; v < m.variances; v++)
    m.sigma2[v] = input_variance_prior(in, variance_input(v), count[v]);
  return m;
}

size_t samples_value_count(const samples_model *m) {
  return (m->groups == 1 ? 1 : 5) + 2 * m->variances + m->effect_size;
}

void update_samples(const samples_model *m, const sample *y, double *state,
                    stream *rng) {
  double *sigma2 = state + m->groups;
  if (m->groups == 1) {
    state[0] =
        draw_mean(&m->means.mu, y->mean, y->n / sigma2[0], sigma2[0], rng);
  } else {
    const double estimate[2] = {y[0].mean, y[1].mean};
    const double weight[2] = {y[0].n / sigma2[0],
                              y[1].n / sigma2[variance_of(m, 1)]};
    const contrast b =
        draw_contrast(&m->means, estimate, weight, sigma2[0], rng);
    state[0] = b.mu;
    state[1] = b.delta;
  }
  double squares[2] = {means_squares(m, state), 0};
  for (size_t g = 0; g < m->groups; g++)
    squares[variance_of(m, g)] += squares_about(&y[g], group_mean(m, state, g));
  sigma2[0] = draw_variance(&m->sigma2[0], squares[0], sigma2[0], rng);
  if (m->variances == 2)
    sigma2[1] = draw_variance(&m->sigma2[1], squares[1], sigma2[1], rng);
}

double *record_samples(const samples_model *m, const double *state,
                       double *values) {
  const double *sigma2 = state + m->groups;
  for (size_t i = 0; i < m->groups + m->variances; i++)
    *values++ = state[i];
  for (size_t v = 0; v < m->variances; v++)
    *values++ = sqrt(sigma2[v]);
  const double difference = m->groups == 1 ? state[0] : 2 * state[1];
  if (m->groups == 2) {
    *values++ = group_mean(m, state, 0);
    *values++ = group_mean(m, state, 1);
    *values++ = difference;
  }
  if (m->effect_size)
    *values++ = difference / sqrt((sigma2[0] + sigma2[m->variances - 1]) / 2);
  return values;
}

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  samples_model *m = run_alloc(1, sizeof *m);
  *m = input_samples_model(in);
  *sizes = (kernel_sizes){.state = m->groups + m->variances,
                          .values = samples_value_count(m)};
  return m;
}

static bool step(const void *model, chain *c) {
  const samples_model *m = model;
  update_samples(m, m->y, c->state, &c->rng);
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  record_samples(model, c->state, values);
}

const kernel samples_kernel = {"samples", prepare, NULL, step, record};
