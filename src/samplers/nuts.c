/* NUTS as a kernel, with the schedule of its warm-up. */
#include <string.h>

#include "samplers/approach.h"
#include "samplers/step-size.h"
#include "samplers/tree.h"

enum {
  DIVERGENT = DENSITY_TALLIES,
  AT_WALL,
  AT_MOST_DEPTH,
  /* For the energy-BFMI, which needs every iteration, kept or not. */
  ENERGY_COUNT,
  ENERGY_MEAN,
  ENERGY_SQUARES,
  ENERGY_JUMPS,
  TALLY_COUNT
};

typedef struct {
  smooth_density density;
  double adapt_delta;
  size_t most_depth;
} nuts_model;

/* The state is the current point, then this, then the metric. */
typedef struct {
  transition notes;
  step_size_tuner step;
} progress;

enum {
  NOTE_COUNT = sizeof(transition) / sizeof(double),
  PROGRESS_SIZE = sizeof(progress) / sizeof(double)
};

typedef struct {
  dynamics dynamics;
  point current;
  progress *progress;
  /* Scratch. `pairs` is the memory of the warm-up: the draws and gradients that
   * the next metric will learn from. */
  double *tree, *pairs, *learning;
} walker;

static size_t pairs_size(const vector_space *s) {
  return 2 * s->n * metric_memory(s->dim);
}

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  nuts_model *m = run_alloc(1, sizeof *m);
  smooth_density *density = &m->density;
  density->space = input_space(in);
  const size_t size = density->space.size;
  density->vectors = vector_space_of(density->space.dim, size);
  density->by_differences = input_count(in, "by_differences", 1);
  density->f = input_target(in, "target", size, !density->by_differences);
  m->adapt_delta = input_real(in, "adapt_delta");
  m->most_depth = input_count(in, "max_treedepth", 30);
  const vector_space *s = &density->vectors;
  const size_t pairs_at = size + 1 + tree_work(s, m->most_depth);
  const size_t work = pairs_at + pairs_size(s) + metric_learn_work(s);
  *sizes =
      (kernel_sizes){.state = point_size(s) + PROGRESS_SIZE + metric_size(s),
                     .tallies = TALLY_COUNT,
                     .values = size + 1 + NOTE_COUNT,
                     .memory_at = target_doubles(&density->f) + pairs_at,
                     .memory = pairs_size(s),
                     .long_steps = true,
                     .work = work_with(&density->f, work)};
  return m;
}

static walker view(const nuts_model *m, chain *c) {
  const vector_space *s = &m->density.vectors;
  double *after = c->state + point_size(s),
         *work = work_after(&m->density.f, c);
  double *tree = work + s->values + 1,
         *pairs = tree + tree_work(s, m->most_depth);
  return (walker){{&m->density, metric_at(after + PROGRESS_SIZE, s), c, work},
                  point_at(c->state, s),
                  (progress *)after,
                  tree,
                  pairs,
                  pairs + pairs_size(s)};
}

/* Doubles or halves the step until one leapfrog is accepted about half the
 * time, and tunes afresh from there. */
static bool restart_step_size(const walker *w, double size) {
  const dynamics *d = &w->dynamics;
  const particle p = particle_at(w->tree, &d->density->vectors);
  bool growing = false;
  for (int tries = 0; tries < 60; tries++) {
    launch(d, &w->current, &p);
    const double before = energy(d, &p);
    if (!leapfrog(d, &p, size))
      return false;
    const bool fine = fabs(energy(d, &p) - before) < 0.5;
    if ((tries > 0 && fine != growing) || (fine && size >= 1))
      break;
    growing = fine;
    size *= fine ? 2 : 0.5;
  }
  w->progress->step = step_size_from(growing ? size / 2 : size);
  return true;
}

