/* Learns the metric from draws and gradients together, as nuts-rs does. For a
 * normal target the draws have its covariance C and the gradients its inverse,
 * so the C that maps one scatter onto the other is exact from very few draws.
 *
 * Directions found in few draws are partly noise. So every third draw is held
 * out, and the variance along each direction is measured on those. */
#include <math.h>
#include <string.h>

#include "math/eigen.h"
#include "math/linalg.h"
#include "samplers/metric.h"

/* Keeps both scatters positive definite. */
static const double RIDGE = 1e-9;
enum { LEAST_FOR_DIRECTIONS = 9 };

typedef struct {
  const vector_space *space;
  double *pairs;
  size_t count;
} window;

enum { DRAW, GRADIENT };

static double *member(const window *w, size_t index, size_t kind) {
  return w->pairs + (2 * index + kind) * w->space->n;
}

static bool held_out(size_t index) { return index % 3 == 1; }

static size_t most_basis(size_t dim) {
  const size_t memory = metric_memory(dim), fitted = memory - memory / 3;
  return dim < 2 * fitted ? dim : 2 * fitted;
}

size_t metric_learn_work(const vector_space *space) {
  const size_t size = most_basis(space->dim);
  return (size + 2) * space->n + size * (2 * size + 4);
}

/* Centres one kind of member, and sums its squares by coordinate. */
static void centre(const window *w, size_t kind, double *squares) {
  const vector_space *s = w->space;
  for (size_t i = 0; i < s->dim; i++) {
    const double first = member(w, 0, kind)[i];
    double mean = 0;
    for (size_t j = 0; j < w->count; j++)
      mean += (member(w, j, kind)[i] -= first) / (double)w->count;
    squares[i] = 0;
    for (size_t j = 0; j < w->count; j++) {
      const double x = member(w, j, kind)[i] -= mean;
      squares[i] += x * x;
    }
  }
}

/* Sets the scales, and puts the window in their units. */
static void learn_scales(const metric *m, const window *w, double *work) {
  double *draws = work, *gradients = work + w->space->n;
  centre(w, DRAW, draws);
  centre(w, GRADIENT, gradients);
  for (size_t i = 0; i < w->space->dim; i++) {
    /* Where the gradient hardly varies, as on a flat or linear stretch, only
     * the draws give a scale. */
    const double spread = sqrt(draws[i] / (double)w->count);
    const double scale = fmin(sqrt(sqrt(draws[i]) / sqrt(gradients[i])),
                              fmax(10 * m->scale[i], 3 * spread));
    if (scale > 0 && isfinite(scale) && spread > 0)
      m->scale[i] = scale;
    for (size_t j = 0; j < w->count; j++) {
      member(w, j, DRAW)[i] /= m->scale[i];
      member(w, j, GRADIENT)[i] *= m->scale[i];
    }
  }
}

/* An orthonormal basis of the fitted draws and gradients. Returns its size. */
static size_t find_basis(const window *w, double *basis) {
  const vector_space *s = w->space;
  size_t size = 0;
  for (size_t j = 0; j < 2 * w->count && size < most_basis(s->dim); j++) {
    if (held_out(j / 2))
      continue;
    double *next = basis + size * s->n;
    memcpy(next, member(w, j / 2, j % 2), s->n * sizeof(double));
    const double before = s->inner(next, next, s->n);
    /* A second pass removes what rounding left of the first. */
    for (size_t k = 0; k < 2 * size; k++) {
      const double *earlier = basis + (k % size) * s->n;
      s->add_multiple(next, -s->inner(earlier, next, s->n), earlier, s->n);
    }
    const double after = s->inner(next, next, s->n);
    if (!(after > 1e-20 * before))
      continue;
    for (size_t i = 0; i < s->dim; i++)
      next[i] /= sqrt(after);
    size++;
  }
  return size;
}

/* A subspace, and room to work in it. */
typedef struct {
  const double *basis;
  size_t size;
  double *x;
} subspace;

static void project(const window *w, const subspace *sub, size_t j,
                    size_t kind) {
  const vector_space *s = w->space;
  for (size_t k = 0; k < sub->size; k++)
    sub->x[k] = s->inner(sub->basis + k * s->n, member(w, j, kind), s->n);
}

