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
  /* What a window has seen of z: a count, the mean, the latest, the summed
   * squared jumps and the scatter matrix. */
  double *count, *mean, *latest, *jumps, *scatter;
} frame;

static inline size_t frame_size(size_t dim) {
  return 2 * dim * dim + 5 * dim + 1;
}

static inline frame frame_at(double *state, size_t dim) {
  double *z = state + dim + dim * dim, *mean = z + dim + 1;
  return (frame){dim,        state,          state + dim,   z, z + dim, mean,
                 mean + dim, mean + 2 * dim, mean + 3 * dim};
}

void frame_point(const frame *f, const double *z, double *u);

/* The unit vector in z along which one parameter alone changes. Returns the
 * share of that parameter's variance that the others leave unexplained. */
double frame_axis(const frame *f, size_t parameter, double *axis);

/* Adds the chain's place to the window, pulled to within `radius` of the mean.
 * `work` holds dim doubles. */
void frame_observe(const frame *f, double radius, double *work);

void frame_forget(const frame *f);

/* Refits the frame to the window, as far as that can tell
 * it from independent axes with the sds `expected`. */
void frame_refit(const frame *f, const double *expected);

/* Refits the frame's shape to the log density's curvature, whose negative is in
 * the lower triangle of `scatter`. Unless `concave_only`, a bend of the wrong
 * sign counts by its size. If it returns true, the slope in `mean` has become
 * Newton's step, in the new z. `work` holds dim * (dim + 2) doubles. */
bool frame_refit_curvature(const frame *f, bool concave_only, double *work);

/* Moves the centre to the point `z`, which must not be the chain's own. */
void frame_recentre(const frame *f, const double *z, double *work);

#endif
