#include "math/eigen.h"

#include <math.h>

#include <R_ext/Lapack.h>

bool symmetric_eigen(double *a, size_t n, double *values, double *work) {
  if (n == 0)
    return true;
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j; i < n; i++) {
      if (!isfinite(a[i + j * n]))
        return false;
    }
  }
  const int order = (int)n, room = 3 * order;
  int failed = 0;
  F77_CALL(dsyev)
  ("V", "L", &order, a, &order, values, work, &room, &failed FCONE FCONE);
  return !failed;
}
