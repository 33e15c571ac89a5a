/* Reflections make the matrix tridiagonal, and shifted QR steps then make it
 * diagonal: Golub and Van Loan (2013), Matrix Computations, section 8.3. */
#include "math/eigen.h"

#include <float.h>
#include <math.h>

#include "math/linalg.h"

/* `beside[j]` joins rows j and j + 1. `vectors` gathers the changes of axes. */
typedef struct {
  size_t n;
  double *diagonal, *beside, *vectors;
} tridiagonal;

/* Replaces the lower triangle of the m by m block B, whose columns are n apart,
 * by that of H B H, where H = I - v v'. */
static void reflect_block(double *block, size_t m, size_t n, const double *v,
                          double *w) {
  for (size_t i = 0; i < m; i++)
    w[i] = 0;
  for (size_t j = 0; j < m; j++) {
    const double *column = block + j * (n + 1);
    w[j] += dot(column, v + j, m - j);
    add_multiple(w + j + 1, v[j], column + 1, m - j - 1);
  }
  add_multiple(w, -dot(w, v, m) / 2, v, m);
  for (size_t j = 0; j < m; j++) {
    add_multiple(block + j * (n + 1), -w[j], v + j, m - j);
    add_multiple(block + j * (n + 1), -v[j], w + j, m - j);
  }
}

/* Turns x into the v whose reflection takes x to the first axis, and returns
 * where on that axis. v is zero if x is there already. */
static double make_reflection(double *x, size_t m) {
  const double first = x[0], rest = dot(x + 1, x + 1, m - 1);
  const bool aligned = rest < DBL_MIN / DBL_EPSILON;
  const double length = copysign(sqrt(first * first + rest), first);
  const double scale = aligned ? 0 : 1 / sqrt(length * (length + first));
  x[0] += length;
  for (size_t i = 0; i < m; i++)
    x[i] *= scale;
  return aligned ? first : -length;
}

/* Each reflection waits in the column that it cleared, until all are multiplied
 * together from the last to the first. */
static void make_tridiagonal(const tridiagonal *t, double *work) {
  const size_t n = t->n;
  double *a = t->vectors;
  for (size_t j = 0; j + 1 < n; j++) {
    double *v = a + j * (n + 1) + 1;
    t->beside[j] = make_reflection(v, n - j - 1);
    reflect_block(v + n, n - j - 1, n, v, work);
  }
  for (size_t j = n; j-- > 0;) {
    const double *v = a + j * (n + 1) + 1;
    for (size_t k = j + 1; k < n; k++) {
      double *column = a + k * n + j + 1;
      add_multiple(column, -dot(column, v, n - j - 1), v, n - j - 1);
    }
    t->diagonal[j] = a[j * (n + 1)];
    for (size_t i = 0; i < n; i++)
      a[i + j * n] = i == j;
  }
}

static void rotate(double *restrict x, double *restrict y, double c, double s,
                   size_t n) {
  size_t i = 0;
  for (; i + 2 <= n; i += 2) {
    const double x0 = x[i], x1 = x[i + 1], y0 = y[i], y1 = y[i + 1];
    x[i] = c * x0 + s * y0, x[i + 1] = c * x1 + s * y1;
    y[i] = c * y0 - s * x0, y[i + 1] = c * y1 - s * x1;
  }
  if (i < n) {
    const double x0 = x[i];
    x[i] = c * x0 + s * y[i];
    y[i] = c * y[i] - s * x0;
  }
}

/* One step on rows `first` to `last`, with Wilkinson's shift. Each rotation
 * chases a stray element one row further down. */
static void qr_step(const tridiagonal *t, size_t first, size_t last) {
  double *d = t->diagonal, *e = t->beside;
  const double half = (d[last - 1] - d[last]) / 2, end = e[last - 1];
  const double root = copysign(sqrt(half * half + end * end), half);
  double x = d[first] - d[last] + end * end / (half + root), stray = e[first];
  for (size_t j = first; j < last; j++) {
    const double squares = x * x + stray * stray;
    const double r = squares > 1e-280 ? sqrt(squares) : hypot(x, stray);
    const double c = r > 0 ? x / r : 1, s = r > 0 ? stray / r : 0;
    if (j > first)
      e[j - 1] = r;
    const double turned = s * (d[j + 1] - d[j]) + 2 * c * e[j];
    d[j] += s * turned;
    d[j + 1] -= s * turned;
    x = e[j] = c * turned - e[j];
    if (j + 1 < last) {
      stray = s * e[j + 1];
      e[j + 1] *= c;
    }
    rotate(t->vectors + j * t->n, t->vectors + (j + 1) * t->n, c, s, t->n);
  }
}

static bool splits_after(const tridiagonal *t, size_t j) {
  const double *d = t->diagonal + j;
  return fabs(t->beside[j]) <=
         DBL_EPSILON / 2 * (fabs(d[0]) + fabs(d[1])) + 1e-140;
}

static bool make_diagonal(const tridiagonal *t) {
  size_t steps = 0;
  for (size_t last = t->n - 1; last > 0;) {
    size_t first = last;
    while (first > 0 && !splits_after(t, first - 1))
      first--;
    if (first == last)
      last--;
    else if (steps++ < 30 * t->n)
      qr_step(t, first, last);
    else
      return false;
  }
  return true;
}

static void sort_axes(const tridiagonal *t) {
  const size_t n = t->n;
  double *d = t->diagonal;
  for (size_t j = 0; j < n; j++) {
    size_t least = j;
    for (size_t k = j + 1; k < n; k++)
      least = d[k] < d[least] ? k : least;
    if (least != j) {
      const double held = d[j];
      d[j] = d[least];
      d[least] = held;
      rotate(t->vectors + j * n, t->vectors + least * n, 0, 1, n);
    }
  }
}

bool symmetric_eigen(double *a, size_t n, double *values, double *work) {
  double largest = DBL_MIN;
  for (size_t j = 0; j < n; j++) {
    for (size_t i = j; i < n; i++) {
      if (!isfinite(a[i + j * n]))
        return false;
      largest = fmax(largest, fabs(a[i + j * n]));
    }
  }
  /* A power of two keeps squares in range, and rounds nothing. */
  const double scale = ldexp(1, -ilogb(largest));
  for (size_t j = 0; j < n; j++)
    for (size_t i = j; i < n; i++)
      a[i + j * n] *= scale;
  const tridiagonal t = {n, values, work, a};
  make_tridiagonal(&t, work + n);
  if (n > 0 && !make_diagonal(&t))
    return false;
  sort_axes(&t);
  for (size_t j = 0; j < n; j++)
    values[j] /= scale;
  return true;
}
