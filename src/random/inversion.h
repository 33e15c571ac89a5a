/* Numerical inversion of a density that is known at sorted points. Each gap
 * between two of them is a piece, on which the density is a cubic. */
#ifndef ERGODIC_RANDOM_INVERSION_H
#define ERGODIC_RANDOM_INVERSION_H

#include <stddef.h>

typedef struct {
  const double *x;
  /* Inf marks a pole, or a bound, which may be one. */
  const double *log_density;
  size_t count;
} density_points;

typedef struct {
  double from, to;
  /* The density's coefficients in t, from 0 to 1, over which it sums to 1. */
  double cubic[4];
} piece;

/* The log of a mass that no gap's much exceeds. */
double largest_log_mass(const density_points *points);

/* Fits the gap after point i. Its mass, and an estimate of the error in that,
 * are in units of exp(log_unit). */
piece fit_piece(const density_points *points, size_t i, double log_unit,
                double *mass, double *error);

/* The point with a `share` of the piece's mass below it. */
double piece_quantile(const piece *p, double share);

#endif
