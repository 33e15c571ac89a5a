/* The warm-up of adaptive Metropolis. Its first part searches, in cycles:
 *
 *   1. Moves along one axis at a time find each axis's scale, however odd.
 *   2. Differences of the log density about the centre give its curvature. That
 *      is the covariance of a near-normal target, for far fewer evaluations
 *      than draws would need. Where it is not concave, the draws' own stands.
 *
 * The second part makes the sampler's real moves, and refits the frame to their
 * draws in windows that double. */
#include <string.h>

#include "math/linalg.h"
#include "samplers/adaptive.h"
#include "samplers/axis.h"

static const double SEARCH_SHARE = 0.4;
enum { LEAST_SWEEPS = 30, MOST_CYCLES = 10, NEWTON_TRIES = 6 };

static const double PROBE_STEP = 0.05;

static void reset_scales(const walker *w) {
  for (size_t i = 0; i < w->dim; i++) {
    w->axis_scale[i] = 1;
    w->axis_turns[i] = 0;
  }
  tuning *t = w->tuning;
  for (size_t kind = 0; kind < MEASURED_KINDS; kind++)
    t->tried[kind] = t->accepted[kind] = t->travelled[kind] = 0;
  t->far_out = 0;
}

/* Proposals must match a heavy tail, which shows in the share of draws that lie
 * `far_out`. */
static double leap_df(size_t dim, double far_out) {
  const double heaviness = far_out / 0.008;
  return fmax(light_df(dim) / (1 + heaviness * heaviness), 1);
}

void start_tuning(const walker *w) {
  for (size_t i = 0; i < w->dim; i++) {
    const double size = fabs(w->frame.centre[i]);
    const double value = w->x[value_position(&w->model->space, i)];
    const bool informative = size > 1e-10 && w->frame.centre[i] == value;
    w->frame.factor[i * (w->dim + 1)] = 0.1 * (informative ? size : 1);
  }
  w->tuning->walk_scale = BEST_SCALE / sqrt((double)w->dim);
  w->tuning->leap_share = 0.25;
  w->tuning->leap_df = leap_df(w->dim, 0);
  reset_scales(w);
}

/* Accepts or rejects the candidate, and sets the log of its ratio. */
static bool judge(const walker *w, double log_correction, double *log_ratio) {
  double log_target;
  if (!try_candidate(w, &log_target))
    return false;
  *log_ratio = log_target - w->tuning->log_target + log_correction;
  if (accepts(*log_ratio, w->model->barker, &w->chain->rng))
    move_to_candidate(w, log_target);
  return true;
}

/* Neighbouring draws differ little in many dimensions, so few are observed. */
static void observe(const walker *w, uint64_t step, double radius) {
  if (step % (1 + w->dim / 8) == 0 || *w->frame.count == 0)
    frame_observe(&w->frame, radius, w->spare);
}

static void refit(const walker *w) {
  frame_refit(&w->frame, w->axis_scale);
  reset_scales(w);
}

static bool move_along(const walker *w, size_t axis, double distance,
                       double *log_ratio) {
  memcpy(w->new_z, w->frame.z, w->dim * sizeof(double));
  w->new_z[axis] += distance;
  return judge(w, 0, log_ratio);
}

static bool axis_step(const walker *w, uint64_t step, uint64_t length) {
  const size_t axis = step % w->dim;
  double *scale = w->axis_scale + axis, log_ratio;
  const double distance = BEST_SCALE * *scale * random_normal(&w->chain->rng);
  if (!move_along(w, axis, distance, &log_ratio))
    return false;
  /* A steep fall is a slope if the other way climbs, and else a step too long.
   */
  if (isfinite(log_ratio) && log_ratio < -STEEP &&
      !move_along(w, axis, -distance, &log_ratio))
    return false;
  if (isfinite(log_ratio) && fabs(log_ratio) > STEEP)
    *scale *= log_ratio > 0 ? 3 : 0.3;
  else
    adapt_axis(scale, w->axis_turns + axis, log_ratio);
  /* The path of a chain that is still travelling says nothing of the shape. */
  if (step == length / 3 || log_ratio > STEEP)
    frame_forget(&w->frame);
  observe(w, step, INFINITY);
  if (step + 1 == length)
    refit(w);
  return true;
}

/* Tries a multiple of `direction` from the centre. */
static bool try_along(const walker *w, const double *direction, double multiple,
                      double *log_target) {
  for (size_t i = 0; i < w->dim; i++)
    w->new_z[i] = multiple * direction[i];
  return try_candidate(w, log_target);
}

/* Takes the chain and the centre along Newton's step, as far as that climbs. */
static bool climb(const walker *w) {
  for (int halvings = 0; halvings < NEWTON_TRIES; halvings++) {
    double log_target;
    if (!try_along(w, w->frame.mean, ldexp(1, -halvings), &log_target))
      return false;
    if (log_target > w->tuning->log_target_at_centre) {
      if (log_target > w->tuning->log_target)
        move_to_candidate(w, log_target);
      frame_recentre(&w->frame, w->new_z, w->spare);
      break;
    }
  }
  return true;
}

