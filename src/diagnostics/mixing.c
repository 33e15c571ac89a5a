#include "diagnostics/mixing.h"

#include <math.h>

#include "diagnostics/fourier.h"
#include "math/linalg.h"

/* Most chains forget within a few lags, which are cheapest summed one by one.
 * A transform gives all lags for the price of about this many. */
enum { DIRECT_LAGS = 64 };

void centre_chains(split_chains *chains) {
  const size_t n = chains->length;
  double mean_of_means = 0, between = 0, within = 0;
  for (size_t j = 0; j < chains->count; j++) {
    double *x = chains->x + j * n;
    const double first = x[0];
    double even = 0, odd = 0;
    for (size_t i = 1; i + 1 < n; i += 2) {
      odd += x[i] - first;
      even += x[i + 1] - first;
    }
    const double last = n % 2 == 0 ? x[n - 1] - first : 0;
    const double mean = first + (even + odd + last) / (double)n;
    for (size_t i = 0; i < n; i++)
      x[i] -= mean;
    within += dot(x, x, n);
    const double surprise = mean - mean_of_means;
    mean_of_means += surprise / (double)(j + 1);
    between += surprise * (mean - mean_of_means);
  }
  chains->within = within / (double)(chains->count * (n - 1));
  chains->between = between / (double)(chains->count - 1);
}

static double pooled_variance(const split_chains *chains) {
  const double n = (double)chains->length;
  return chains->within * (n - 1) / n + chains->between;
}

double potential_scale_reduction(const split_chains *chains) {
  return sqrt(pooled_variance(chains) / chains->within);
}

size_t effective_size_work(size_t length) {
  return length > DIRECT_LAGS ? lagged_products_work(length) : 0;
}

/* `products` holds the lagged products, or is NULL. */
static double autocorrelation(const split_chains *chains, size_t lag,
                              const double *products) {
  const size_t n = chains->length;
  double sum = products ? products[lag] : 0;
  for (size_t j = 0; !products && j < chains->count; j++)
    sum += dot(chains->x + j * n, chains->x + j * n + lag, n - lag);
  const double covariance = sum / (double)(n * chains->count);
  return 1 - (chains->within - covariance) / pooled_variance(chains);
}

/* Whether a correlation that falls geometrically would outlast direct sums. */
static bool is_lasting(double correlation, size_t lag) {
  return lag >= DIRECT_LAGS ||
         correlation > exp(-3.0 * (double)lag / DIRECT_LAGS);
}

/* Geyer's initial monotone sequence, over pairs of lags. */
double effective_size(const split_chains *chains, double *work) {
  if (chains->length < 3 || !(pooled_variance(chains) > 0))
    return NAN;
  const double *products = NULL;
  double even = 1, pair = 1 + autocorrelation(chains, 1, products);
  double sum = 0, ceiling = INFINITY;
  size_t lag = 0;
  while (lag + 5 < chains->length && pair > 0) {
    ceiling = fmin(ceiling, pair);
    sum += ceiling;
    lag += 2;
    even = autocorrelation(chains, lag, products);
    if (!products && chains->length > DIRECT_LAGS && is_lasting(even, lag)) {
      lagged_products(chains->x, chains->length, chains->count, chains->set,
                      work);
      products = work;
    }
    pair = even + autocorrelation(chains, lag + 1, products);
  }
  const double last = even > 0 || pair >= 0 ? even : 0;
  const double time = lag == 0 ? 2 : 2 * sum - 1 + last;
  const double draws = (double)(chains->length * chains->count);
  return draws / fmax(time, 1 / log10(draws));
}
