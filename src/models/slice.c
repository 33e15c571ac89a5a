#include "models/slice.h"

#include "random/variates.h"

enum { CENTRE, SPREAD };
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

/* Fast at first, to forget the start, and then slow, to average. */
static void learn(double *guide, double log_x, const chain *c) {
  const double rate = 2 * c->iteration < c->warmup ? 1.0 / 8 : 1.0 / 80;
  guide[SPREAD] += rate * (1.5 * fabs(log_x - guide[CENTRE]) - guide[SPREAD]);
  guide[CENTRE] += rate * (log_x - guide[CENTRE]);
}

/* The quantile slice sampler of Heiner, Johnson, Christensen and Dahl. The
 * slice is taken in v = z / sqrt(1 + z^2), where z is log(x) standardised by
 * the guide. A uniform v gives a t with two degrees of freedom, so the density
 * of v is nearly flat: the first proposal mostly lands, independently of where
 * the chain stood, and some proposals reach distant modes. */
double slice_factor(scaled_density *density, const void *context, double x,
                    double *guide, chain *c) {
  const double log_x = log(x);
  if (!(guide[SPREAD] > 0)) {
    guide[CENTRE] = log_x;
    guide[SPREAD] = 1;
  }
  const double from = (log_x - guide[CENTRE]) / guide[SPREAD];
  const double stretch = 1 + from * from, here = from / sqrt(stretch);
  const double level = density(context, 1), u = random_uniform(&c->rng);
  double lower = -1, upper = 1;
  for (int i = 0; i < MOST_SHRINKS; i++) {
    const double v = lower + (upper - lower) * random_uniform(&c->rng);
    const double room = (1 - v) * (1 + v), slope = room * stretch;
    const double shift = guide[SPREAD] * (v / sqrt(room) - from);
    const double factor = exp(shift), there = density(context, factor);
    if (isfinite(there) && !(there - level < log(u * slope * sqrt(slope)))) {
      if (c->iteration < c->warmup)
        learn(guide, log_x + shift, c);
      return factor;
    }
    *(v < here ? &lower : &upper) = v;
  }
  return 1;
}
