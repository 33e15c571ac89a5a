/* Small dense linear algebra. Matrices are n by n and column-major, and a
 * factor is lower triangular: nothing above its diagonal is read.
 *
 * Chains run on threads, where R does not promise that its BLAS and LAPACK are
 * safe, so nothing in src/ calls them. */
#ifndef ERGODIC_MATH_LINALG_H
#define ERGODIC_MATH_LINALG_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces the lower triangle of a by L, where a = L L'. False unless a is
 * finite and positive definite. */
bool cholesky(double *a, size_t n);

/* The same, but like R's chol() it allows an infinite variance. */
bool unbounded_cholesky(double *a, size_t n);

/* In place: x becomes L x, L^-1 x and L'^-1 x. */
void lower_multiply(const double *factor, size_t n, double *x);
void lower_solve(const double *factor, size_t n, double *x);
void lower_transpose_solve(const double *factor, size_t n, double *x);

/* L^-1 B for a lower triangular B, or L^-1 where `by` is NULL. The result has
 * zeros above its diagonal. */
void lower_divide(const double *factor, const double *by, size_t n,
                  double *result);

/* L L' and L' L, with both triangles. */
void lower_square(const double *factor, size_t n, double *result);
void lower_transpose_square(const double *factor, size_t n, double *result);

/* log |L|, which is half of log |L L'|. */
double lower_log_determinant(const double *factor, size_t n);

static inline double dot(const double *x, const double *y, size_t n) {
  /* Separate sums let the additions overlap. */
  double sum[4] = {0};
  size_t i = 0;
  for (; i + 4 <= n; i += 4) {
    sum[0] += x[i] * y[i];
    sum[1] += x[i + 1] * y[i + 1];
    sum[2] += x[i + 2] * y[i + 2];
    sum[3] += x[i + 3] * y[i + 3];
  }
  for (; i < n; i++)
    sum[0] += x[i] * y[i];
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* y += weight x, where they do not overlap. Pairs let the compiler use vectors.
 */
static inline void add_multiple(double *restrict y, double weight,
                                const double *restrict x, size_t n) {
  size_t i = 0;
  for (; i + 2 <= n; i += 2) {
    y[i] += weight * x[i];
    y[i + 1] += weight * x[i + 1];
  }
  if (i < n)
    y[i] += weight * x[i];
}

#endif
