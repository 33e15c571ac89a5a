#include "samplers/metric.h"

#include "random/variates.h"

/* Up to here a full covariance costs little beside a gradient. */
enum { DENSE_DIM = 128, LOW_RANK = 24 };

static size_t most_rank(size_t dim) {
  return dim <= DENSE_DIM ? dim : LOW_RANK;
}

size_t metric_memory(size_t dim) { return dim <= DENSE_DIM ? 256 : 96; }

size_t metric_size(const vector_space *space) {
  return space->n + most_rank(space->dim) * (space->n + 1);
}

metric metric_at(double *state, const vector_space *space) {
  const size_t rank = most_rank(space->dim), n = space->n;
  return (metric){space, rank, state, state + n, state + n + rank * n};
}

static void stretch(const metric *m, size_t k, double factor, double *x) {
  const vector_space *s = m->space;
  const double *direction = m->directions + k * s->n;
  s->add_multiple(x, (factor - 1) * s->inner(direction, x, s->n), direction,
                  s->n);
}

void metric_apply(const metric *m, const double *x, double *to) {
  const vector_space *s = m->space;
  s->multiply(to, x, m->scale, s->n);
  for (size_t k = 0; k < m->most_rank && m->variances[k] > 0; k++)
    stretch(m, k, m->variances[k], to);
  s->multiply(to, to, m->scale, s->n);
}

void draw_momentum(const metric *m, stream *rng, double *momentum) {
  const size_t dim = m->space->dim;
  for (size_t i = 0; i < m->space->n; i++)
    momentum[i] = i < dim ? random_normal(rng) : 0;
  for (size_t k = 0; k < m->most_rank && m->variances[k] > 0; k++)
    stretch(m, k, 1 / sqrt(m->variances[k]), momentum);
  for (size_t i = 0; i < dim; i++)
    momentum[i] /= m->scale[i];
}
