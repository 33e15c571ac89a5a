#include "samplers/frame.h"

#include <math.h>
#include <string.h>

#include "math/eigen.h"
#include "math/linalg.h"

/* The weight of the expected sds, in effective draws. */
static const double PRIOR_DRAWS = 3;
/* Along an axis, whose scale is about 1, less bend than this is the rounding of
 * a flat or kinked density. Other directions may be far flatter. */
static const double LEAST_AXIS_BEND = 0.01, LEAST_BEND = 1e-8;

void frame_point(const frame *f, const double *z, double *u) {
  memcpy(u, z, f->dim * sizeof(double));
  lower_multiply(f->factor, f->dim, u);
  for (size_t i = 0; i < f->dim; i++)
    u[i] += f->centre[i];
}

double frame_axis(const frame *f, size_t parameter, double *axis) {
  const size_t dim = f->dim;
  const double unit = f->factor[parameter * (dim + 1)];
  memset(axis, 0, dim * sizeof(double));
  axis[parameter] = unit;
  lower_solve(f->factor, dim, axis);
  const double precision = dot(axis, axis, dim), norm = 1 / sqrt(precision);
  double variance = 0;
  for (size_t i = 0; i < dim; i++) {
    const double loading = f->factor[parameter + i * dim] / unit;
    variance += loading * loading;
    axis[i] *= norm;
  }
  return 1 / (precision * variance);
}

void frame_observe(const frame *f, double radius, double *work) {
  const size_t dim = f->dim;
  const double n = ++*f->count;
  for (size_t i = 0; i < dim; i++)
    work[i] = f->z[i] - f->mean[i];
  const double pull = n > 1 ? fmin(radius / sqrt(dot(work, work, dim)), 1) : 1;
  for (size_t i = 0; i < dim; i++) {
    work[i] *= pull;
    const double z = f->mean[i] + work[i], jump = n > 1 ? z - f->latest[i] : 0;
    f->jumps[i] += jump * jump;
    f->latest[i] = z;
    f->mean[i] += work[i] / n;
  }
  for (size_t j = 0; j < dim; j++) {
    const double weight = work[j] * (n - 1) / n;
    for (size_t i = j; i < dim; i++)
      f->scatter[i + j * dim] += work[i] * weight;
  }
}

void frame_forget(const frame *f) {
  memset(f->count, 0, (f->dim * (f->dim + 3) + 1) * sizeof(double));
}

void frame_recentre(const frame *f, const double *z, double *work) {
  frame_point(f, z, work);
  for (size_t i = 0; i < f->dim; i++) {
    f->centre[i] = work[i];
    f->z[i] -= z[i];
  }
}

/* Makes the covariance `shape` of z the identity. False, with the frame as it
 * was, unless that is positive definite. */
static bool reshape(const frame *f, double *shape) {
  const size_t dim = f->dim;
  if (!cholesky(shape, dim))
    return false;
  for (size_t j = 0; j < dim; j++) {
    for (size_t i = j; i < dim; i++) {
      double sum = 0;
      for (size_t k = j; k <= i; k++)
        sum += f->factor[i + k * dim] * shape[k + j * dim];
      f->factor[i + j * dim] = sum;
    }
  }
  lower_solve(shape, dim, f->z);
  return true;
}

/* From the mean squared jump, as if each coordinate were an autoregression. */
static double effective_draws(const frame *f) {
  double jump = 0;
  for (size_t i = 0; i < f->dim; i++) {
    const double variance = f->scatter[i * (f->dim + 1)] / *f->count;
    if (variance > 0)
      jump += fmin(f->jumps[i] / *f->count / variance, 2) / (double)f->dim;
  }
  return *f->count * jump / (4 - jump);
}

/* Turns the scatter's off-diagonal into correlations, and returns the share of
 * them that is not noise (James and Stein's estimate). */
static double correlate(const frame *f, double draws) {
  const size_t dim = f->dim;
  double signal = 0, noise = 0;
  for (size_t j = 0; j < dim; j++) {
    for (size_t i = j + 1; i < dim; i++) {
      const double scale =
          sqrt(f->scatter[i * (dim + 1)]) * sqrt(f->scatter[j * (dim + 1)]);
      const double r = scale > 0 ? f->scatter[i + j * dim] / scale : 0;
      f->scatter[i + j * dim] = r;
      signal += r * r;
      noise += (1 - r * r) * (1 - r * r) / draws;
    }
  }
  const double most = *f->count / (*f->count + (double)dim);
  return signal > noise ? fmin(1 - noise / signal, most) : 0;
}

void frame_refit(const frame *f, const double *expected) {
  const size_t dim = f->dim;
  if (*f->count > 0) {
    const double draws = effective_draws(f);
    const double kept = correlate(f, draws);
    double *sd = f->jumps;
    frame_recentre(f, f->mean, sd);
    for (size_t i = 0; i < dim; i++) {
      const double seen = f->scatter[i * (dim + 1)] / *f->count;
      sd[i] = sqrt((draws * seen + PRIOR_DRAWS * expected[i] * expected[i]) /
                   (draws + PRIOR_DRAWS));
    }
    for (size_t j = 0; j < dim; j++) {
      for (size_t i = j; i < dim; i++) {
        double *cell = f->scatter + i + j * dim;
        *cell = sd[i] * sd[j] * (i == j ? 1 : kept * *cell);
      }
    }
    reshape(f, f->scatter);
  }
  frame_forget(f);
}

bool frame_refit_curvature(const frame *f, bool concave_only, double *work) {
  const size_t dim = f->dim;
  double *axes = f->scatter, *bend = f->jumps;
  for (size_t i = 0; i < dim; i++) {
    if (!(fabs(f->scatter[i * (dim + 1)]) > LEAST_AXIS_BEND))
      return false;
  }
  if (!symmetric_eigen(axes, dim, bend, work) || (concave_only && bend[0] <= 0))
    return false;
  /* The covariance, and its product with the slope. */
  double *step = work + dim * dim;
  memset(work, 0, dim * (dim + 1) * sizeof(double));
  for (size_t k = 0; k < dim; k++) {
    const double *axis = axes + k * dim;
    const double variance = 1 / fmax(fabs(bend[k]), LEAST_BEND);
    const double length = variance * dot(axis, f->mean, dim);
    for (size_t j = 0; j < dim; j++) {
      step[j] += length * axis[j];
      for (size_t i = j; i < dim; i++)
        work[i + j * dim] += variance * axis[i] * axis[j];
    }
  }
  if (!reshape(f, work))
    return false;
  memcpy(f->mean, step, dim * sizeof(double));
  lower_solve(work, dim, f->mean);
  return true;
}
