/* Real, ordered and simplex vectors. With one bound, a value is exp(u) from it.
 * With two, it is logistic in u. */
#include <math.h>

#include "samplers/constraints.h"

typedef struct {
  double lower, upper;
} range;

/* Measuring from a bound that only stands for "huge" would round ordinary
 * values away. Such a parameter stays as it is, and its bounds act by
 * rejection. */
static range mapped_range(const block *b, size_t i) {
  const double huge = 1e7;
  return b->lower[i] <= -huge && b->upper[i] >= huge
             ? (range){-INFINITY, INFINITY}
             : (range){b->lower[i], b->upper[i]};
}

static double free_coordinate(range r, double x) {
  if (isfinite(r.lower) && isfinite(r.upper)) {
    const double offset =
        (x - (r.lower / 2 + r.upper / 2)) / (r.upper / 2 - r.lower / 2);
    return fabs(offset) < 0.5 ? 2 * atanh(offset)
                              : log(x - r.lower) - log(r.upper - x);
  }
  return isfinite(r.lower)   ? log(x - r.lower)
         : isfinite(r.upper) ? log(r.upper - x)
                             : x;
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

static inline double value_in(range r, double u, double *log_jacobian) {
  if (isfinite(r.lower) && isfinite(r.upper))
    return between(r.lower, r.upper, u, log_jacobian);
  if (!isfinite(r.lower) && !isfinite(r.upper))
    return u;
  *log_jacobian += u;
  return isfinite(r.lower) ? r.lower + exp(u) : r.upper - exp(u);
}

static inline double free_slope(range r, double x, double slope) {
  const double above = x - r.lower, below = r.upper - x;
  if (isfinite(above) && isfinite(below)) {
    const double width = above + below;
    return slope * above * (below / width) + (below - above) / width;
  }
  if (isfinite(above) || isfinite(below))
    return slope * (isfinite(above) ? above : -below) + 1;
  return slope;
}

static void unconstrain_real(const block *b, const double *x, double *u) {
  for (size_t i = 0; i < b->size; i++)
    u[i] = free_coordinate(mapped_range(b, i), x[i]);
}

static double constrain_real(const block *b, const double *u, double *x) {
  double log_jacobian = 0;
  for (size_t i = 0; i < b->size; i++)
    x[i] = value_in(mapped_range(b, i), u[i], &log_jacobian);
  return log_jacobian;
}

static void real_gradient(const block *b, const double *u, const double *x,
                          double *by_x, double *by_u) {
  (void)u;
  for (size_t i = 0; i < b->size; i++)
    by_u[i] = free_slope(mapped_range(b, i), x[i], by_x[i]);
}

const constraint real_values = {NULL, unconstrain_real, constrain_real,
                                real_gradient};

/* Each ordered value is a lower bound of the next. */
static range ordered_range(const block *b, const double *x, size_t i) {
  const range r = mapped_range(b, i);
  return i == 0 ? r : (range){fmax(x[i - 1], r.lower), r.upper};
}

static void unconstrain_ordered(const block *b, const double *x, double *u) {
  for (size_t i = 0; i < b->size; i++)
    u[i] = free_coordinate(ordered_range(b, x, i), x[i]);
}

static double constrain_ordered(const block *b, const double *u, double *x) {
  double log_jacobian = 0;
  for (size_t i = 0; i < b->size; i++) {
    x[i] = value_in(ordered_range(b, x, i), u[i], &log_jacobian);
    if (i > 0 && !(x[i] > x[i - 1]))
      return -INFINITY;
  }
  return log_jacobian;
}

static void ordered_gradient(const block *b, const double *u, const double *x,
                             double *by_x, double *by_u) {
  (void)u;
  for (size_t i = b->size; i-- > 0;) {
    const range r = ordered_range(b, x, i);
    by_u[i] = free_slope(r, x[i], by_x[i]);
    if (i > 0 && r.lower == x[i - 1])
      by_x[i - 1] += isfinite(r.upper) ? (by_x[i] * (r.upper - x[i]) - 1) /
                                             (r.upper - r.lower)
                                       : by_x[i];
  }
}

const constraint ordered_values = {NULL, unconstrain_ordered, constrain_ordered,
                                   ordered_gradient};

/* A simplex is a stick, from which each value breaks a share of what is left.
 * Its coordinate is the log odds of that value against the mean of the rest. */
static bool sums_to_one(const block *b, const double *x) {
  double total = 0;
  for (size_t i = 0; i < b->size; i++) {
    if (!(x[i] > 0))
      return false;
    total += x[i];
  }
  return fabs(total - 1) < ROUNDING_ALLOWED;
}

static void unconstrain_simplex(const block *b, const double *x, double *u) {
  double rest = x[b->dim];
  for (size_t i = b->dim; i-- > 0;) {
    u[i] = log(x[i]) - log(rest / (double)(b->dim - i));
    rest += x[i];
  }
}

static double constrain_simplex(const block *b, const double *u, double *x) {
  double rest = 1, log_jacobian = 0;
  for (size_t i = 0; i < b->dim; i++) {
    const double odds = exp(u[i]) / (double)(b->dim - i);
    rest /= 1 + odds;
    x[i] = rest * odds;
    log_jacobian += log(x[i]);
  }
  x[b->dim] = rest;
  return log_jacobian + log(rest);
}

static void simplex_gradient(const block *b, const double *u, const double *x,
                             double *by_x, double *by_u) {
  (void)u;
  /* The slopes are by log x, of which the log Jacobian is the sum. */
  double rest = x[b->dim], later = by_x[b->dim] * rest + 1;
  for (size_t i = b->dim; i-- > 0;) {
    const double own = by_x[i] * x[i] + 1;
    by_u[i] = (own * rest - later * x[i]) / (rest + x[i]);
    rest += x[i];
    later += own;
  }
}

const constraint simplex_values = {sums_to_one, unconstrain_simplex,
                                   constrain_simplex, simplex_gradient};
