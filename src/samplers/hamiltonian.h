/* Hamiltonian motion in the free coordinates of a density. */
#ifndef ERGODIC_SAMPLERS_HAMILTONIAN_H
#define ERGODIC_SAMPLERS_HAMILTONIAN_H

#include "samplers/accept.h"
#include "samplers/metric.h"
#include "samplers/space.h"

typedef struct {
  target f;
  space space;
  vector_space vectors;
  bool by_differences; /* the target has no gradient of its own */
} smooth_density;

typedef struct {
  const smooth_density *density;
  metric metric;
  chain *chain;
  double *spare; /* room for x and its log density, or for its gradient */
} dynamics;

/* A view of point_size() doubles. They open with x, on the user's scale, and
 * its log density. */
typedef struct {
  double *x;
  double *log_target;   /* with the space's Jacobian */
  double *u, *gradient; /* adjacent */
} point;

static inline size_t point_size(const vector_space *s) {
  return s->values + 2 + 2 * s->n;
}

static inline point point_at(double *memory, const vector_space *s) {
  double *u = memory + s->values + 2;
  return (point){memory, u - 1, u, u + s->n};
}

/* A moving point. Its velocity is the metric times its momentum, and lies after
 * it; its force is the metric times its gradient. */
typedef struct {
  point at;
  double *momentum, *velocity, *force;
} particle;

static inline size_t particle_size(const vector_space *s) {
  return point_size(s) + 3 * s->n;
}

static inline particle particle_at(double *memory, const vector_space *s) {
  double *momentum = memory + point_size(s);
  return (particle){point_at(memory, s), momentum, momentum + s->n,
                    momentum + 2 * s->n};
}

/* Fills in a point from its u. Beyond the support, log_target is -Inf. */
bool evaluate_point(const dynamics *d, const point *p);

/* Sets the particle at `from`, with a fresh momentum. */
void launch(const dynamics *d, const point *from, const particle *p);

bool leapfrog(const dynamics *d, const particle *p, double step_size);

/* +Inf or NaN beyond the support, or where the gradient is not finite. */
double energy(const dynamics *d, const particle *p);

#endif
