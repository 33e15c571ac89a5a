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

bool gamma_rejects(double d, double t, double u) {
  const double remainder = log1p(t) - t + t * t / 2 - t * t * t / 3;
  return t <= -1 || log(u) > 3 * d * remainder;
}
