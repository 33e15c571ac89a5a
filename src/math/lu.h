/* Square systems by Gaussian elimination. Matrices are n by n and column-major.
 */
#ifndef ERGODIC_MATH_LU_H
#define ERGODIC_MATH_LU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* P A = L U. L has a unit diagonal, and shares `factors` with U. Step j swapped
 * rows j and pivots[j]. */
typedef struct {
  size_t n;
  double *factors;
  uint32_t *pivots;
} lu_matrix;

/* Factors the matrix that `factors` holds. False where a pivot is zero. */
bool lu_factor(const lu_matrix *a);

/* In place: x becomes A^-1 x, or A'^-1 x. */
void lu_solve(const lu_matrix *a, double *x);
void lu_transpose_solve(const lu_matrix *a, double *x);

/* An estimate from below of the 1-norm of A^-1. `work` holds n doubles. */
double lu_inverse_norm(const lu_matrix *a, double *work);

/* In place: x becomes U^-1 x, or U'^-1 x, for the upper triangle U. */
void upper_solve(const double *factor, size_t n, double *x);
void upper_transpose_solve(const double *factor, size_t n, double *x);

/* The sum of the absolute values. */
double one_norm(const double *x, size_t n);

#endif
