/* R-hat and effective sample size of chains that are already split, as defined
 * by Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). */
#ifndef ERGODIC_DIAGNOSTICS_MIXING_H
#define ERGODIC_DIAGNOSTICS_MIXING_H

#include <stddef.h>

#include "math/isa.h"

typedef struct {
  double *x; /* length by count, and count is even */
  size_t length, count;
  double within, between; /* mean of the variances; variance of the means */
  isa set;
} split_chains;

/* Sets the two variances, and centres each chain on its own mean. */
void centre_chains(split_chains *chains);

/* These take centred chains, and give NaN if those are constant or too short.
 */
double potential_scale_reduction(const split_chains *chains);
double effective_size(const split_chains *chains, double *work);

/* In doubles. */
size_t effective_size_work(size_t length);

#endif
