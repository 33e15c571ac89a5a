/* Adaptive Metropolis: a mix of a random walk, an independent multivariate t
 * and moves of one parameter, all in a frame that warm-up learns. adaptive.c
 * makes the moves, and tuning.c the warm-up. */
#ifndef ERGODIC_SAMPLERS_ADAPTIVE_H
#define ERGODIC_SAMPLERS_ADAPTIVE_H

#include "samplers/accept.h"
#include "samplers/frame.h"
#include "samplers/space.h"

typedef struct {
  target f;
  space space;
  bool barker;
} adaptive_model;

/* Warm-up measures only the first two. */
typedef enum { WALK, LEAP, SOLO, MEASURED_KINDS = SOLO } move_kind;

typedef struct {
  double log_target; /* the log density with the space's Jacobian */
  double walk_scale, leap_share, leap_df;
  /* In the current window, for each kind of move. */
  double tried[MEASURED_KINDS], accepted[MEASURED_KINDS],
      travelled[MEASURED_KINDS];
  double far_out; /* iterations of the window that were */
  double log_target_at_centre;
} tuning;

/* A chain's state and scratch, by name. The state opens with x, the point on
 * the user's scale followed by its log density. */
typedef struct {
  const adaptive_model *model;
  chain *chain;
  size_t size, dim;
  double *x;
  tuning *tuning;
  double *axis_scale;
  double *solo_share; /* the chance that each parameter moves alone */
  frame frame;
  /* A candidate: its z, its u, and its x and log density. */
  double *new_z, *new_u, *new_x;
  /* The memory of the warm-up. */
  double *axis_turns;
  double *spare; /* dim * (dim + 2) */
} walker;

/* The degrees of freedom of a leap on a light-tailed target. In many
 * dimensions, few would put most proposals at the wrong distance. */
static inline double light_df(size_t dim) { return 4 + (double)dim / 2; }

/* Evaluates the candidate at new_z. */
bool try_candidate(const walker *w, double *log_target);

void move_to_candidate(const walker *w, double log_target);

/* Fills new_z for a move of the mixture, and says which kind it is. */
move_kind propose_move(const walker *w, double *log_correction);

void start_tuning(const walker *w);
bool tuning_step(const walker *w);

#endif
