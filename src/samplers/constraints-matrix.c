/* Correlation and covariance matrices. A correlation matrix is L L', and each
 * row of L has unit length: its elements are partial correlations, tanh(u),
 * times the length that is left (Lewandowski, Kurowicka and Joe, 2009). Those u
 * lie row by row. A covariance matrix has the logs of its sds before them. */
#include <math.h>

#include "math/linalg.h"
#include "samplers/constraints.h"

/* Below this, a diagonal of L is lost in the rounding of L L'. */
static const double least_diagonal = 1e-7;

static size_t row_start(size_t i) { return i * (i - 1) / 2; }

static bool is_symmetric(const block *b, const double *x) {
  const size_t n = b->order;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) {
      const double scale = sqrt(x[i * (n + 1)]) * sqrt(x[j * (n + 1)]);
      if (!(fabs(x[i + j * n] - x[j + i * n]) <= ROUNDING_ALLOWED * scale))
        return false;
    }
  }
  return true;
}

static bool is_unit_symmetric(const block *b, const double *x) {
  for (size_t i = 0; i < b->order; i++) {
    if (!(fabs(x[i * (b->order + 1)] - 1) <= ROUNDING_ALLOWED))
      return false;
  }
  return is_symmetric(b, x);
}

/* Takes the correlations of any positive definite x. */
static void unconstrain_correlation(const block *b, const double *x,
                                    double *u) {
  const size_t n = b->order;
  for (size_t j = 0; j + 1 < n; j++) {
    const double *pivot = u + row_start(j);
    const double diagonal = sqrt(1 - dot(pivot, pivot, j));
    for (size_t i = j + 1; i < n; i++) {
      double *row = u + row_start(i);
      const double scale = sqrt(x[i * (n + 1)]) * sqrt(x[j * (n + 1)]);
      row[j] = (x[i + j * n] / scale - dot(row, pivot, j)) / diagonal;
    }
  }
  for (size_t i = 1; i < n; i++) {
    double *row = u + row_start(i);
    for (size_t j = i; j-- > 0;)
      row[j] = atanh(row[j] / sqrt(1 - dot(row, row, j)));
  }
}

/* Writes L' into the upper triangle of `to`. Returns the log Jacobian. */
static double write_factor(size_t n, const double *u, double *to) {
  double log_jacobian = 0;
  for (size_t i = 0; i < n; i++) {
    double left = 1;
    for (size_t j = 0; j < i; j++, u++) {
      const double kept = 1 / cosh(*u);
      to[j + i * n] = left * tanh(*u);
      left *= kept;
      log_jacobian += (double)(n - j) * log(kept);
    }
    to[i * (n + 1)] = left;
    if (!(left > least_diagonal))
      return -INFINITY;
  }
  return log_jacobian;
}

static double constrain_correlation(const block *b, const double *u,
                                    double *x) {
  const size_t n = b->order;
  const double log_jacobian = write_factor(n, u, x);
  /* Later rows need the columns of L' before theirs, so they come first. */
  for (size_t i = n; i-- > 0;) {
    for (size_t j = 0; j < i; j++)
      x[i + j * n] = dot(x + i * n, x + j * n, j + 1);
    for (size_t j = 0; j < i; j++)
      x[j + i * n] = x[i + j * n];
    x[i * (n + 1)] = 1;
  }
  return log_jacobian;
}

/* The slope by each correlation goes below the diagonal of `by_x`, which leaves
 * the rest of it for L'. */
static void correlation_gradient(const block *b, const double *u,
                                 const double *x, double *by_x, double *by_u) {
  const size_t n = b->order;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++)
      by_x[i + j * n] = (by_x[i + j * n] + by_x[j + i * n]) *
                        sqrt(x[i * (n + 1)]) * sqrt(x[j * (n + 1)]);
  }
  write_factor(n, u, by_x);
  for (size_t i = 1; i < n; i++) {
    double squares = 0, later = 0;
    for (size_t k = i + 1; k-- > 0;) {
      double by_factor = 0;
      for (size_t j = k; j < i; j++)
        by_factor += by_x[i + j * n] * by_x[k + j * n];
      for (size_t j = i + 1; j < n; j++)
        by_factor += by_x[j + i * n] * by_x[k + j * n];
      const double element = by_x[k + i * n], after = squares;
      squares += element * element;
      if (k < i)
        by_u[row_start(i) + k] =
            (by_factor * after - element * (later + (double)(n - k))) /
            sqrt(squares);
      later += by_factor * element;
    }
  }
}

const constraint correlation_values = {
    is_unit_symmetric, unconstrain_correlation, constrain_correlation,
    correlation_gradient};

static void unconstrain_covariance(const block *b, const double *x, double *u) {
  for (size_t i = 0; i < b->order; i++)
    u[i] = log(x[i * (b->order + 1)]) / 2;
  unconstrain_correlation(b, x, u + b->order);
}

static double constrain_covariance(const block *b, const double *u, double *x) {
  const size_t n = b->order;
  double log_jacobian = constrain_correlation(b, u + n, x);
  for (size_t i = 0; i < n; i++)
    x[i * (n + 1)] = exp(u[i]);
  for (size_t i = n; i-- > 0;) {
    double *sd = x + i * (n + 1);
    for (size_t j = 0; j < i; j++)
      x[j + i * n] = x[i + j * n] *= *sd * x[j * (n + 1)];
    *sd *= *sd;
    log_jacobian += *sd > 0 ? log(2) + (double)(n + 1) * u[i] : -INFINITY;
  }
  return log_jacobian;
}

static void covariance_gradient(const block *b, const double *u,
                                const double *x, double *by_x, double *by_u) {
  const size_t n = b->order;
  for (size_t i = 0; i < n; i++) {
    by_u[i] = (double)(n + 1);
    for (size_t j = 0; j < n; j++)
      by_u[i] += (by_x[i + j * n] + by_x[j + i * n]) * x[j + i * n];
  }
  correlation_gradient(b, u + n, x, by_x, by_u + n);
}

const constraint covariance_values = {is_symmetric, unconstrain_covariance,
                                      constrain_covariance,
                                      covariance_gradient};
