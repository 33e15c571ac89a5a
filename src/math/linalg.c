#include "math/linalg.h"

#include <math.h>

/* Subtracts from the rows of column j what four earlier columns explain. One
 * pass for all four spares most of the traffic with memory. */
static void subtract_four(double *restrict column,
                          const double *restrict earlier, size_t j, size_t n) {
  const double *a = earlier, *b = a + n, *c = b + n, *d = c + n;
  const double wa = a[j], wb = b[j], wc = c[j], wd = d[j];
  size_t i = j;
  for (; i + 2 <= n; i += 2) {
    column[i] -= wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
    column[i + 1] -=
        wa * a[i + 1] + wb * b[i + 1] + wc * c[i + 1] + wd * d[i + 1];
  }
  if (i < n)
    column[i] -= wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
}

bool unbounded_cholesky(double *a, size_t n) {
  for (size_t j = 0; j < n; j++) {
    double *column = a + j * n;
    size_t l = 0;
    for (; l + 4 <= j; l += 4)
      subtract_four(column, a + l * n, j, n);
    for (; l < j; l++) {
      const double *earlier = a + l * n, weight = earlier[j];
      for (size_t i = j; i < n; i++)
        column[i] -= earlier[i] * weight;
    }
    if (!(column[j] > 0))
      return false;
    column[j] = sqrt(column[j]);
    for (size_t i = j + 1; i < n; i++)
      column[i] /= column[j];
  }
  return true;
}

bool cholesky(double *a, size_t n) {
  bool sound = unbounded_cholesky(a, n);
  for (size_t j = 0; j < n; j++)
    sound = sound && a[j * (n + 1)] < INFINITY;
  return sound;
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
