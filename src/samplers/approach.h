#ifndef ERGODIC_SAMPLERS_APPROACH_H
#define ERGODIC_SAMPLERS_APPROACH_H

#include "samplers/hamiltonian.h"

/* Moves a start that is hopelessly far below the mode up towards it, and leaves
 * any other as it is. From there, rounding in the energy would shrink NUTS's
 * step to nothing. `work` holds three points. */
bool approach_mode(const dynamics *d, const point *start, double *work);

#endif
