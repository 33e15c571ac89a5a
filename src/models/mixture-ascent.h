/* Iterates EM or variational Bayes to a local optimum. Plain steps crawl where
 * components overlap, so it learns the curvature from its last few moves, leaps
 * as a quasi-Newton method would, and keeps a leap only if it gains. */
#ifndef ERGODIC_MODELS_MIXTURE_ASCENT_H
#define ERGODIC_MODELS_MIXTURE_ASCENT_H

#include "models/mixture-update.h"

typedef struct {
  double tolerance; /* the least gain of three moves, for each row */
  size_t most_iterations;
  double rival; /* a climb that is too slow to reach this value gives up */
} ascent_limits;

typedef struct {
  const double *moments;
  double *trace;     /* the objective after each pass over the data */
  size_t iterations; /* 0 if the start describes no mixture */
  bool converged, collapsed[MOST_COMPONENTS];
} ascent;

ascent ascend(const mixture_problem *problem, const double *start,
              const ascent_limits *limits);

#endif