static bool start(const void *model, chain *c) {
  const nuts_model *m = model;
  const walker w = view(m, c);
  const size_t dim = m->density.vectors.dim;
  double *scale = w.dynamics.metric.scale;
  unconstrain(&m->density.space, w.current.x, w.current.u);
  for (size_t i = 0; i < dim; i++)
    scale[i] = 1;
  if (!evaluate_point(&w.dynamics, &w.current))
    return false;
  for (size_t i = 0; i < dim; i++) {
    if (!isfinite(w.current.gradient[i] + *w.current.log_target))
      return fail_at(c, w.current.x, m->density.space.size);
  }
  if (c->warmup > 0 && !approach_mode(&w.dynamics, &w.current, w.pairs))
    return false;
  for (size_t i = 0; i < dim; i++)
    scale[i] = 1 / sqrt(1 + fabs(w.current.gradient[i]));
  return restart_step_size(&w, 1.0 / 64);
}

/* Windows grow by half from the first few iterations, and the last ends where
 * the final eighth of warm-up, which tunes only the step, begins. Returns the
 * end of the window that holds `iteration`, and sets its beginning. */
static uint64_t window_around(uint64_t iteration, uint64_t warmup,
                              uint64_t *begin) {
  uint64_t end = warmup - warmup / 8;
  for (;; end = *begin) {
    *begin = end < 8 ? 0 : end < 24 ? end - 4 : end * 2 / 3;
    if (*begin <= iteration)
      return end;
  }
}

static bool adapt(const nuts_model *m, const walker *w, const chain *c) {
  const vector_space *s = &m->density.vectors;
  step_size_tuner *step = &w->progress->step;
  tune_step_size(step, w->progress->notes.accept_stat, m->adapt_delta);
  uint64_t begin;
  const uint64_t end = window_around(c->iteration, c->warmup, &begin);
  const size_t memory = metric_memory(s->dim), seen = c->iteration - begin + 1;
  if (c->iteration < end)
    memcpy(w->pairs + (seen - 1) % memory * 2 * s->n, w->current.u,
           2 * s->n * sizeof(double));
  if (c->iteration + 1 == c->warmup) {
    step->size = exp(step->log_average);
  } else if (c->iteration + 1 == end && seen > 2) {
    metric_learn(&w->dynamics.metric, w->pairs, seen < memory ? seen : memory,
                 w->learning);
    return restart_step_size(w, fmin(exp(step->log_average), 1) / 2);
  }
  return true;
}

static void tally_energy(double *tally, double before, double now) {
  const double gap = now - tally[ENERGY_MEAN];
  if (tally[ENERGY_COUNT]++ > 0)
    tally[ENERGY_JUMPS] += (now - before) * (now - before);
  tally[ENERGY_MEAN] += gap / tally[ENERGY_COUNT];
  tally[ENERGY_SQUARES] += gap * (now - tally[ENERGY_MEAN]);
}

static bool step(const void *model, chain *c) {
  const nuts_model *m = model;
  const walker w = view(m, c);
  /* Under the first, rough metrics, long trajectories teach little more. */
  const size_t early = 5 + (size_t)(c->iteration / 20);
  const bool warming = c->iteration < c->warmup;
  const size_t depth = warming && early < m->most_depth ? early : m->most_depth;
  transition *notes = &w.progress->notes;
  const double energy_before = notes->energy;
  const tree_ending ending = grow_tree(
      &w.dynamics, &w.current, w.progress->step.size, depth, w.tree, notes);
  c->tally[ACCEPTED] += notes->accept_stat;
  c->tally[DIVERGENT] += notes->divergent;
  c->tally[AT_WALL] += ending == HIT_WALL;
  c->tally[AT_MOST_DEPTH] += ending == SATURATED;
  tally_energy(c->tally, energy_before, notes->energy);
  return ending != FAILED && (!warming || adapt(m, &w, c));
}

static void record(const void *model, const chain *c, double *values) {
  const vector_space *s = &((const nuts_model *)model)->density.vectors;
  memcpy(values, c->state, (s->values + 1) * sizeof(double));
  memcpy(values + s->values + 1, c->state + point_size(s), sizeof(transition));
}

const kernel nuts_kernel = {"nuts", prepare, start, step, record};
