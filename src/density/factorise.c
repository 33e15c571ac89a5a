/* Instructions that factor a matrix, and fail where R's would. The adjoints are
 * those of Giles (2008), Collected matrix derivative results. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "density/frame.h"
#include "math/eigen.h"
#include "math/linalg.h"
#include "math/lu.h"

size_t scratch_cells(const instruction *ins) {
  const size_t n = (size_t)ins->n, m = (size_t)ins->m;
  switch (ins->kind) {
  case KIND_chol:
  case KIND_log_det:
  case KIND_eigen:
    return n * (n + 3);
  case KIND_solve:
  case KIND_backsolve:
    return n * (n + m + 3);
  default:
    return 0;
  }
}

/* The scratch: a factor, two vectors to work in, and a right-hand side. */
typedef struct {
  size_t order, square, sides;
  double *factor, *work, *side;
  lu_matrix lu;
} workspace;

static workspace workspace_of(const frame *f) {
  const size_t n = (size_t)f->ins->n;
  double *factor = f->memory->scratch, *work = factor + n * n;
  return (workspace){.order = n,
                     .square = n * n,
                     .sides = n * (size_t)f->ins->m,
                     .factor = factor,
                     .work = work,
                     .lu = {n, factor, (uint32_t *)(work + 2 * n)},
                     .side = work + 3 * n};
}

static void copy(double *to, const double *from, size_t count) {
  memmove(to, from, count * sizeof(double));
}

static bool is_zero(const double *x, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (x[i] != 0)
      return false;
  return true;
}

static void divide_by_triangle(const frame *f, bool transpose, double *x) {
  const workspace w = workspace_of(f);
  for (size_t c = 0; c < w.sides; c += w.order)
    (transpose ? upper_transpose_solve : upper_solve)(f->in[0], w.order, x + c);
}

static bool factor_lu(const workspace *w, const double *matrix) {
  copy(w->factor, matrix, w->square);
  return lu_factor(&w->lu);
}

/* R reads the upper triangle, and gives an upper factor. */
void chol_forward(const frame *f) {
  const workspace w = workspace_of(f);
  const size_t n = w.order;
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i <= j; i++)
      w.factor[j + i * n] = f->in[0][i + j * n];
  f->out[w.square] = !unbounded_cholesky(w.factor, n);
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++)
      f->out[i + j * n] = i <= j ? w.factor[j + i * n] : 0;
}

/* The factorisation's own loops, run backwards. */
void chol_backward(const frame *f) {
  const workspace w = workspace_of(f);
  const size_t n = w.order;
  if (!f->in_adjoint[0] || is_zero(f->out_adjoint, w.square))
    return;
  copy(w.factor, f->out_adjoint, w.square);
  for (size_t j = n; j-- > 0;) {
    const double *u_j = f->out + j * n;
    double *g_j = w.factor + j * n;
    for (size_t i = j + 1; i-- > 0;) {
      const double *u_i = f->out + i * n;
      double *g_i = w.factor + i * n;
      const double g = g_j[i] / (i == j ? 2 * u_i[i] : u_i[i]);
      f->in_adjoint[0][i + j * n] += g;
      g_i[i] -= g * u_j[i];
      for (size_t k = 0; k < i; k++) {
        g_j[k] -= g * u_i[k];
        g_i[k] -= g * u_j[k];
      }
    }
  }
}

/* As in solve(), by the estimate of the condition number. */
static bool is_singular(const workspace *w, const double *matrix) {
  double norm = 0;
  for (size_t c = 0; c < w->square; c += w->order) {
    const double column = one_norm(matrix + c, w->order);
    if (!isfinite(column))
      return true;
    norm = fmax(norm, column);
  }
  return !factor_lu(w, matrix) ||
         !(norm * lu_inverse_norm(&w->lu, w->work) <= 1 / DBL_EPSILON);
}

void solve_forward(const frame *f) {
  const workspace w = workspace_of(f);
  const bool singular = is_singular(&w, f->in[0]);
  copy(f->out, f->in[1], w.sides);
  for (size_t c = 0; !singular && c < w.sides; c += w.order)
    lu_solve(&w.lu, f->out + c);
  f->out[w.sides] = singular;
}

/* With w->side the adjoint of the right-hand side, the matrix's is -left
 * right', of which a triangular matrix takes the upper part. */
