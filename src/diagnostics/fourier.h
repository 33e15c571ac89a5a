#ifndef ERGODIC_DIAGNOSTICS_FOURIER_H
#define ERGODIC_DIAGNOSTICS_FOURIER_H

#include <stddef.h>

#include "math/isa.h"

/* For each lag below `length`, sets work[lag] to the sum of x[i] x[i + lag]
 * over the `count` columns of x, which is even. R's own transform is not
 * thread-safe. */
void lagged_products(const double *x, size_t length, size_t count, isa set,
                     double *work);

/* In doubles. */
size_t lagged_products_work(size_t length);

#endif
