/* Samples with t errors: y ~ N(mean, sigma2 / w) with w ~ gamma(nu/2, nu/2).
 * Given the weights w, the model is that of samples.c. They are drawn afresh in
 * each step, and integrated out of the update of nu. */
#include <string.h>

#include "models/samples.h"
#include "models/slice.h"
#include "models/sums.h"

/* After the means and variances. */
enum { NU, NU_GUIDE, MORE_STATE = NU_GUIDE + GUIDE_SIZE };

/* A sample's distinct values, and how often each occurs. */
typedef struct {
  size_t length;
  const double *value;
  double *count;
} tally_table;

typedef struct {
  samples_model samples;
  tally_table y[2];
  positive_prior nu, sigma2[2];
  double n[2];     /* the observations of each variance */
  double ridge[2]; /* how far each variance follows nu, from 0 to 1 */
  double least_nu; /* below it, ties hold the scale down */
  size_t more;     /* where NU stands in the state */
  isa set;
} student_model;

typedef struct {
  sample weighted[2];
  double squared_residuals[]; /* of each group in turn, padded */
} student_work;

static tally_table input_table(inputs *in, size_t group) {
  const char *values = group == 0 ? "values" : "second_values";
  const char *counts = group == 0 ? "counts" : "second_counts";
  const size_t length = input_length(in, values);
  const tally_table y = {length, input_reals(in, values, length),
                         run_alloc(padded(length), sizeof(double))};
  memcpy(y.count, input_reals(in, counts, length), length * sizeof(double));
  return y;
}

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  student_model *m = run_alloc(1, sizeof *m);
  const samples_model *s = &m->samples;
  m->samples = input_samples_model(in);
  for (size_t g = 0; g < s->groups; g++) {
    m->y[g] = input_table(in, g);
    m->n[variance_of(s, g)] += s->y[g].n;
  }
  for (size_t v = 0; v < s->variances; v++) {
    m->sigma2[v] = input_positive_prior(in, variance_input(v));
    if (m->sigma2[v].kind != POSITIVE_KNOWN && m->n[v] > 0)
      m->ridge[v] = m->n[v] / (m->n[v] + 2 * m->sigma2[v].shape);
  }
  m->nu = input_positive_prior(in, "nu");
  m->least_nu = input_real(in, "least_nu");
  m->more = s->groups + s->variances;
  m->set = best_isa();
  const size_t rows = padded(m->y[0].length) + padded(m->y[1].length);
  *sizes = (kernel_sizes){.state = m->more + MORE_STATE,
                          .tallies = 1,
                          .values = samples_value_count(s) + 2 * s->groups + 2,
                          .work = sizeof(student_work) + rows * sizeof(double)};
  return m;
}

static double *residuals_of(const student_model *m, student_work *work,
                            size_t group) {
  return work->squared_residuals + group * padded(m->y[0].length);
}

/* The log prior density of log(sigma2), given the means. */
static double variance_log_prior(const student_model *m, const double *state,
                                 size_t v, double sigma2) {
  const samples_model *s = &m->samples;
  const double own = log_prior(&m->sigma2[v], sigma2);
  if (means_count(s) == 0)
    return own;
  return own -
         (means_count(s) * log(sigma2) + means_squares(s, state) / sigma2) / 2;
}

typedef struct {
  const student_model *m;
  const chain *c;
} nu_context;

/* The data hold sigma (nu + 1) / nu nearly fixed, so sigma moves with nu. */
static double variance_at(const student_model *m, const double *state, size_t v,
                          double nu) {
  const double ratio = (1 + 1 / state[m->more + NU]) / (1 + 1 / nu);
  return state[m->samples.groups + v] * pow(ratio, 2 * m->ridge[v]);
}

static double nu_density(const void *context, double factor) {
  const student_model *m = ((const nu_context *)context)->m;
  const chain *c = ((const nu_context *)context)->c;
  const samples_model *s = &m->samples;
  const double nu = c->state[m->more + NU] * factor;
  double density =
      log_prior(&m->nu, nu) + (m->n[0] + m->n[1]) * log_rising(nu / 2, 0.5);
  double sigma2[2] = {0};
  for (size_t v = 0; v < s->variances; v++) {
    sigma2[v] = variance_at(m, c->state, v, nu);
    density += variance_log_prior(m, c->state, v, sigma2[v]) -
               m->n[v] / 2 * log(nu * sigma2[v]);
  }
  for (size_t g = 0; g < s->groups; g++)
    density -= (nu + 1) / 2 *
               sum_log1p(m->set, residuals_of(m, c->work, g),
                         1 / (nu * sigma2[variance_of(s, g)]), m->y[g].count, 0,
                         padded(m->y[g].length));
  return density;
}