static void pass_back(const frame *f, const workspace *w, const double *left,
                      const double *right, bool triangular) {
  const size_t n = w->order;
  for (size_t i = 0; f->in_adjoint[1] && i < w->sides; i++)
    f->in_adjoint[1][i] += w->side[i];
  for (size_t c = 0; f->in_adjoint[0] && c < w->sides; c += n)
    for (size_t j = 0; j < n; j++)
      for (size_t i = 0; i < (triangular ? j + 1 : n); i++)
        f->in_adjoint[0][i + j * n] -= chain(left[c + i], right[c + j]);
}

void solve_backward(const frame *f) {
  const workspace w = workspace_of(f);
  if (is_zero(f->out_adjoint, w.sides) || !factor_lu(&w, f->in[0]))
    return;
  copy(w.side, f->out_adjoint, w.sides);
  for (size_t c = 0; c < w.sides; c += w.order)
    lu_transpose_solve(&w.lu, w.side + c);
  pass_back(f, &w, w.side, f->out, false);
}

void backsolve_forward(const frame *f) {
  const workspace w = workspace_of(f);
  copy(f->out, f->in[1], w.sides);
  divide_by_triangle(f, f->ins->k, f->out);
  f->out[w.sides] = 0;
  for (size_t i = 0; i < w.square; i += w.order + 1)
    if (f->in[0][i] == 0)
      f->out[w.sides] = 1;
}

void backsolve_backward(const frame *f) {
  const workspace w = workspace_of(f);
  const bool transposed = f->ins->k;
  if (is_zero(f->out_adjoint, w.sides))
    return;
  copy(w.side, f->out_adjoint, w.sides);
  divide_by_triangle(f, !transposed, w.side);
  pass_back(f, &w, transposed ? f->out : w.side, transposed ? w.side : f->out,
            true);
}

/* After the modulus and the sign come the factors and pivots, for the adjoint.
 */
void log_det_forward(const frame *f) {
  const workspace w = workspace_of(f);
  const bool regular = factor_lu(&w, f->in[0]);
  double modulus = regular ? 0 : -INFINITY, sign = 1;
  for (size_t i = 0; regular && i < w.order; i++) {
    const double pivot = w.factor[i * (w.order + 1)];
    modulus += log(fabs(pivot));
    if ((pivot < 0) != (w.lu.pivots[i] != i))
      sign = -sign;
    f->out[2 + w.square + i] = w.lu.pivots[i];
  }
  f->out[0] = modulus;
  f->out[1] = sign;
  copy(f->out + 2, w.factor, w.square);
}

void log_det_backward(const frame *f) {
  const workspace w = workspace_of(f);
  const size_t n = w.order;
  if (!f->in_adjoint[0] || *f->out_adjoint == 0 || !isfinite(*f->out))
    return;
  copy(w.factor, f->out + 2, w.square);
  for (size_t i = 0; i < n; i++) {
    const double row = f->out[2 + w.square + i];
    w.lu.pivots[i] = row >= 0 && row < (double)n ? (uint32_t)row : 0;
  }
  for (size_t j = 0; j < n; j++) {
    for (size_t i = 0; i < n; i++)
      w.work[i] = i == j;
    lu_solve(&w.lu, w.work);
    for (size_t i = 0; i < n; i++)
      f->in_adjoint[0][j + i * n] += *f->out_adjoint * w.work[i];
  }
}

/* Of the lower triangle, in rising order, with the vectors after them. */
void eigen_forward(const frame *f) {
  const workspace w = workspace_of(f);
  bool finite = true;
  for (size_t i = 0; i < w.square; i++)
    finite = finite && isfinite(f->in[0][i]);
  double *vectors = f->out + w.order;
  copy(vectors, f->in[0], w.square);
  vectors[w.square] =
      !finite || !symmetric_eigen(vectors, w.order, f->out, w.work);
}

void eigen_backward(const frame *f) {
  const size_t n = (size_t)f->ins->n;
  for (size_t k = 0; f->in_adjoint[0] && k < n; k++) {
    const double *v = f->out + n + k * n, g = f->out_adjoint[k];
    for (size_t j = 0; g != 0 && j < n; j++)
      for (size_t i = j; i < n; i++)
        f->in_adjoint[0][i + j * n] += (i == j ? g : 2 * g) * v[i] * v[j];
  }
}
