/* Tuning the scale of a random walk along one axis. */
#ifndef ERGODIC_SAMPLERS_AXIS_H
#define ERGODIC_SAMPLERS_AXIS_H

#include <math.h>

/* The best sd of a one-dimensional walk, in the target's sds, and its rate. */
static const double BEST_SCALE = 2.38, BEST_RATE = 0.44;
/* A change in log density that a tuned chain near the mode hardly sees. */
static const double STEEP = 25;

static inline double acceptance_chance(double log_ratio) {
  return log_ratio >= 0 ? 1 : log_ratio < 0 ? exp(log_ratio) : 0;
}

/* Kesten's rule: a scale changes fast until it starts to turn back and forth.
 * `turns` counts the turns, and its sign is the latest direction. */
static inline void adapt_axis(double *scale, double *turns, double log_ratio) {
  const double surplus = acceptance_chance(log_ratio) - BEST_RATE;
  if (surplus * *turns <= 0)
    *turns = copysign(fabs(*turns) + 1, surplus);
  /* A step that the density feels is nearly long enough, and overshooting may
   * land where rounding has made nonsense of it. */
  const double most = fabs(log_ratio) > 0.05 ? 2 : INFINITY;
  *scale *= fmin(exp(2.5 * surplus / fabs(*turns)), most);
}

#endif
