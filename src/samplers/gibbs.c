/* One iteration updates each variable in turn, given the latest of the others.
 * The state is the point, then a walk for each element that Metropolis moves.
 */
#include "samplers/gibbs.h"

#include <string.h>

#include "samplers/accept.h"
#include "samplers/axis.h"
#include "samplers/bounds.h"

typedef struct {
  bounds limits;
  const conditional *conditionals;
  size_t count;
} gibbs_model;

/* A random walk in one element's free coordinate u. */
typedef struct {
  double u, log_jacobian, scale, turns;
} walk;

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  gibbs_model *m = run_alloc(1, sizeof *m);
  m->limits = input_bounds(in);
  const size_t dim = m->limits.dim;
  m->conditionals = input_conditionals(in, dim, &m->count);
  *sizes = (kernel_sizes){.state = dim, .values = dim};
  for (size_t k = 0; k < m->count; k++) {
    if (m->conditionals[k].metropolis) {
      sizes->state += m->conditionals[k].length * sizeof(walk) / sizeof(double);
      sizes->tallies += DENSITY_TALLIES;
    }
  }
  return m;
}

static bounds element_bounds(const gibbs_model *m, size_t i) {
  return (bounds){1, m->limits.lower + i, m->limits.upper + i};
}

static bool start(const void *model, chain *c) {
  const gibbs_model *m = model;
  walk *w = (walk *)(c->state + m->limits.dim);
  for (size_t k = 0; k < m->count; k++) {
    const conditional *v = m->conditionals + k;
    for (size_t j = 0; v->metropolis && j < v->length; j++, w++) {
      const bounds limits = element_bounds(m, v->offset + j);
      double x = c->state[v->offset + j];
      unconstrain(&limits, &x, &w->u);
      w->scale = w->u == x && fabs(x) > 1e-10 ? 0.1 * fabs(x) : 0.5;
      w->log_jacobian = constrain(&limits, &w->u, &x);
    }
  }
  return true;
}

static void tune(const chain *c, walk *w, double log_ratio) {
  const uint64_t done = c->iteration, warmup = c->warmup;
  /* A conditional's spread changes while the other variables settle. */
  if (done == warmup / 8 || done == warmup / 4 || done == warmup / 2)
    w->turns = 0;
  /* Far from the mode, half of all moves succeed however short they are, so a
   * steep climb must count for more than a steep fall. */
  if (done < warmup / 2 && isfinite(log_ratio) && fabs(log_ratio) > STEEP)
    w->scale *= log_ratio > 0 ? 4 : 0.5;
  else
    adapt_axis(&w->scale, &w->turns, log_ratio);
}

/* Gives each element of a variable one Metropolis move. */
static bool metropolis_update(const gibbs_model *m, const conditional *v,
                              chain *c, walk *walks, double *tally) {
  double current;
  if (!v->f.call(v->f.data, c->state, &current) || !isfinite(current))
    return fail_at(c, c->state, m->limits.dim);
  size_t accepted = 0;
  for (size_t j = 0; j < v->length; j++) {
    walk *w = walks + j;
    const bounds limits = element_bounds(m, v->offset + j);
    double *x = c->state + v->offset + j, proposed = -INFINITY;
    const double before = *x;
    const double u = w->u + BEST_SCALE * w->scale * random_normal(&c->rng);
    const double log_jacobian = constrain(&limits, &u, x);
    if (log_jacobian > -INFINITY && !v->f.call(v->f.data, c->state, &proposed))
      return fail_at(c, c->state, m->limits.dim);
    tally[NOT_A_NUMBER] += isnan(proposed) != 0;
    const double log_ratio =
        (proposed - current) + (log_jacobian - w->log_jacobian);
    if (accepts(log_ratio, false, &c->rng)) {
      w->u = u;
      w->log_jacobian = log_jacobian;
      current = proposed;
      accepted++;
    } else {
      *x = before;
    }
    if (c->iteration < c->warmup)
      tune(c, w, log_ratio);
  }
  tally[ACCEPTED] += (double)accepted / (double)v->length;
  return true;
}

static bool step(const void *model, chain *c) {
  const gibbs_model *m = model;
  walk *walks = (walk *)(c->state + m->limits.dim);
  double *tally = c->tally;
  for (size_t k = 0; k < m->count; k++) {
    const conditional *v = m->conditionals + k;
    if (v->metropolis) {
      if (!metropolis_update(m, v, c, walks, tally))
        return false;
      walks += v->length;
      tally += DENSITY_TALLIES;
    } else if (!v->f.call(v->f.data, c->state, c->state + v->offset)) {
      return fail_at(c, c->state, m->limits.dim);
    }
  }
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  const gibbs_model *m = model;
  memcpy(values, c->state, m->limits.dim * sizeof(double));
}

const kernel gibbs_kernel = {"gibbs", prepare, start, step, record};
