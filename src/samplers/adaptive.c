#include "samplers/adaptive.h"

#include <string.h>

#include "math/linalg.h"

enum { TUNING_SIZE = sizeof(tuning) / sizeof(double) };

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  adaptive_model *m = run_alloc(1, sizeof *m);
  m->space = input_space(in);
  const size_t size = m->space.size, dim = m->space.dim;
  m->f = input_target(in, "target", size, false);
  m->barker = input_count(in, "barker", 1);
  const size_t candidate = 2 * dim + size + 1, memory = dim * (dim + 3);
  *sizes = (kernel_sizes){.state = size + 1 + TUNING_SIZE + 2 * dim +
                                   frame_size(dim),
                          .tallies = DENSITY_TALLIES,
                          .values = size + 1,
                          .memory_at = target_doubles(&m->f) + candidate,
                          .memory = memory,
                          .long_steps = true,
                          .work = work_with(&m->f, candidate + memory)};
  return m;
}

static walker view(const adaptive_model *m, chain *c) {
  const size_t size = m->space.size, dim = m->space.dim;
  double *axes = c->state + size + 1 + TUNING_SIZE;
  double *work = work_after(&m->f, c), *memory = work + 2 * dim + size + 1;
  return (walker){.model = m,
                  .chain = c,
                  .size = size,
                  .dim = dim,
                  .x = c->state,
                  .tuning = (tuning *)(c->state + size + 1),
                  .axis_scale = axes,
                  .solo_share = axes + dim,
                  .frame = frame_at(axes + 2 * dim, dim),
                  .new_z = work,
                  .new_u = work + dim,
                  .new_x = work + 2 * dim,
                  .axis_turns = memory,
                  .spare = memory + dim};
}

bool try_candidate(const walker *w, double *log_target) {
  frame_point(&w->frame, w->new_z, w->new_u);
  *log_target = constrain(&w->model->space, w->new_u, w->new_x);
  if (*log_target == -INFINITY)
    return true;
  double *value = w->new_x + w->size;
  if (!log_density(&w->model->f, w->chain, w->new_x, w->size, value, NULL))
    return false;
  *log_target += *value;
  return true;
}

void move_to_candidate(const walker *w, double log_target) {
  memcpy(w->x, w->new_x, (w->size + 1) * sizeof(double));
  memcpy(w->frame.z, w->new_z, w->dim * sizeof(double));
  w->tuning->log_target = log_target;
  w->chain->tally[ACCEPTED]++;
}

/* Steps lengthen with the distance from the centre, so that a chain crosses a
 * heavy tail in few of them. */
static double propose_walk(const walker *w) {
  const size_t dim = w->dim;
  const double *z = w->frame.z, core = 2 * (double)dim + 2;
  const double here = core + dot(z, z, dim);
  const double scale =
      w->tuning->walk_scale * sqrt(here / (core + (double)dim));
  double squares = 0;
  for (size_t i = 0; i < dim; i++) {
    const double step = random_normal(&w->chain->rng);
    w->new_z[i] = z[i] + scale * step;
    squares += step * step;
  }
  const double ratio = here / (core + dot(w->new_z, w->new_z, dim));
  return ((double)dim * log(ratio) + squares * (1 - ratio)) / 2;
}

/* What turns standard normals into a t. */
static double random_radius(stream *rng, double df) {
  const gamma_shape half_df = gamma_prepare(df / 2);
  return sqrt(df / 2 / random_gamma(rng, &half_df));
}

static double propose_leap(const walker *w) {
  stream *rng = &w->chain->rng;
  const size_t dim = w->dim;
  const double *z = w->frame.z, df = w->tuning->leap_df;
  const double radius = random_radius(rng, df);
  for (size_t i = 0; i < dim; i++)
    w->new_z[i] = radius * random_normal(rng);
  return (df + (double)dim) / 2 *
         log((df + dot(w->new_z, w->new_z, dim)) / (df + dot(z, z, dim)));
}

/* Draws one parameter from a t about its conditional mean in the frame. Where
 * each has a tail or a wall of its own, most joint moves fail on one. */
static double propose_solo(const walker *w, size_t parameter) {
  stream *rng = &w->chain->rng;
  const size_t dim = w->dim;
  const double *z = w->frame.z;
  const double df = fmax(w->tuning->leap_df * light_df(1) / light_df(dim), 1);
  double *axis = w->new_z;
  frame_axis(&w->frame, parameter, axis);
  const double radius = random_radius(rng, df);
  const double from = dot(axis, z, dim), to = radius * random_normal(rng);
  for (size_t i = 0; i < dim; i++)
    w->new_z[i] = z[i] + (to - from) * axis[i];
  return (df + 1) / 2 * log((df + to * to) / (df + from * from));
}

move_kind propose_move(const walker *w, double *log_correction) {
  double lot = random_uniform(&w->chain->rng) - w->tuning->leap_share;
  if (lot < 0) {
    *log_correction = propose_leap(w);
    return LEAP;
  }
  for (size_t i = 0; i < w->dim; i++) {
    lot -= w->solo_share[i];
    if (lot < 0) {
      *log_correction = propose_solo(w, i);
      return SOLO;
    }
  }
  *log_correction = propose_walk(w);
  return WALK;
}

static bool start(const void *model, chain *c) {
  const adaptive_model *m = model;
  const walker w = view(m, c);
  unconstrain(&m->space, w.x, w.frame.centre);
  start_tuning(&w);
  if (!log_density(&m->f, c, w.x, w.size, w.x + w.size, NULL))
    return false;
  w.tuning->log_target =
      w.x[w.size] + constrain(&m->space, w.frame.centre, w.new_x);
  return true;
}

static bool step(const void *model, chain *c) {
  const walker w = view(model, c);
  if (c->iteration < c->warmup)
    return tuning_step(&w);
  double log_correction, log_target;
  propose_move(&w, &log_correction);
  if (!try_candidate(&w, &log_target))
    return false;
  if (accepts(log_target - w.tuning->log_target + log_correction,
              w.model->barker, &c->rng))
    move_to_candidate(&w, log_target);
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  const adaptive_model *m = model;
  memcpy(values, c->state, (m->space.size + 1) * sizeof(double));
}

const kernel adaptive_kernel = {"adaptive", prepare, start, step, record};
