#include "models/mixture-ascent.h"

#include <math.h>
#include <string.h>

typedef struct {
  const mixture_problem *problem;
  /* `value` is the objective at `now`, whose plain successor is `next`. */
  double *before, *now, *next, *leap, *after_leap;
  double value, longest_leap;
  double *trace;
  size_t most_iterations;
  ascent result;
} climber;

static void swap(double **a, double **b) {
  double *kept = *a;
  *a = *b;
  *b = kept;
}

static bool may_go_on(const climber *c) {
  return c->result.iterations < c->most_iterations && !c->result.converged;
}

static void plain_iteration(climber *c) {
  const double value =
      update_moments(c->problem, c->next, c->before, c->result.collapsed);
  const double rounding =
      1e-10 * (fabs(value) + (double)c->problem->pass.data.n);
  if (!isfinite(value) || (value < c->value && value > c->value - rounding)) {
    c->result.converged = true;
    return;
  }
  swap(&c->before, &c->next);
  swap(&c->before, &c->now);
  c->trace[c->result.iterations++] = c->value = value;
}

/* The length of the first step over that of the change in step, from the counts
 * and the means, in units of the data's spread. */
static double leap_length(const climber *c) {
  const mixture_data *data = &c->problem->pass.data;
  double steps = 0, changes = 0;
  for (size_t j = 0; j < data->k; j++) {
    const size_t at = j * moments_size(data->p);
    for (size_t i = 0; i < scatter_at(data->p); i++) {
      const double scale =
          i == COUNT ? 1 : c->now[at + COUNT] / c->problem->spread[i - MEAN];
      const double step = scale * (c->now[at + i] - c->before[at + i]);
      const double change = scale * (c->next[at + i] - c->now[at + i]) - step;
      steps += step * step;
      changes += change * change;
    }
  }
  return fmin(sqrt(steps / changes), c->longest_leap);
}

/* A component that the leap would empty takes its plain step. */
static void extrapolate(const climber *c, double length) {
  const mixture_data *data = &c->problem->pass.data;
  const size_t size = moments_size(data->p);
  for (size_t at = 0; at < data->k * size; at += size) {
    for (size_t i = at; i < at + size; i++) {
      const double step = c->now[i] - c->before[i];
      const double change = c->next[i] - c->now[i] - step;
      c->leap[i] = c->before[i] + length * (2 * step + length * change);
    }
    if (!(c->leap[at + COUNT] > 1))
      memcpy(c->leap + at, c->next + at, size * sizeof(double));
  }
}

static void try_leap(climber *c) {
  const double length = leap_length(c);
  if (!(length > 1))
    return;
  extrapolate(c, length);
  bool collapsed[MOST_COMPONENTS];
  const double value =
      update_moments(c->problem, c->leap, c->after_leap, collapsed);
  if (value >= c->value) {
    swap(&c->now, &c->leap);
    swap(&c->next, &c->after_leap);
    c->value = value;
    c->longest_leap *= length == c->longest_leap ? 4 : 1;
  } else {
    c->longest_leap = fmax(length / 2, 2);
  }
  if (!isnan(value))
    c->trace[c->result.iterations++] = c->value;
}

ascent ascend(const mixture_problem *problem, const double *start,
              double tolerance, size_t most_iterations) {
  const mixture_data *data = &problem->pass.data;
  const size_t size = data->k * moments_size(data->p);
  double *sets = run_alloc(5 * size, sizeof(double));
  climber c = {.problem = problem,
               .before = sets,
               .now = sets + size,
               .next = sets + 2 * size,
               .leap = sets + 3 * size,
               .after_leap = sets + 4 * size,
               .value = -INFINITY,
               .longest_leap = 2,
               .trace = run_alloc(most_iterations, sizeof(double)),
               .most_iterations = most_iterations};
  memcpy(c.next, start, size * sizeof(double));
  while (may_go_on(&c)) {
    const double from = c.value;
    for (int i = 0; i < 2 && may_go_on(&c); i++)
      plain_iteration(&c);
    if (c.result.iterations > 2 && may_go_on(&c))
      try_leap(&c);
    if (may_go_on(&c))
      c.result.converged = c.value - from < tolerance * (double)data->n;
  }
  c.result.moments = c.now;
  c.result.trace = c.trace;
  return c.result;
}
