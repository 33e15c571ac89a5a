#include "models/residuals.h"

#include <math.h>
#include <string.h>

#include "math/linalg.h"

double refine_spread(const incomplete_data *data, const spread_estimate *now,
                     double weight, double *work) {
  const size_t p = data->p;
  double *factor = work, *moments = factor + p * p;
  double *rest = moments + moments_size(p), change = 0;
  memcpy(factor, now->covariance, p * p * sizeof(double));
  if (!cholesky(factor, p) ||
      !impute_moments(data, now->mean, factor, moments, rest, NULL))
    return NAN;
  lower_divide(factor, NULL, p, rest);
  for (size_t j = 0; j < p; j++) {
    const double *column = rest + j * (p + 1);
    const double residual = 1 / dot(column, column, p - j);
    if (residual < 1e-13 * now->covariance[j * (p + 1)])
      return NAN;
    change = fmax(change, fabs(now->residuals[j] / residual - 1));
    now->residuals[j] = residual;
  }
  memcpy(now->mean, moments + MEAN, p * sizeof(double));
  const double *scatter = moments + scatter_at(p);
  for (size_t j = 0; j < p; j++)
    for (size_t i = j; i < p; i++)
      now->covariance[i + j * p] = now->covariance[j + i * p] =
          (scatter[i + j * p] + (i == j ? weight * now->residuals[j] : 0)) /
          moments[COUNT];
  return change;
}
