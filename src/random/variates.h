/* Scalar variates. None is buffered, so a stream is the whole random state. */
#ifndef ERGODIC_RANDOM_VARIATES_H
#define ERGODIC_RANDOM_VARIATES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "random/stream.h"

/* For the few functions that are most of a Gibbs step. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Strictly between 0 and 1. */
static inline double random_uniform(stream *rng) {
  return ((double)(int64_t)(stream_next(rng) >> 12) + 0.5) * 0x1p-52;
}

enum { ZIGGURAT_LAYERS = 256 };
extern const double ziggurat_width[ZIGGURAT_LAYERS + 1];
extern const double ziggurat_height[ZIGGURAT_LAYERS + 1];

/* Finishes a normal draw whose point x overhangs the layer above. */
double normal_from_overhang(stream *rng, size_t layer, double x);

ALWAYS_INLINE double random_normal(stream *rng) {
  const uint64_t bits = stream_next(rng);
  const size_t layer = bits % ZIGGURAT_LAYERS;
  const double across = (double)(int64_t)(bits >> 11) * 0x1p-52 - 1;
  const double x = across * ziggurat_width[layer];
  if (__builtin_expect(fabs(x) < ziggurat_width[layer + 1], 1))
    return x;
  /* The rare path gets a copy, so that a caller's stream can stay in registers.
   */
  stream copy = *rng;
  const double finished = normal_from_overhang(&copy, layer, x);
  *rng = copy;
  return finished;
}

/* What Marsaglia and Tsang's method needs for one shape. */
typedef struct {
  double shape, d, c;
} gamma_shape;

static inline gamma_shape gamma_prepare(double shape) {
  const double d = !(shape > 0) ? NAN : shape + (shape < 1) - 1.0 / 3;
  return (gamma_shape){shape, d, 1 / sqrt(9 * d)};
}

/* The exact test of a proposal d (1 + t)^3, with the uniform number u. */
bool gamma_rejects(double d, double t, double u);

/* With rate 1. Always returns, even for a shape that is not a number.
 *
 * The log of the acceptance probability is 3 d times the remainder of the cubic
 * Taylor series of log(1 + t). That remainder is at least -t^4 / (4 min(1, 1 +
 * t)), which spares nearly every exact test when the shape is large. */
ALWAYS_INLINE double random_gamma(stream *rng, const gamma_shape *shape) {
  const double d = shape->d;
  double t, u;
  do {
    t = shape->c * random_normal(rng);
    u = random_uniform(rng);
  } while (__builtin_expect((1 - u) * (1 + (t - fabs(t)) / 2) <=
                                0.75 * d * (t * t) * (t * t),
                            0) &&
           gamma_rejects(d, t, u));
  const double x = d * (1 + t) * (1 + t) * (1 + t);
  return __builtin_expect(shape->shape < 1, 0)
             ? x * pow(random_uniform(rng), 1 / shape->shape)
             : x;
}

#endif
