/* A frame is a chain's running guess at the target's centre and covariance, in
 * free coordinates: u = centre + factor z. The adaptive sampler moves in z,
 * where the target is roughly standard normal, and improves the frame from what
 * it sees there. So no sum ever mixes parameters of very different scales. */
#ifndef ERGODIC_SAMPLERS_FRAME_H
#define ERGODIC_SAMPLERS_FRAME_H

#include <stdbool.h>
#include <stddef.h>

/* A view of doubles in the chain's state. */
typedef struct {
  size_t dim;
  double *centre, *factor;
  double *z; /* where the chain is */
  /* What a window has seen: a count, and the mean, scatter matrix and summed
   * squared jumps of z. */
  double *count, *mean, *scatter, *jumps;
} frame;

static inline size_t frame_size(size_t dim) {
  return 2 * dim * dim + 4 * dim + 1;
}

static inline frame frame_at(double *state, size_t dim) {
  double *z = state + dim + dim * dim, *mean = z + dim + 1;
  return (frame){dim,     state, state + dim, z,
                 z + dim, mean,  mean + dim,  mean + dim + dim * dim};
}

void frame_point(const frame *f, const double *z, double *u);

/* Adds the chain's place to the window. `work` holds dim doubles. */
void frame_observe(const frame *f, double *work);

void frame_forget(const frame *f);

/* Refits the frame to a window of `iterations`, as far as the window can tell
 * it from independent axes with the sds `expected`. */
void frame_refit(const frame *f, const double *expected, double iterations);

/* Refits the frame's shape to the log density's curvature, whose negative is in
 * the lower triangle of `scatter`. Where that is positive definite, it returns
 * true and turns the slope in `mean` into Newton's step, in the new z. `work`
 * holds dim * dim doubles. */
bool frame_refit_curvature(const frame *f, double *work);

/* Moves the centre to the point `z`, which must not be the chain's own. */
void frame_recentre(const frame *f, const double *z, double *work);

#endif
