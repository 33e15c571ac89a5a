#include "samplers/hamiltonian.h"

#include <string.h>

static bool log_target_at(const dynamics *d, const double *u, double *x,
                          double *log_target, double *gradient) {
  const smooth_density *m = d->density;
  const size_t size = m->space.size;
  *log_target = constrain(&m->space, u, x);
  if (*log_target == -INFINITY)
    return true;
  if (!log_density(&m->f, d->chain, x, size, x + size, gradient))
    return false;
  *log_target += x[size];
  return true;
}

/* One-sided differences are enough: an inexact gradient costs acceptance, but
 * the draws stay exact. */
static bool difference(const dynamics *d, const point *p) {
  for (size_t i = 0; i < d->density->vectors.dim; i++) {
    const double u = p->u[i];
    const double step = fmax(1e-6 * d->metric.scale[i], 1e-11 * fabs(u));
    double ahead;
    p->u[i] = u + step;
    if (!log_target_at(d, p->u, d->spare, &ahead, NULL))
      return false;
    p->gradient[i] = (ahead - *p->log_target) / (p->u[i] - u);
    p->u[i] = u;
  }
  return true;
}

bool evaluate_point(const dynamics *d, const point *p) {
  const smooth_density *m = d->density;
  if (!log_target_at(d, p->u, p->x, p->log_target,
                     m->by_differences ? NULL : d->spare))
    return false;
  if (*p->log_target == -INFINITY)
    return true;
  if (m->by_differences)
    return difference(d, p);
  unconstrain_gradient(&m->space, p->u, p->x, d->spare, p->gradient);
  return true;
}

void launch(const dynamics *d, const point *from, const particle *p) {
  memcpy(p->at.x, from->x, point_size(&d->density->vectors) * sizeof(double));
  draw_momentum(&d->metric, &d->chain->rng, p->momentum);
  metric_apply(&d->metric, p->momentum, p->velocity);
  metric_apply(&d->metric, p->at.gradient, p->force);
}

static void kick(const vector_space *s, const particle *p, double time) {
  s->add_multiple(p->momentum, time, p->at.gradient, s->n);
  s->add_multiple(p->velocity, time, p->force, s->n);
}

bool leapfrog(const dynamics *d, const particle *p, double step_size) {
  const vector_space *s = &d->density->vectors;
  kick(s, p, step_size / 2);
  s->add_multiple(p->at.u, step_size, p->velocity, s->n);
  if (!evaluate_point(d, &p->at))
    return false;
  metric_apply(&d->metric, p->at.gradient, p->force);
  kick(s, p, step_size / 2);
  return true;
}

double energy(const dynamics *d, const particle *p) {
  const vector_space *s = &d->density->vectors;
  return s->inner(p->momentum, p->velocity, s->n) / 2 - *p->at.log_target;
}
