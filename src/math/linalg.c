#include "math/linalg.h"

#include <math.h>

#include <R_ext/Lapack.h>

/* Up to this order, LAPACK's set-up costs more than the work. */
enum { SMALL_ORDER = 32 };

static bool small_cholesky(double *a, size_t n) {
  for (size_t j = 0; j < n; j++) {
    double *column = a + j * n;
    for (size_t l = 0; l < j; l++) {
      const double *earlier = a + l * n, weight = earlier[j];
      for (size_t i = j; i < n; i++)
        column[i] -= earlier[i] * weight;
    }
    if (!(column[j] > 0 && column[j] < INFINITY))
      return false;
    column[j] = sqrt(column[j]);
    for (size_t i = j + 1; i < n; i++)
      column[i] /= column[j];
  }
  return true;
}

bool cholesky(double *a, size_t n) {
  if (n <= SMALL_ORDER)
    return small_cholesky(a, n);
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

void lower_divide(const double *factor, const double *by, size_t n,
                  double *result) {
  for (size_t j = 0; j < n; j++) {
    double *column = result + j * n;
    for (size_t i = 0; i < n; i++)
      column[i] = i < j ? 0 : by ? by[i + j * n] : i == j;
    for (size_t l = j; l < n; l++) {
      const double *pivot = factor + l * n, solved = column[l] / pivot[l];
      column[l] = solved;
      for (size_t i = l + 1; i < n; i++)
        column[i] -= pivot[i] * solved;
    }
  }
}

void lower_square(const double *factor, size_t n, double *result) {
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j; i < n; i++) {
      double sum = 0;
      for (size_t l = 0; l <= j; l++)
        sum += factor[i + l * n] * factor[j + l * n];
      result[i + j * n] = result[j + i * n] = sum;
    }
  }
}

void lower_transpose_square(const double *factor, size_t n, double *result) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = j; i < n; i++)
      result[i + j * n] = result[j + i * n] =
          dot(factor + i + i * n, factor + i + j * n, n - i);
}

double lower_log_determinant(const double *factor, size_t n) {
  double sum = 0, product = 1;
  for (size_t j = 0; j < n; j++) {
    /* One logarithm serves for as long as the product stays in range. */
    if (product < 1e-100 || product > 1e100) {
      sum += log(product);
      product = 1;
    }
    product *= factor[j * (n + 1)];
  }
  return sum + log(product);
}
