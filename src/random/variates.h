/* Scalar variates. None is buffered, so a stream is the whole random state. */
#ifndef ERGODIC_RANDOM_VARIATES_H
#define ERGODIC_RANDOM_VARIATES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "random/stream.h"

/* Strictly between 0 and 1. */
static inline double random_uniform(stream *rng) {
  return ((double)(int64_t)(stream_next(rng) >> 12) + 0.5) * 0x1p-52;
}

enum { ZIGGURAT_LAYERS = 256 };
extern const double ziggurat_width[ZIGGURAT_LAYERS + 1];
extern const double ziggurat_height[ZIGGURAT_LAYERS + 1];

/* Finishes a normal draw whose point x overhangs the layer above. */
double normal_from_overhang(stream *rng, size_t layer, double x);

static inline double random_normal(stream *rng) {
  const uint64_t bits = stream_next(rng);
  const size_t layer = bits % ZIGGURAT_LAYERS;
  const double across = (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
  const double x = across * ziggurat_width[layer];
  return fabs(x) < ziggurat_width[layer + 1]
             ? x
             : normal_from_overhang(rng, layer, x);
}

/* What Marsaglia and Tsang's method needs for one shape. */
typedef struct {
  double shape, d, c;
} gamma_shape;

static inline gamma_shape gamma_prepare(double shape) {
  const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
  return (gamma_shape){shape, d, 1 / sqrt(9 * d)};
}

/* With rate 1. Always returns, even for a shape that is not a number. */
double random_gamma(stream *rng, const gamma_shape *shape);

#endif
