/* One block of a space, and the maps that each type of block has. */
#ifndef ERGODIC_SAMPLERS_CONSTRAINTS_H
#define ERGODIC_SAMPLERS_CONSTRAINTS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct constraint constraint;

typedef struct {
  const constraint *type;
  size_t size, dim;
  size_t order; /* the length of a vector, or the rows of a matrix */
  const double *lower, *upper;
} block;

/* Each does for a block what its namesake in space.h does for them all. */
struct constraint {
  /* Whether the values that follow from the others are right. May be NULL. */
  bool (*consistent)(const block *b, const double *x);
  void (*unconstrain)(const block *b, const double *x, double *u);
  double (*constrain)(const block *b, const double *u, double *x);
  void (*gradient)(const block *b, const double *u, const double *x,
                   double *by_x, double *by_u);
};

extern const constraint real_values, ordered_values, simplex_values,
    covariance_values, correlation_values;

/* How far a sum or a matrix that R has computed may be from exact. */
#define ROUNDING_ALLOWED 1e-8

#endif
