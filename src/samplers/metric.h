/* NUTS's guess at the target's covariance: a scale for each coordinate and then
 * a variance along each of a few orthonormal directions. */
#ifndef ERGODIC_SAMPLERS_METRIC_H
#define ERGODIC_SAMPLERS_METRIC_H

#include "random/stream.h"
#include "samplers/vectors.h"

/* A view of doubles in the chain's state. */
typedef struct {
  const vector_space *space;
  size_t most_rank;
  double *scale, *directions;
  double *variances; /* a zero ends the directions in use */
} metric;

/* In doubles. */
size_t metric_size(const vector_space *space);

metric metric_at(double *state, const vector_space *space);

/* The covariance times x. */
void metric_apply(const metric *m, const double *x, double *to);

/* Normal, with the inverse of the covariance. */
void draw_momentum(const metric *m, stream *rng, double *momentum);

/* The most recent draws that metric_learn() can use. */
size_t metric_memory(size_t dim);

/* In doubles. */
size_t metric_learn_work(const vector_space *space);

/* Learns from `count` points, each followed by the log density's gradient
 * there. It overwrites them. */
void metric_learn(const metric *m, double *pairs, size_t count, double *work);

#endif
