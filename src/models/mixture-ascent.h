/* Iterates EM or variational Bayes to a local optimum. After every two plain
 * iterations it tries a leap along their path, and keeps it only if it gains
 * (SQUAREM: Varadhan and Roland, 2008). */
#ifndef ERGODIC_MODELS_MIXTURE_ASCENT_H
#define ERGODIC_MODELS_MIXTURE_ASCENT_H

#include "models/mixture-update.h"

typedef struct {
  const double *moments;
  const double *trace; /* the objective after each pass over the data */
  size_t iterations;   /* 0 if the start describes no mixture */
  bool converged, collapsed[MOST_COMPONENTS];
} ascent;

/* Stops when three iterations gain less than `tolerance` for each row. */
ascent ascend(const mixture_problem *problem, const double *start,
              double tolerance, size_t most_iterations);

#endif
