#include "math/linalg.h"

#include <math.h>

#include <R_ext/Lapack.h>

bool cholesky(double *a, size_t n) {
  if (n == 0)
    return true;
  const int order = (int)n;
  int failed = 0;
  F77_CALL(dpotrf)("L", &order, a, &order, &failed FCONE);
  for (size_t i = 0; i < n; i++)
    failed |= !isfinite(a[i * (n + 1)]);
  return !failed;
}

void lower_multiply(const double *factor, size_t n, double *x) {
  for (size_t j = n; j-- > 0;) {
    const double *column = factor + j * n, weight = x[j];
    x[j] = column[j] * weight;
    for (size_t i = j + 1; i < n; i++)
      x[i] += column[i] * weight;
  }
}

void lower_solve(const double *factor, size_t n, double *x) {
  for (size_t j = 0; j < n; j++) {
    const double *column = factor + j * n, solved = x[j] / column[j];
    x[j] = solved;
    for (size_t i = j + 1; i < n; i++)
      x[i] -= column[i] * solved;
  }
}

void lower_transpose_solve(const double *factor, size_t n, double *x) {
  for (size_t j = n; j-- > 0;) {
    const double *column = factor + j * n;
    x[j] = (x[j] - dot(column + j + 1, x + j + 1, n - j - 1)) / column[j];
  }
}
