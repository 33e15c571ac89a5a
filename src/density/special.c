#include "density/special.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include <Rmath.h>

/* Rmath's gamma functions warn of numbers beyond these. */
static const double tiny = 1e-300, huge = 1e300;

double power(double x, double y) {
  if (x == 1 || y == 0)
    return 1;
  if (x < 0 && (isinf(y) || (isinf(x) && y != floor(y))))
    return NAN;
  return pow(x == 0 ? 0 : x, y);
}

double modulo(double x, double y) {
  const double rest = fmod(x, y);
  return rest == 0 ? 0 : (rest < 0) != (y < 0) ? rest + y : rest;
}

double quotient(double x, double y) {
  const double ratio = x / y;
  if (!(fabs(ratio) < 1 / DBL_EPSILON))
    return ratio;
  if (fabs(ratio) < 1)
    return x != 0 && (x < 0) != (y < 0) ? -1 : 0;
  return nearbyint((x - modulo(x, y)) / y);
}

static bool is_whole(double x) {
  return !(fabs(x - nearbyint(x)) > 1e-7 * fmax(1, fabs(x)));
}

double as_count(double x) { return x < 0 || !is_whole(x) ? -1 : nearbyint(x); }

double quiet_gamma(double x) {
  return x <= 0 && x == floor(x) ? NAN : tgamma(x);
}

double quiet_lgamma(double x) {
  if (x <= 0 && x == floor(x))
    return INFINITY;
  if (fabs(x) < tiny)
    return -log(fabs(x));
  return x < 0 ? log(M_PI / fabs(sinpi(x))) - lgammafn(1 - x) : lgammafn(x);
}

static bool are_extreme(double a, double b) {
  return a > 0 && b > 0 && isfinite(a) && isfinite(b) &&
         (fmin(a, b) < tiny || fmax(a, b) > huge);
}

double quiet_lbeta(double a, double b) {
  if (!are_extreme(a, b))
    return lbeta(a, b);
  const double p = fmin(a, b), q = fmax(a, b);
  if (p < tiny)
    return log1p(p / q) - log(p);
  if (p < 1e100)
    return lgammafn(p) - p * log(q);
  return p * (log(p / q) - log1p(p / q)) - q * log1p(p / q);
}

double quiet_lchoose(double n, double k) {
  k = nearbyint(k);
  if (isnan(n) || isnan(k))
    return n + k;
  if (k < 2)
    return k < 0 ? -INFINITY : k == 0 ? 0 : log(fabs(n));
  if (n < 0)
    n = k - n - 1;
  if (is_whole(n)) {
    n = nearbyint(n);
    if (n - k < 2)
      return n < k ? -INFINITY : n == k ? 0 : log(n);
  } else if (n < k - 1) {
    return lgammafn(n + 1) - lgammafn(k + 1) - quiet_lgamma(n - k + 1);
  }
  return -log(n + 1) - quiet_lbeta(n - k + 1, k + 1);
}

double quiet_choose(double n, double k) {
  k = nearbyint(k);
  double value = isnan(n) || isnan(k) ? n + k : k >= 0;
  for (int j = 1; j <= k && k < 30; j++)
    value *= (n - j + 1) / j;
  if (k >= 30) {
    /* Of the factors n, n - 1, ..., n - k + 1, this many are negative. */
    const double negative = fmax(0, k - fmax(0, floor(n) + 1));
    value = exp(quiet_lchoose(n, k)) * (fmod(negative, 2) == 1 ? -1 : 1);
  }
  return is_whole(n) ? nearbyint(value) : value;
}

double lchoose_slope(double n, double k) {
  k = nearbyint(k);
  if (k < 1)
    return 0;
  return n < 0 ? digamma(-n) - digamma(k - n)
               : digamma(n + 1) - digamma(n - k + 1);
}

double quiet_dbeta(double x, double a, double b) {
  if (x > 0 && x < 1 && fmin(a, b) <= 2 && are_extreme(a, b))
    return (a - 1) * log(x) + (b - 1) * log1p(-x) - quiet_lbeta(a, b);
  return dbeta(x, a, b, 1);
}

double scaled_bessel(double x, double order) {
  double orders[8];
  if (!(x >= 0 && order >= 0 && order <= 6))
    return NAN;
  /* Rmath warns where the series' first term is all that there is. */
  if (x < 1e-8)
    return power(x / 2, order) / tgamma(order + 1) * exp(-x);
  return x > 1e5 ? 0 : bessel_i_ex(x, order, 2, orders);
}

