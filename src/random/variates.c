#include "random/variates.h"

static double normal_tail(stream *rng, double start) {
  for (;;) {
    const double excess = -log(random_uniform(rng)) / start;
    if (excess * excess < -2 * log(random_uniform(rng)))
      return start + excess;
  }
}

double normal_from_overhang(stream *rng, size_t layer, double x) {
  if (layer == 0)
    return copysign(normal_tail(rng, ziggurat_width[1]), x);
  const double low = ziggurat_height[layer], high = ziggurat_height[layer + 1];
  const double height = low + random_uniform(rng) * (high - low);
  return height < exp(-x * x / 2) ? x : random_normal(rng);
}

/* The log of the acceptance probability is 3d times the remainder of the cubic
 * Taylor series of log(1 + t). That remainder is at least -t^4 / (4 min(1,
 * 1 + t)), which spares nearly every logarithm when the shape is large. */
static bool gamma_rejects(double d, double t, double u) {
  const double t2 = t * t, lower = 1 + (t - fabs(t)) / 2;
  if ((1 - u) * lower > 0.75 * d * t2 * t2)
    return false;
  return t <= -1 || log(u) > 3 * d * (log1p(t) - t + t2 / 2 - t2 * t / 3);
}

double random_gamma(stream *rng, const gamma_shape *shape) {
  if (!(shape->shape > 0))
    return NAN;
  double t;
  do {
    t = shape->c * random_normal(rng);
  } while (gamma_rejects(shape->d, t, random_uniform(rng)));
  const double x = shape->d * (1 + t) * (1 + t) * (1 + t);
  return shape->shape < 1 ? x * pow(random_uniform(rng), 1 / shape->shape) : x;
}
