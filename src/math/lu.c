#include "math/lu.h"

#include <float.h>
#include <math.h>

#include "math/linalg.h"

static void swap(double *x, size_t i, size_t j) {
  const double held = x[i];
  x[i] = x[j];
  x[j] = held;
}

static size_t largest_at(const double *x, size_t n) {
  size_t at = 0;
  for (size_t i = 1; i < n; i++)
    if (fabs(x[i]) > fabs(x[at]))
      at = i;
  return at;
}

/* The arithmetic is in the order of R's own, so that a matrix is exactly
 * singular for both or for neither. */
bool lu_factor(const lu_matrix *a) {
  const size_t n = a->n;
  for (size_t j = 0; j < n; j++) {
    double *column = a->factors + j * n;
    const size_t row = j + largest_at(column + j, n - j);
    const double pivot = column[row], reciprocal = 1 / pivot;
    a->pivots[j] = (uint32_t)row;
    if (pivot == 0)
      return false;
    for (size_t k = 0; row != j && k < n; k++)
      swap(a->factors + k * n, j, row);
    for (size_t i = j + 1; i < n; i++)
      column[i] =
          fabs(pivot) < DBL_MIN ? column[i] / pivot : column[i] * reciprocal;
    for (size_t k = j + 1; k < n; k++) {
      double *later = a->factors + k * n;
      if (later[j] != 0)
        add_multiple(later + j + 1, -later[j], column + j + 1, n - j - 1);
    }
  }
  return true;
}

void upper_solve(const double *factor, size_t n, double *x) {
  for (size_t j = n; j-- > 0;) {
    if (x[j] != 0) {
      x[j] /= factor[j * (n + 1)];
      add_multiple(x, -x[j], factor + j * n, j);
    }
  }
}

void upper_transpose_solve(const double *factor, size_t n, double *x) {
  for (size_t j = 0; j < n; j++)
    x[j] = (x[j] - dot(factor + j * n, x, j)) / factor[j * (n + 1)];
}

void lu_solve(const lu_matrix *a, double *x) {
  const size_t n = a->n;
  for (size_t j = 0; j < n; j++)
    swap(x, j, a->pivots[j]);
  for (size_t j = 0; j < n; j++)
    if (x[j] != 0)
      add_multiple(x + j + 1, -x[j], a->factors + j * (n + 1) + 1, n - j - 1);
  upper_solve(a->factors, n, x);
}

void lu_transpose_solve(const lu_matrix *a, double *x) {
  const size_t n = a->n;
  upper_transpose_solve(a->factors, n, x);
  for (size_t j = n; j-- > 0;)
    x[j] -= dot(a->factors + j * (n + 1) + 1, x + j + 1, n - j - 1);
  for (size_t j = n; j-- > 0;)
    swap(x, j, a->pivots[j]);
}

double one_norm(const double *x, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += fabs(x[i]);
  return sum;
}

/* Hager's (1984) climb to the longest column of A^-1, and Higham's (1988) last
 * try at a vector of alternating signs. Overflow gives Inf. */
double lu_inverse_norm(const lu_matrix *a, double *work) {
  const size_t n = a->n;
  double *x = work, best = 0;
  for (size_t i = 0; i < n; i++)
    x[i] = 1 / (double)n;
  for (size_t tries = 0; tries < 5; tries++) {
    lu_solve(a, x);
    const double norm = one_norm(x, n);
    if (!isfinite(norm))
      return INFINITY;
    if (norm <= best)
      break;
    best = norm;
    for (size_t i = 0; i < n; i++)
      x[i] = x[i] < 0 ? -1 : 1;
    lu_transpose_solve(a, x);
    const size_t steepest = largest_at(x, n);
    if (tries > 0 && fabs(x[steepest]) <= best)
      break;
    for (size_t i = 0; i < n; i++)
      x[i] = i == steepest;
  }
  for (size_t i = 0; i < n; i++)
    x[i] = (i % 2 ? -1 : 1) * (1 + (double)i / (double)n);
  const double length = one_norm(x, n);
  lu_solve(a, x);
  return fmax(best, one_norm(x, n) / length);
}