static bool use_curvature(const walker *w) {
  const size_t dim = w->dim;
  double *bend = w->frame.scatter;
  for (size_t j = 0; j < dim; j++) {
    for (size_t i = j + 1; i < dim; i++)
      bend[i + j * dim] =
          (bend[i + j * dim] - bend[i * (dim + 1)] - bend[j * (dim + 1)]) / 2;
  }
  /* Early on, even a saddle shows the way. */
  const bool late = (double)w->chain->iteration >
                    0.6 * SEARCH_SHARE * (double)w->chain->warmup;
  const bool fine =
      !frame_refit_curvature(&w->frame, late, w->spare) || climb(w);
  frame_forget(&w->frame);
  return fine;
}

static uint64_t probe_count(size_t dim) { return dim * (dim + 1) / 2; }

/* Measures the bend along one axis, or along the sum of two. The chain rests.
 */
static bool probe_step(const walker *w, uint64_t step) {
  const size_t dim = w->dim;
  const size_t i = (size_t)((sqrt(8 * (double)step + 1) - 1) / 2);
  const size_t j = step - probe_count(i);
  double *direction = w->spare, *middle = &w->tuning->log_target_at_centre;
  memset(direction, 0, dim * sizeof(double));
  direction[i] = direction[j] = 1;
  double ahead, behind;
  if ((step == 0 && !try_along(w, direction, 0, middle)) ||
      !try_along(w, direction, PROBE_STEP, &ahead) ||
      !try_along(w, direction, -PROBE_STEP, &behind))
    return false;
  w->frame.scatter[i + j * dim] =
      (2 * *middle - ahead - behind) / (PROBE_STEP * PROBE_STEP);
  if (i == j)
    w->frame.mean[i] = (ahead - behind) / (2 * PROBE_STEP);
  return step + 1 < probe_count(dim) || use_curvature(w);
}

/* Ends on axis moves, which correct a curvature that misled. */
static bool search_step(const walker *w, uint64_t step, uint64_t length) {
  const uint64_t probes = probe_count(w->dim), least = LEAST_SWEEPS * w->dim;
  uint64_t cycles = length > least ? (length - least) / (least + probes) : 0;
  cycles = cycles > MOST_CYCLES ? MOST_CYCLES : cycles;
  const uint64_t moves = (length - cycles * probes) / (cycles + 1);
  const uint64_t in_cycles = cycles * (moves + probes);
  if (step >= in_cycles)
    return axis_step(w, step - in_cycles, length - in_cycles);
  step %= moves + probes;
  return step < moves ? axis_step(w, step, moves) : probe_step(w, step - moves);
}

/* Favours the kind of move that travels further, and keeps some of each: the
 * walk frees a chain from a tail that the independent proposal misses. */
static void share_moves(tuning *t) {
  const double walk = t->travelled[WALK] / t->tried[WALK];
  const double leap = t->travelled[LEAP] / t->tried[LEAP];
  const double most =
      fmin(0.3 + 0.8 * t->accepted[LEAP] / t->tried[LEAP], 0.85);
  if (walk + leap > 0)
    t->leap_share = fmin(fmax(leap / (leap + 1.5 * walk), 0.1), most);
}

/* A parameter that the others don't explain travels as far alone as in the
 * walk, so it takes over most of its part of the walk's share. */
static void share_solos(const walker *w) {
  const double most = 0.7 * (1 - w->tuning->leap_share) / (double)w->dim;
  for (size_t i = 0; i < w->dim; i++)
    w->solo_share[i] = most * pow(frame_axis(&w->frame, i, w->spare), 2);
}

static bool mixture_step(const walker *w, uint64_t step, uint64_t length) {
  tuning *t = w->tuning;
  double log_correction, log_ratio, distance = 0;
  if (step == 0)
    share_solos(w);
  const move_kind kind = propose_move(w, &log_correction);
  for (size_t i = 0; i < w->dim; i++)
    distance += (w->new_z[i] - w->frame.z[i]) * (w->new_z[i] - w->frame.z[i]);
  if (!judge(w, log_correction, &log_ratio))
    return false;
  const double chance = acceptance_chance(log_ratio);
  if (kind < MEASURED_KINDS) {
    t->tried[kind]++;
    t->accepted[kind] += chance;
    t->travelled[kind] += chance * distance;
  }
  if (kind == WALK) {
    const double best_rate = 0.234 + (BEST_RATE - 0.234) / (double)w->dim;
    t->walk_scale *= exp((chance - best_rate) / sqrt(t->tried[WALK] + 10));
  }
  /* One excursion into a heavy tail must not set the scale. */
  const double radius = 3 + 1.5 * sqrt((double)w->dim);
  observe(w, step, radius);
  t->far_out += dot(w->frame.z, w->frame.z, w->dim) > radius * radius;

  /* Windows of 1, 2, 4 and 8 sixteenths. The last one tunes only the moves. */
  const uint64_t unit = length / 16;
  for (uint64_t parts = 1; parts <= 8; parts *= 2) {
    if (step + 1 == (2 * parts - 1) * unit) {
      share_moves(t);
      if (parts == 8)
        t->leap_df = leap_df(w->dim, t->far_out / (double)(parts * unit));
      refit(w);
      share_solos(w);
    }
  }
  if (step + 1 == length) {
    share_moves(t);
    share_solos(w);
  }
  return true;
}

bool tuning_step(const walker *w) {
  const uint64_t step = w->chain->iteration, warmup = w->chain->warmup;
  const uint64_t search = (uint64_t)(SEARCH_SHARE * (double)warmup);
  return step < search ? search_step(w, step, search)
                       : mixture_step(w, step - search, warmup - search);
}
