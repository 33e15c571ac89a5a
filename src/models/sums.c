#include "models/sums.h"

#define KERNELS "models/sums-kernels.h"
#include "math/each-isa.h"

/* What Stirling's formula leaves of log(gamma(x)), to 1e-12 from x = 10. */
static double stirling_error(double x) {
  const double r = 1 / x, r2 = r * r;
  return r * (1.0 / 12 - r2 * (1.0 / 360 - r2 * (1.0 / 1260 - r2 / 1680)));
}

double log_rising(double a, double h) {
  double lifted = 1;
  for (int i = 0; i < 10 && a < 10; i++) {
    lifted *= a / (a + h);
    a += 1;
  }
  return (a + h - 0.5) * log1p(h / a) + h * (log(a) - 1) +
         stirling_error(a + h) - stirling_error(a) +
         (lifted == 1 ? 0 : log(lifted));
}

double sum_log1p(isa set, const double *x, double factor, const double *count,
                 double base, size_t length) {
  return FOR_ISA(set, sum_log1p)(x, factor, count, base, length);
}

pooled pool_estimates(isa set, const pools *p, double base, double scale,
                      double *work) {
  return FOR_ISA(set, pool_estimates)(p, base, scale, work);
}

void shrink_pools(isa set, const pools *p, double base, double scale,
                  double *shrinkage, double *sd) {
  FOR_ISA(set, shrink_pools)(p, base, scale, shrinkage, sd);
}
