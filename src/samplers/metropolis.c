/* Metropolis-Hastings with a proposal that is used exactly as given, on the
 * user's scale. The state is the point, then its log density. */
#include <string.h>

#include "math/linalg.h"
#include "samplers/accept.h"
#include "samplers/space.h"

typedef enum { NORMAL, CORRELATED, UNIFORM, INDEPENDENT, CUSTOM } proposal_kind;

typedef struct {
  target f;
  space space;
  bool barker;
  proposal_kind kind;
  /* The sds, the covariance's factor, the half-widths, or all the minima and
   * then all the maxima. */
  const double *spread;
  /* Gives the proposed point, then the log of the Hastings correction. */
  callback custom;
} metropolis_model;

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  metropolis_model *m = run_alloc(1, sizeof *m);
  m->space = input_space(in);
  const size_t dim = m->space.size;
  m->f = input_target(in, "target", dim, false);
  m->barker = input_count(in, "barker", 1);
  m->kind = (proposal_kind)input_count(in, "proposal", CUSTOM);
  const size_t columns = m->kind == CORRELATED    ? dim
                         : m->kind == INDEPENDENT ? 2
                                                  : 1;
  if (m->kind == CUSTOM)
    m->custom = input_callback(in, "custom", dim, dim + 1);
  else
    m->spread = input_reals(in, "spread", dim * columns);
  *sizes = (kernel_sizes){.state = dim + 1,
                          .tallies = DENSITY_TALLIES,
                          .values = dim + 1,
                          .long_steps = true,
                          .work = work_with(&m->f, 2 * dim + 1)};
  return m;
}

static bool start(const void *model, chain *c) {
  const metropolis_model *m = model;
  const size_t dim = m->space.size;
  return log_density(&m->f, c, c->state, dim, c->state + dim, NULL);
}

/* None of these needs a Hastings correction. */
static void propose(const metropolis_model *m, const double *x, double *y,
                    stream *rng) {
  const size_t dim = m->space.size;
  const double *spread = m->spread;
  if (m->kind == CORRELATED) {
    for (size_t i = 0; i < dim; i++)
      y[i] = random_normal(rng);
    lower_multiply(spread, dim, y);
  }
  for (size_t i = 0; i < dim; i++) {
    if (m->kind == CORRELATED)
      y[i] += x[i];
    else if (m->kind == NORMAL)
      y[i] = x[i] + spread[i] * random_normal(rng);
    else if (m->kind == UNIFORM)
      y[i] = x[i] + spread[i] * (2 * random_uniform(rng) - 1);
    else
      y[i] = spread[i] + (spread[dim + i] - spread[i]) * random_uniform(rng);
  }
}

static bool step(const void *model, chain *c) {
  const metropolis_model *m = model;
  const size_t dim = m->space.size;
  double *x = c->state, *y = work_after(&m->f, c);
  if (m->kind != CUSTOM)
    propose(m, x, y, &c->rng);
  else if (!m->custom.call(m->custom.data, x, y))
    return fail_at(c, x, dim);
  const double log_correction = m->kind == CUSTOM ? y[dim] : 0;

  /* Drawing again at a bound would change the target. */
  if (!in_space(&m->space, y, y + dim + 1))
    return true;
  if (!log_density(&m->f, c, y, dim, y + dim, NULL))
    return false;
  if (accepts(y[dim] - x[dim] + log_correction, m->barker, &c->rng)) {
    memcpy(x, y, (dim + 1) * sizeof(double));
    c->tally[ACCEPTED]++;
  }
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  const metropolis_model *m = model;
  memcpy(values, c->state, (m->space.size + 1) * sizeof(double));
}

const kernel metropolis_kernel = {"metropolis", prepare, start, step, record};
