#include "models/mixture-ascent.h"

#include <math.h>
#include <string.h>

#include "math/linalg.h"

/* The first moves say little of the curvature near the optimum. */
enum { MEMORY = 10, UNTAUGHT_MOVES = 3 };

/* Once leaps are cut below this share, the curvature is learnt afresh. */
static const double LEAST_REACH = 0.5;

/* Moments, their plain step, and the objective's gradient there. */
typedef struct {
  double *at, *step, *slope;
} point;

typedef struct {
  const mixture_problem *problem;
  size_t size;
  /* `value` is the objective at `now`, whose plain successor is `next`. */
  point now, tried;
  double *next, *tried_next;
  double value, reach;
  /* The differences that the latest moves made, the oldest first. */
  point past[MEMORY];
  size_t remembered;
  ascent result;
} climber;

static point new_point(size_t size) {
  double *all = run_alloc(3 * size, sizeof(double));
  return (point){all, all + size, all + 2 * size};
}

static double curvature(const climber *c, const point *move) {
  return dot(move->at, move->slope, c->size);
}

/* A slope that steepens, as it does past a saddle, calls for longer leaps. */
static void remember(climber *c) {
  if (c->remembered == MEMORY) {
    const point oldest = c->past[0];
    memmove(c->past, c->past + 1, (MEMORY - 1) * sizeof *c->past);
    c->past[--c->remembered] = oldest;
  }
  const point *move = c->past + c->remembered;
  for (size_t i = 0; i < c->size; i++) {
    move->at[i] = c->tried.at[i] - c->now.at[i];
    move->step[i] = c->now.step[i] - c->tried.step[i];
    move->slope[i] = c->now.slope[i] - c->tried.slope[i];
  }
  const bool concave = curvature(c, move) > 0;
  c->remembered += concave;
  c->reach = concave ? fmin(2 * c->reach, 1) : 2 * c->reach;
}

static void move_to_tried(climber *c, double value) {
  for (size_t i = 0; i < c->size; i++)
    c->tried.step[i] = c->tried_next[i] - c->tried.at[i];
  objective_slope(c->problem, c->tried.at, c->tried.step, c->tried.slope);
  if (c->result.iterations >= UNTAUGHT_MOVES)
    remember(c);
  const point left = c->now;
  c->now = c->tried;
  c->tried = left;
  memcpy(c->next, c->tried_next, c->size * sizeof(double));
  c->result.trace[c->result.iterations++] = c->value = value;
}

static void plain_move(climber *c) {
  if (c->reach < LEAST_REACH) {
    c->remembered = 0;
    c->reach = 1;
  }
  memcpy(c->tried.at, c->next, c->size * sizeof(double));
  const double value =
      update_moments(c->problem, c->next, c->tried_next, c->result.collapsed);
  /* A collapsed component is so near to singular that any fall is rounding. */
  const mixture_data *data = &c->problem->pass.data;
  const double rounding = memchr(c->result.collapsed, true, data->k)
                              ? INFINITY
                              : 1e-10 * (fabs(value) + (double)data->n);
  if (!isfinite(value) || (value < c->value && value > c->value - rounding))
    c->result.converged = true;
  else
    move_to_tried(c, value);
}

/* Leaves the quasi-Newton step in `tried`. These are the two loops of L-BFGS,
 * with the plain step for the gradient over the first guess at the curvature.
 */
static void aim(const climber *c) {
  const size_t size = c->size;
  double *step = memcpy(c->tried.step, c->now.step, size * sizeof(double));
  double *slope = memcpy(c->tried.slope, c->now.slope, size * sizeof(double));
  double shares[MEMORY];
  for (size_t m = c->remembered; m-- > 0;) {
    const point *move = c->past + m;
    shares[m] = dot(move->at, slope, size) / curvature(c, move);
    add_multiple(slope, -shares[m], move->slope, size);
    add_multiple(step, -shares[m], move->step, size);
  }
  for (size_t m = 0; m < c->remembered; m++) {
    const point *move = c->past + m;
    const double taken = dot(move->slope, step, size) / curvature(c, move);
    add_multiple(step, shares[m] - taken, move->at, size);
  }
}

/* A short reach falls back towards the plain step. So does a component that has
 * collapsed, or that either step would empty. */
static void extrapolate(const climber *c) {
  const size_t size = moments_size(c->problem->pass.data.p);
  double *leap = memcpy(c->tried.at, c->next, c->size * sizeof(double));
  add_multiple(leap, c->reach, c->tried.step, c->size);
  add_multiple(leap, -fmin(c->reach, 1), c->now.step, c->size);
  for (size_t j = 0; j < c->problem->pass.data.k; j++) {
    const double *plain = c->next + j * size;
    if (c->result.collapsed[j] ||
        !(leap[j * size + COUNT] > 1 && plain[COUNT] > 1))
      memcpy(leap + j * size, plain, size * sizeof(double));
  }
}

/* A leap to moments that describe no mixture costs no pass, so a shorter one
 * follows at once. */
static bool leap(climber *c) {
  aim(c);
  double value = NAN;
  for (int i = 0; i < 4 && isnan(value); i++) {
    extrapolate(c);
    bool collapsed[MOST_COMPONENTS] = {false};
    value = update_moments(c->problem, c->tried.at, c->tried_next, collapsed);
    if (value >= c->value) {
      memcpy(c->result.collapsed, collapsed, sizeof collapsed);
      move_to_tried(c, value);
      return true;
    }
    c->reach /= 4;
  }
  if (!isnan(value))
    c->result.trace[c->result.iterations++] = c->value;
  return false;
}

ascent ascend(const mixture_problem *problem, const double *start,
              const ascent_limits *limits) {
  const mixture_data *data = &problem->pass.data;
  const size_t size = data->k * moments_size(data->p);
  const size_t most = limits->most_iterations;
  climber c = {.problem = problem,
               .size = size,
               .now = new_point(size),
               .tried = new_point(size),
               .next = run_alloc(size, sizeof(double)),
               .tried_next = run_alloc(size, sizeof(double)),
               .value = -INFINITY,
               .reach = 1,
               .result.trace = run_alloc(most, sizeof(double))};
  for (size_t m = 0; m < MEMORY; m++)
    c.past[m] = new_point(size);
  memcpy(c.next, start, size * sizeof(double));
  double recent[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (size_t i = 0; c.result.iterations < most && !c.result.converged; i++) {
    /* A plain move damps what a leap stirs up. Without it, rounding errors can
     * grow until they decide which optimum is reached. */
    const bool due = i % 2 == 0 && (c.remembered > 0 || c.reach > 1);
    if (!(due && leap(&c))) {
      if (c.result.iterations == most)
        break;
      plain_move(&c);
    }
    const double gain = c.value - recent[i % 3];
    recent[i % 3] = c.value;
    c.result.converged |= gain <= limits->tolerance * (double)data->n;
    if (c.value + gain * (double)most < limits->rival)
      break;
  }
  c.result.moments = c.now.at;
  return c.result;
}