static void add_outer(double *lower, const double *x, size_t size) {
  for (size_t j = 0; j < size; j++) {
    for (size_t i = j; i < size; i++)
      lower[i + j * size] += x[i] * x[j];
  }
}

/* Adds L' x x' L to `lower`, for the x of the subspace. */
static void add_transformed(double *lower, const double *factor,
                            const subspace *sub) {
  const size_t size = sub->size;
  for (size_t k = 0; k < size; k++)
    sub->x[k] = dot(factor + k * (size + 1), sub->x + k, size - k);
  add_outer(lower, sub->x, size);
}

/* With L L' the gradients' scatter and X the draws', C = L'^-1 (L' X L)^(1/2)
 * L^-1. Leaves the eigenvectors of C in `factor`. */
static bool find_directions(const window *w, const subspace *sub,
                            double *factor, double *middle, double *values) {
  const size_t size = sub->size;
  memset(factor, 0, size * size * sizeof(double));
  memset(middle, 0, size * size * sizeof(double));
  for (size_t k = 0; k < size; k++)
    factor[k * (size + 1)] = RIDGE;
  for (size_t j = 0; j < w->count; j++) {
    if (!held_out(j)) {
      project(w, sub, j, GRADIENT);
      add_outer(factor, sub->x, size);
    }
  }
  if (!cholesky(factor, size))
    return false;
  for (size_t j = 0; j < w->count; j++) {
    if (!held_out(j)) {
      project(w, sub, j, DRAW);
      add_transformed(middle, factor, sub);
    }
  }
  for (size_t k = 0; k < size; k++) {
    memset(sub->x, 0, size * sizeof(double));
    sub->x[k] = sqrt(RIDGE);
    add_transformed(middle, factor, sub);
  }
  if (!symmetric_eigen(middle, size, values, sub->x))
    return false;
  for (size_t k = 0; k < size; k++) {
    double *column = middle + k * size;
    const double root = sqrt(sqrt(fmax(values[k], RIDGE * RIDGE)));
    lower_transpose_solve(factor, size, column);
    for (size_t i = 0; i < size; i++)
      column[i] *= root;
  }
  memset(factor, 0, size * size * sizeof(double));
  for (size_t k = 0; k < size; k++)
    add_outer(factor, middle + k * size, size);
  return symmetric_eigen(factor, size, values, sub->x);
}

static double held_out_variance(const window *w, const double *direction) {
  const vector_space *s = w->space;
  double squares[2] = {0};
  for (size_t j = 0; j < 2 * w->count; j++) {
    if (held_out(j / 2)) {
      const double x = s->inner(direction, member(w, j / 2, j % 2), s->n);
      squares[j % 2] += x * x;
    }
  }
  return sqrt(squares[DRAW] / squares[GRADIENT]);
}

void metric_learn(const metric *m, double *pairs, size_t count, double *work) {
  const vector_space *s = m->space;
  const window w = {s, pairs, count};
  learn_scales(m, &w, work);
  memset(m->variances, 0, m->most_rank * sizeof(double));
  if (count < LEAST_FOR_DIRECTIONS || s->dim == 1)
    return;

  const size_t size = find_basis(&w, work);
  double *vectors = work + size * s->n, *spare = vectors + size * size;
  double *values = spare + size * size;
  const subspace sub = {work, size, values + size};
  if (!find_directions(&w, &sub, vectors, spare, values))
    return;

  /* The most extreme directions first, from both ends. */
  const double worthwhile = log(s->dim <= 16 ? 1.4 : 2);
  for (size_t low = 0, high = size, rank = 0;
       low < high && rank < m->most_rank;) {
    const size_t k = values[low] * values[high - 1] < 1 ? low++ : --high;
    double *direction = m->directions + rank * s->n;
    memset(direction, 0, s->n * sizeof(double));
    for (size_t i = 0; i < size; i++)
      s->add_multiple(direction, vectors[i + k * size], sub.basis + i * s->n,
                      s->n);
    const double variance = held_out_variance(&w, direction);
    if (isfinite(log(variance)) && fabs(log(variance)) > worthwhile)
      m->variances[rank++] = fmin(fmax(variance, 1e-10), 1e10);
  }
}
