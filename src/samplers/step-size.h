/* Dual averaging of the step size, with Hoffman and Gelman's constants. */
#ifndef ERGODIC_SAMPLERS_STEP_SIZE_H
#define ERGODIC_SAMPLERS_STEP_SIZE_H

#include <math.h>

typedef struct {
  double size;
  double count, anchor, shortfall, log_average;
} step_size_tuner;

static inline step_size_tuner step_size_from(double size) {
  return (step_size_tuner){size, 0, log(2 * size), 0, log(size)};
}

static inline void tune_step_size(step_size_tuner *t, double accept_stat,
                                  double goal) {
  const double n = ++t->count;
  t->shortfall += (goal - accept_stat - t->shortfall) / (n + 10);
  const double log_size = t->anchor - t->shortfall * sqrt(n) / 0.05;
  t->log_average += (log_size - t->log_average) * pow(n, -0.75);
  t->size = exp(log_size);
}

#endif
