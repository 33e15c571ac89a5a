/* One bound: x is exp(u) from it. Two: x is logistic in u. */
#include "samplers/bounds.h"

#include <math.h>

bounds input_bounds(inputs *in) {
  const size_t dim = input_length(in, "lower");
  input_require(dim > 0, "lower");
  return (bounds){dim, input_reals(in, "lower", dim),
                  input_reals(in, "upper", dim)};
}

bool within_bounds(const bounds *b, const double *x) {
  for (size_t i = 0; i < b->dim; i++) {
    if (!(x[i] >= b->lower[i] && x[i] <= b->upper[i] && isfinite(x[i])))
      return false;
  }
  return true;
}

typedef struct {
  double lower, upper;
} range;

/* Measuring from a bound that only stands for "huge" would round ordinary
 * values away. Such a parameter stays as it is, and its bounds act by
 * rejection. */
static range mapped_range(const bounds *b, size_t i) {
  const double huge = 1e7;
  return b->lower[i] <= -huge && b->upper[i] >= huge
             ? (range){-INFINITY, INFINITY}
             : (range){b->lower[i], b->upper[i]};
}

void unconstrain(const bounds *b, const double *x, double *u) {
  for (size_t i = 0; i < b->dim; i++) {
    const range r = mapped_range(b, i);
    const double lower = r.lower, upper = r.upper;
    if (isfinite(lower) && isfinite(upper)) {
      const double offset =
          (x[i] - (lower / 2 + upper / 2)) / (upper / 2 - lower / 2);
      u[i] = fabs(offset) < 0.5 ? 2 * atanh(offset)
                                : log(x[i] - lower) - log(upper - x[i]);
    } else {
      u[i] = isfinite(lower)   ? log(x[i] - lower)
             : isfinite(upper) ? log(upper - x[i])
                               : x[i];
    }
  }
}

/* Measures from the nearest of the ends and the middle, so that wide bounds
 * cost no precision near any of them. */
static double between(double lower, double upper, double u,
                      double *log_jacobian) {
  const double half = upper / 2 - lower / 2;
  if (fabs(u) < 1) {
    const double offset = tanh(u / 2);
    *log_jacobian += log(half / 2 * (1 - offset * offset));
    return lower / 2 + upper / 2 + half * offset;
  }
  const double odds = exp(-fabs(u)), gap = half * (2 * odds / (1 + odds));
  *log_jacobian += log(gap / (1 + odds));
  return u < 0 ? lower + gap : upper - gap;
}

double constrain(const bounds *b, const double *u, double *x) {
  double log_jacobian = 0;
  for (size_t i = 0; i < b->dim; i++) {
    const range r = mapped_range(b, i);
    const double lower = r.lower, upper = r.upper;
    if (isfinite(lower) && isfinite(upper)) {
      x[i] = between(lower, upper, u[i], &log_jacobian);
    } else if (isfinite(lower) || isfinite(upper)) {
      x[i] = isfinite(lower) ? lower + exp(u[i]) : upper - exp(u[i]);
      log_jacobian += u[i];
    } else {
      x[i] = u[i];
    }
    if (!(x[i] > b->lower[i] && x[i] < b->upper[i]))
      return -INFINITY;
  }
  return log_jacobian;
}

void unconstrain_gradient(const bounds *b, const double *x, double *gradient) {
  for (size_t i = 0; i < b->dim; i++) {
    const range r = mapped_range(b, i);
    const double above = x[i] - r.lower, below = r.upper - x[i];
    if (isfinite(above) && isfinite(below)) {
      const double width = above + below;
      gradient[i] =
          gradient[i] * above * (below / width) + (below - above) / width;
    } else if (isfinite(above) || isfinite(below)) {
      gradient[i] = gradient[i] * (isfinite(above) ? above : -below) + 1;
    }
  }
}
