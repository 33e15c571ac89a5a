#include "models/conjugate-vector.h"

#include <string.h>

#include "math/linalg.h"
#include "random/multivariate.h"

vector_prior input_vector_prior(inputs *in, size_t p) {
  const bool independent = input_length(in, "prior_factor") > 0;
  return (vector_prior){.p = p,
                        .mean = input_reals(in, "prior_mean", p),
                        .mean_factor =
                            independent ? input_reals(in, "prior_factor", p * p)
                                        : NULL,
                        .n = input_real(in, "prior_n"),
                        .nu = input_real(in, "prior_df"),
                        .scale = input_reals(in, "prior_scale", p * p)};
}

void centre_moments(double *moments, const double *origin, size_t p) {
  double *sum = moments + MEAN, *scatter = moments + scatter_at(p);
  for (size_t j = 0; j < p; j++) {
    const double shift = moments[COUNT] > 0 ? sum[j] / moments[COUNT] : 0;
    for (size_t i = j; i < p; i++)
      scatter[i + j * p] -= sum[i] * shift;
    sum[j] = origin[j] + shift;
  }
}

/* The prior's scale, the scatter, and `weight` squares of the mean's distance
 * from `about`. */
static void add_squares(const vector_prior *prior, const double *y,
                        const double *about, double weight, double *scale) {
  const size_t p = prior->p;
  const double *mean = y + MEAN, *scatter = y + scatter_at(p);
  for (size_t j = 0; j < p; j++) {
    const double gap = weight * (mean[j] - about[j]);
    for (size_t i = j; i < p; i++)
      scale[i + j * p] = prior->scale[i + j * p] + scatter[i + j * p] +
                         gap * (mean[i] - about[i]);
  }
}

void conjugate_update(const vector_prior *prior, const double *y, double *mean,
                      double *scale) {
  const double pull = isinf(prior->n) ? 1 : prior->n / (prior->n + y[COUNT]);
  add_squares(prior, y, prior->mean, pull * y[COUNT], scale);
  for (size_t j = 0; j < prior->p; j++)
    mean[j] = pull == 1 ? prior->mean[j]
                        : y[MEAN + j] + pull * (prior->mean[j] - y[MEAN + j]);
}

/* Turns the posterior's scale into the factor of a draw. */
static bool draw_covariance(const vector_prior *prior, double count,
                            double *scale, stream *rng) {
  const size_t p = prior->p;
  if (isinf(prior->nu))
    return cholesky(memcpy(scale, prior->scale, p * p * sizeof(double)), p);
  return cholesky(scale, p) &&
         random_inverse_wishart(rng, prior->nu + count, p, scale);
}

/* Adds a draw of N(0, spread^2 factor factor') to theta. */
static void add_noise(const double *factor, double spread, size_t p,
                      double *theta, stream *rng) {
  for (size_t j = 0; j < p; j++) {
    const double z = spread * random_normal(rng);
    for (size_t i = j; i < p; i++)
      theta[i] += z * factor[i + j * p];
  }
}

/* The textbook's update has precision (L L')^-1 + n Sigma^-1. Writing theta as
 * ybar + factor u spares both inverses: with H = L^-1 factor, u has precision
 * H' H + n I, and that times its mean is H' L^-1 (prior mean - ybar). */
static bool draw_independent_mean(const vector_prior *prior, const double *y,
                                  const double *factor, double *theta,
                                  double *work, stream *rng) {
  const size_t p = prior->p;
  if (y[COUNT] == 0) {
    memcpy(theta, prior->mean, p * sizeof(double));
    add_noise(prior->mean_factor, 1, p, theta, rng);
    return true;
  }
  double *h = work, *precision = h + p * p, *gap = precision + p * p;
  double *u = gap + p;
  lower_divide(prior->mean_factor, factor, p, h);
  lower_transpose_square(h, p, precision);
  for (size_t j = 0; j < p; j++) {
    precision[j * (p + 1)] += y[COUNT];
    gap[j] = prior->mean[j] - y[MEAN + j];
  }
  if (!cholesky(precision, p))
    return false;
  lower_solve(prior->mean_factor, p, gap);
  for (size_t j = 0; j < p; j++)
    u[j] = dot(h + j * (p + 1), gap + j, p - j);
  lower_solve(precision, p, u);
  for (size_t j = 0; j < p; j++)
    u[j] += random_normal(rng);
  lower_transpose_solve(precision, p, u);
  lower_multiply(factor, p, u);
  for (size_t j = 0; j < p; j++)
    theta[j] = y[MEAN + j] + u[j];
  return true;
}

bool draw_normal(const vector_prior *prior, const double *y, double *theta,
                 double *factor, double *work, stream *rng) {
  const double n = y[COUNT];
  if (prior->mean_factor) {
    add_squares(prior, y, theta, n, factor);
    return draw_covariance(prior, n, factor, rng) &&
           draw_independent_mean(prior, y, factor, theta, work, rng);
  }
  /* Here theta integrates out, at the cost of one row if its prior is flat. */
  conjugate_update(prior, y, theta, factor);
  if (!draw_covariance(prior, n - (prior->n == 0), factor, rng))
    return false;
  add_noise(factor, 1 / sqrt(prior->n + n), prior->p, theta, rng);
  return true;
}
