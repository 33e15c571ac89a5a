/* A log density as a sampler sees it, whether R or the machine computes it. */
#ifndef ERGODIC_CHAIN_TARGET_H
#define ERGODIC_CHAIN_TARGET_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  /* Read-only, and shared by all chains. */
  const void *data;
  /* Bytes of scratch for each chain, zeroed at first and aligned to 64. A
   * result never depends on what an earlier call left there. */
  size_t work_size;
  /* Sets *value, which is NaN where a matrix was too singular to use, and the
   * gradient unless that is NULL. Returns false where the user's function
   * raises an error at x. */
  bool (*evaluate)(const void *data, void *work, const double *x, double *value,
                   double *gradient);
} target;

#endif
