#ifndef ERGODIC_MATH_EIGEN_H
#define ERGODIC_MATH_EIGEN_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces the symmetric n by n matrix whose lower triangle is in `a` by its
 * eigenvectors, in columns, for `values` in rising order. `work` holds 2 n
 * doubles. False if the matrix is not finite. */
bool symmetric_eigen(double *a, size_t n, double *values, double *work);

#endif
