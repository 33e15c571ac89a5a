#include "models/slice.h"

#include "random/variates.h"

enum { MOST_SHRINKS = 200 };

positive_prior input_positive_prior(inputs *in, const char *name) {
  const double *code = input_reals(in, name, 3);
  input_require(code[0] >= 0 && code[0] <= POSITIVE_GAMMA, name);
  return (positive_prior){(positive_kind)code[0], code[1], code[2]};
}

double log_prior(const positive_prior *prior, double x) {
  const double shape = prior->shape, scale = prior->scale;
  switch (prior->kind) {
  case POSITIVE_INV_GAMMA:
    return -shape * log(x) - scale / x;
  case POSITIVE_HALF_T:
    return log(x) / 2 - (shape + 0.5) * log1p(x / (2 * shape * scale));
  case POSITIVE_GAMMA:
    return shape * log(x) - x / scale;
  default:
    return 0;
  }
}

/* The window only shrinks. In place of stepping out, its length has a heavy
 * tail, which costs fewer evaluations and also reaches distant modes. */
double slice_shift(shifted_density *density, const void *context, double *width,
                   chain *c) {
  if (!(*width > 0))
    *width = 2;
  const double here = density(context, 0);
  const double depth = log(random_uniform(&c->rng));
  const double length = *width / random_uniform(&c->rng);
  double lower = -length * random_uniform(&c->rng), upper = lower + length;
  for (int i = 0; i < MOST_SHRINKS; i++) {
    const double shift = lower + (upper - lower) * random_uniform(&c->rng);
    const double there = density(context, shift);
    if (isfinite(there) && !(there - here < depth)) {
      if (c->iteration < c->warmup)
        *width += (4 * fabs(shift) - *width) / 16;
      return shift;
    }
    *(shift < 0 ? &lower : &upper) = shift;
  }
  return 0;
}
