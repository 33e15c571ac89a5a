#include "random/inversion.h"

#include <math.h>
#include <stdbool.h>

static const double LOG_NEGLIGIBLE = -60;

/* The gap's width times the density at its higher end that is not a pole. */
static double rough_log_mass(const density_points *points, size_t i) {
  const double a = points->log_density[i], b = points->log_density[i + 1];
  const double height = a == INFINITY ? b : b == INFINITY ? a : fmax(a, b);
  return height + log(points->x[i + 1] - points->x[i]);
}

double largest_log_mass(const density_points *points) {
  double largest = -INFINITY;
  for (size_t i = 0; i + 1 < points->count; i++)
    largest = fmax(largest, rough_log_mass(points, i));
  return largest;
}

/* Beside a pole the density is a power of the distance, which two points
 * measure. Returns the log of the mass from the pole to the first. */
static double log_mass_within(const density_points *points, size_t pole,
                              size_t near, size_t far, double *exponent) {
  const double *x = points->x, *v = points->log_density;
  const double reach = x[near] - x[pole];
  const double power =
      far < points->count ? (v[near] - v[far]) / log((x[far] - x[pole]) / reach)
                          : 0;
  *exponent = 1 - fmin(fmax(power, 0), 0.999);
  return v[near] + log(fabs(reach) / *exponent);
}

/* Whether gap i rises to a pole from within a few doubles of it, so that it
 * can't be split, and is too sharply bent for a cubic. */
static bool find_pole(const density_points *points, size_t i, size_t *pole) {
  const double *x = points->x, *v = points->log_density;
  for (size_t k = 0; k < 8; k++) {
    *pole = v[i] > v[i + 1] ? i - k : i + 1 + k;
    if (*pole < points->count && v[*pole] == INFINITY)
      return k == 0 || (isfinite(v[i] - v[i + 1]) &&
                        nextafter(x[i], INFINITY) == x[i + 1]);
  }
  return false;
}

static double mass_near_pole(const density_points *points, size_t i,
                             size_t pole, double log_unit) {
  const size_t inner = pole <= i ? i : i + 1, outer = 2 * i + 1 - inner;
  const size_t other = inner == pole ? 2 * outer - pole : inner;
  double exponent;
  const double within =
      exp(log_mass_within(points, pole, outer, other, &exponent) - log_unit);
  const double *x = points->x;
  return within *
         (1 - pow(fabs((x[inner] - x[pole]) / (x[outer] - x[pole])), exponent));
}

/* The ends of a gap, the points beside them, and the next beyond those. */
enum { STENCIL = 6 };
static const int STENCIL_OFFSETS[STENCIL] = {0, 1, -1, 2, -2, 3};

/* Fits the cubic through the first four points, and returns its error: the
 * most that either of the others would add to its integral. */
static double interpolate(const double *t, double *y, double *cubic) {
  for (size_t order = 0; order < 4; order++) {
    for (size_t j = order + 1; j < STENCIL; j++)
      y[j] = (y[j] - y[order]) / (t[j] - t[order]);
  }
  /* Newton's form, with t[0] = 0 and t[1] = 1, multiplied out. */
  cubic[0] = y[0];
  cubic[1] = y[1] - y[2] + y[3] * t[2];
  cubic[2] = y[2] - y[3] * (1 + t[2]);
  cubic[3] = y[3];
  const double weight = 1.0 / 20 - (t[2] + t[3]) / 12 + t[2] * t[3] / 6;
  return (fabs(y[4]) + fabs(y[5])) * fabs(weight);
}

static double integral(const double *cubic, double t) {
  return t * (cubic[0] + t * (cubic[1] / 2 +
                              t * (cubic[2] * (1.0 / 3) + t * cubic[3] / 4)));
}

/* Falls back on a straight line where a cubic is too doubtful to stay positive.
 */
static void fit_smooth(const density_points *points, size_t i, double log_unit,
                       double *cubic, double *error) {
  const double *x = points->x + i, *v = points->log_density + i;
  const double width = x[1] - x[0], scale = log(width) - log_unit;
  const double left = exp(v[0] + scale), right = exp(v[1] + scale);
  *error = INFINITY;
  if (i >= 2 && i + 3 < points->count) {
    double t[STENCIL], y[STENCIL];
    for (size_t j = 0; j < STENCIL; j++) {
      t[j] = (x[STENCIL_OFFSETS[j]] - x[0]) / width;
      y[j] = exp(v[STENCIL_OFFSETS[j]] + scale);
    }
    *error = interpolate(t, y, cubic);
    if (*error < 0.01 * fmin(left, right) && integral(cubic, 1) > 0)
      return;
  }
  cubic[0] = left;
  cubic[1] = right - left;
  cubic[2] = cubic[3] = 0;
  *error = left + right;
}

piece fit_piece(const density_points *points, size_t i, double log_unit,
                double *mass, double *error) {
  piece p = {points->x[i], points->x[i + 1], {1, 0, 0, 0}};
  const double log_mass = rough_log_mass(points, i) - log_unit;
  size_t pole;
  if (!(log_mass > LOG_NEGLIGIBLE)) {
    *mass = *error = 0;
  } else if (find_pole(points, i, &pole)) {
    *mass = *error = mass_near_pole(points, i, pole, log_unit);
  } else {
    fit_smooth(points, i, log_unit, p.cubic, error);
    *mass = integral(p.cubic, 1);
    for (size_t j = 0; j < 4; j++)
      p.cubic[j] /= *mass;
  }
  return p;
}

/* Newton's method, with bisection where a step would leave the bracket. */
double piece_quantile(const piece *p, double share) {
  const double *c = p->cubic;
  double t = share, low = 0, high = 1;
  for (int steps = 0; steps < 60; steps++) {
    const double excess = integral(c, t) - share;
    const double step = excess / (c[0] + t * (c[1] + t * (c[2] + t * c[3])));
    if (fabs(step) < 1e-6) {
      t -= step;
      break;
    }
    low = excess < 0 ? t : low;
    high = excess < 0 ? high : t;
    t = t - step > low && t - step < high ? t - step : (low + high) / 2;
  }
  const double x = p->from + t * (p->to - p->from);
  return x < p->from ? p->from : x > p->to ? p->to : x;
}
