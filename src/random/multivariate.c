#include "random/multivariate.h"

static double gamma_variate(stream *rng, double shape) {
  const gamma_shape prepared = gamma_prepare(shape);
  return random_gamma(rng, &prepared);
}

double random_chi(stream *rng, double nu) {
  return sqrt(2 * gamma_variate(rng, nu / 2));
}

/* Bartlett's lower triangular T makes T' T a standard Wishart variate, so the
 * factor is L T^-1. Each column of T is used as it is drawn, from the last. */
bool random_inverse_wishart(stream *rng, double nu, size_t p, double *factor) {
  bool finite = true;
  for (size_t j = p; j-- > 0;) {
    double *column = factor + j * p;
    for (size_t l = j + 1; l < p; l++) {
      const double z = random_normal(rng);
      for (size_t i = l; i < p; i++)
        column[i] -= z * factor[i + l * p];
    }
    const double shrink = 1 / random_chi(rng, nu - (double)(p - 1 - j));
    for (size_t i = j; i < p; i++) {
      column[i] *= shrink;
      finite &= fabs(column[i]) < 1e150;
    }
  }
  return finite;
}

/* A gamma variate of shape a is one of shape a + 1 times u^(1/a). Where no
 * shape reaches 1 these powers may all underflow, so the largest is divided
 * out. */
void random_dirichlet(stream *rng, size_t k, double *x) {
  double largest = 0, total = 0;
  for (size_t j = 0; j < k; j++)
    largest = x[j] > largest ? x[j] : largest;
  if (largest >= 1) {
    for (size_t j = 0; j < k; j++)
      x[j] = gamma_variate(rng, x[j]);
  } else {
    largest = -INFINITY;
    for (size_t j = 0; j < k; j++) {
      const double log_power = log(random_uniform(rng)) / x[j];
      x[j] = log(gamma_variate(rng, x[j] + 1)) + log_power;
      largest = fmax(largest, x[j]);
    }
    for (size_t j = 0; j < k; j++)
      x[j] = exp(x[j] - largest);
  }
  for (size_t j = 0; j < k; j++)
    total += x[j];
  for (size_t j = 0; j < k; j++)
    x[j] /= total;
}
