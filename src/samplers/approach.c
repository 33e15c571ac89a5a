/* Each coordinate strides uphill by a length of its own, which doubles while
 * its slope keeps its sign. So neither scale nor distance matters much. */
#include "samplers/approach.h"

#include <string.h>

enum { MOST_STRIDES = 120 };

/* In log density per parameter: more than the neck of a funnel can offer. */
static const double HOPELESS = 1000;

/* Returns the gain that the new strides promise. */
static double adapt_strides(const point *best, const point *trial,
                            double *stride, size_t dim) {
  const bool climbed = *trial->log_target > *best->log_target;
  const bool smooth = isfinite(*trial->log_target);
  double promise = 0;
  for (size_t i = 0; i < dim; i++) {
    const bool onward =
        smooth && (trial->gradient[i] > 0) == (best->gradient[i] > 0);
    stride[i] *= !onward ? 0.4 : climbed ? 2 : 0.8;
    promise += stride[i] * fabs(best->gradient[i]);
  }
  return promise;
}

bool approach_mode(const dynamics *d, const point *start, double *work) {
  const vector_space *s = &d->density->vectors;
  const size_t size = point_size(s), bytes = size * sizeof(double);
  const point best = point_at(work, s), trial = point_at(work + size, s);
  double *stride = work + 2 * size;
  memcpy(best.x, start->x, bytes);
  memcpy(trial.x, start->x, bytes);
  for (size_t i = 0; i < s->dim; i++)
    stride[i] = 0.1;

  for (int strides = 0; strides < MOST_STRIDES; strides++) {
    for (size_t i = 0; i < s->dim; i++)
      trial.u[i] = best.u[i] + copysign(stride[i], best.gradient[i]);
    if (!evaluate_point(d, &trial))
      return false;
    const double promise = adapt_strides(&best, &trial, stride, s->dim);
    if (*trial.log_target > *best.log_target &&
        isfinite(s->inner(trial.gradient, trial.gradient, s->n)))
      memcpy(best.x, trial.x, bytes);
    else if (promise < 1)
      break;
  }
  if (*best.log_target - *start->log_target > HOPELESS * (double)s->dim)
    memcpy(start->x, best.x, bytes);
  return true;
}