static double log_complement(double log_p) {
  return log_p > -M_LN2 ? log(-expm1(fmin(log_p, 0))) : log1p(-exp(log_p));
}

/* The series of the lower tail (DLMF 8.7.1), over x^a exp(-x) / gamma(a). */
static double gamma_series(double x, double a) {
  double term = 1 / a, sum = term;
  for (int i = 1; term > sum * DBL_EPSILON / 4; i++)
    sum += term *= x / (a + i);
  return sum;
}

/* Legendre's continued fraction for the upper tail, over the same. */
static double gamma_fraction(double x, double a) {
  const int terms = (int)(8 + 100 / x + 3 * sqrt(a));
  double above = x + 2 * terms + 1 - a, below = 1;
  for (int i = terms; i > 0; i--) {
    const double next = (x + 2 * i - 1 - a) * above + i * (a - i) * below;
    below = above;
    above = next;
  }
  return below / above;
}

double log_pgamma(double x, double shape, double lower) {
  /* For ordinary arguments these are several times as fast as Rmath. */
  if (shape > 0.01 && shape < 200 && x > tiny && x < 1e4) {
    const bool below = x < shape + 2;
    const double tail =
        shape * log(x) - x - lgammafn(shape) +
        log(below ? gamma_series(x, shape) : gamma_fraction(x, shape));
    return below == (lower != 0) ? tail : log_complement(tail);
  }
  /* Rmath's continued fraction warns if it overflows; the limit is a step. */
  if (shape > huge && isfinite(shape) && x > 0 && isfinite(x))
    return (x < shape) == (lower != 0) ? -INFINITY : 0;
  return pgamma(x, shape, 1, lower != 0, 1);
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), which
 * converges fast below the mean. Each round takes an odd and an even term. */
static double beta_fraction(double x, double a, double b) {
  double value = 1, earlier_top = 1, earlier_bottom = 0;
  for (int m = 0; m < 10000; m++) {
    const double middle = a + (2 * m + 1);
    const double odd = -(a + m) / (a + 2 * m) * (a + b + m) / middle * x;
    const double even = (m + 1) / middle * (b - (m + 1)) / (middle + 1) * x;
    const double top = value + odd * earlier_top;
    const double bottom = 1 + odd * earlier_bottom;
    const double scale = 1 / (bottom + even), last = value;
    value = (top + even * value) * scale;
    earlier_top = top * scale;
    earlier_bottom = bottom * scale;
    if (!(fabs(value - last) > 4 * DBL_EPSILON * fabs(value)))
      break;
  }
  return value;
}

/* For x and y = 1 - x inside (0, 1), and finite positive shapes. */
static double log_beta_tail(double x, double y, double a, double b,
                            bool lower) {
  const double log_x = x < y ? log(x) : log1p(-y);
  const double log_y = x < y ? log1p(-x) : log(y);
  /* With one shape vast the fraction cancels, and the limit is a gamma. */
  if (b > 1e6 * fmax(1, a) && x < 1e-4)
    return log_pgamma(-(b + (a - 1) / 2) * log_y, a, lower);
  if (a > 1e6 * fmax(1, b) && y < 1e-4)
    return log_pgamma(-(a + (b - 1) / 2) * log_x, b, !lower);
  const double front =
      log_x + log_y + (x < y ? quiet_dbeta(x, a, b) : quiet_dbeta(y, b, a));
  const bool below = x * (b + 1) < y * (a + 1);
  const double tail = front - (below ? log(a * beta_fraction(x, a, b))
                                     : log(b * beta_fraction(y, b, a)));
  return below == lower ? tail : log_complement(tail);
}

double log_pbeta(double x, double a, double b, double lower) {
  if (x > 0 && x < 1 && a > 0 && b > 0 && isfinite(a) && isfinite(b))
    return log_beta_tail(x, 1 - x, a, b, lower != 0);
  return pbeta(x, a, b, lower != 0, 1); /* Limits, which never warn. */
}

double log_pt(double t, double freedom) {
  if (isnan(t) || !(freedom > 0))
    return NAN;
  if (!isfinite(t) || t == 0 || freedom > 1e30)
    return pnorm(t, 0, 1, 1, 1);
  const double ratio = t / freedom * t, half = freedom / 2;
  double tails = 0;
  if (ratio > 1e100)
    tails = -half * (2 * log(fabs(t)) - log(freedom)) - quiet_lbeta(half, 0.5) -
            log(half);
  else if (ratio > 0)
    tails = log_beta_tail(1 / (1 + ratio), ratio / (1 + ratio), half, 0.5, 1);
  return t < 0 ? tails - M_LN2 : log1p(-exp(tails) / 2);
}
