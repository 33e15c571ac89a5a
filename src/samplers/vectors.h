/* Arithmetic on NUTS's vectors, which are padded with zeros to whole lanes. */
#ifndef ERGODIC_SAMPLERS_VECTORS_H
#define ERGODIC_SAMPLERS_VECTORS_H

#include <stddef.h>

typedef struct {
  size_t dim, n; /* before and after padding */
  size_t values; /* of a point on the user's scale */
  /* y += a x */
  void (*add_multiple)(double *y, double a, const double *x, size_t n);
  void (*multiply)(double *to, const double *x, const double *y, size_t n);
  double (*inner)(const double *x, const double *y, size_t n);
} vector_space;

vector_space vector_space_of(size_t dim, size_t values);

#endif