static void update_nu(const student_model *m, chain *c) {
  const samples_model *s = &m->samples;
  double *more = c->state + m->more;
  for (size_t g = 0; g < s->groups; g++) {
    double *squared = residuals_of(m, c->work, g);
    const double mean = group_mean(s, c->state, g);
    for (size_t i = 0; i < m->y[g].length; i++)
      squared[i] = (m->y[g].value[i] - mean) * (m->y[g].value[i] - mean);
  }
  const nu_context context = {m, c};
  const double nu = more[NU] * slice_factor(nu_density, &context, more[NU],
                                            more + NU_GUIDE, c);
  for (size_t v = 0; v < s->variances; v++)
    c->state[s->groups + v] = variance_at(m, c->state, v, nu);
  more[NU] = nu;
}

/* Draws the weights, and returns the weighted sample. Tied values need only
 * the sum of theirs, which is one gamma variate. */
static sample draw_weights(const tally_table *y, double mean, double sigma2,
                           double nu, stream *rng) {
  const gamma_shape single = gamma_prepare((nu + 1) / 2);
  double total = 0, sum = 0, squares = 0;
  for (size_t i = 0; i < y->length; i++) {
    const gamma_shape shape =
        y->count[i] == 1 ? single : gamma_prepare(y->count[i] * single.shape);
    const double residual = y->value[i] - mean;
    const double w = random_gamma(rng, &shape) *
                     (2 * sigma2 / (nu * sigma2 + residual * residual));
    total += w;
    sum += w * residual;
    squares += w * residual * residual;
  }
  const double shift = total > 0 ? sum / total : 0;
  return (sample){total, mean + shift, fmax(squares - sum * shift, 0)};
}

/* Heavy tails tie a variance to its weights. Scaling them together leaves the
 * likelihood as it is, so the factor comes from the weights' own distribution,
 * and the variance's prior accepts or rejects it. */
static void rescale(const student_model *m, size_t v, sample *weighted,
                    chain *c) {
  const samples_model *s = &m->samples;
  const double nu = c->state[m->more + NU];
  double *sigma2 = c->state + s->groups + v;
  double total = 0;
  for (size_t g = 0; g < s->groups; g++)
    total += variance_of(s, g) == v ? weighted[g].n : 0;
  const gamma_shape shape = gamma_prepare(m->n[v] * nu / 2);
  const double factor = random_gamma(&c->rng, &shape) / (total * nu / 2);
  if (!(log(random_uniform(&c->rng)) <
        variance_log_prior(m, c->state, v, *sigma2 * factor) -
            variance_log_prior(m, c->state, v, *sigma2)))
    return;
  *sigma2 *= factor;
  for (size_t g = 0; g < s->groups; g++)
    weighted[g].n *= variance_of(s, g) == v ? factor : 1;
}

static bool step(const void *model, chain *c) {
  const student_model *m = model;
  const samples_model *s = &m->samples;
  sample *weighted = ((student_work *)c->work)->weighted;
  double *nu = c->state + m->more + NU;
  if (m->nu.kind == POSITIVE_KNOWN)
    *nu = m->nu.scale;
  else
    update_nu(m, c);
  c->tally[0] += *nu < m->least_nu;
  for (size_t g = 0; g < s->groups; g++)
    weighted[g] =
        draw_weights(&m->y[g], group_mean(s, c->state, g),
                     c->state[s->groups + variance_of(s, g)], *nu, &c->rng);
  update_samples(s, weighted, c->state, &c->rng);
  for (size_t v = 0; v < s->variances; v++)
    if (m->ridge[v] > 0)
      rescale(m, v, weighted, c);
  return true;
}

/* The notes give the full conditional of the means: each group's weighted mean,
 * the precisions of those, and the variance that a conjugate prior needs. */
static void record(const void *model, const chain *c, double *values) {
  const student_model *m = model;
  const samples_model *s = &m->samples;
  const sample *weighted = ((const student_work *)c->work)->weighted;
  const double *sigma2 = c->state + s->groups;
  values = record_samples(s, c->state, values);
  *values++ = c->state[m->more + NU];
  for (size_t g = 0; g < s->groups; g++)
    *values++ = weighted[g].mean;
  for (size_t g = 0; g < s->groups; g++)
    *values++ = weighted[g].n / sigma2[variance_of(s, g)];
  *values = sigma2[0];
}

const kernel student_kernel = {"student", prepare, NULL, step, record};
