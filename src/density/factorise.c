/* Instructions that factor a matrix, by the LAPACK routines that R calls. The
 * adjoints are those of Giles (2008) and, for chol, Murray (2016). */
#include <float.h>
#include <math.h>
#include <string.h>

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>

#include "density/frame.h"

size_t scratch_cells(const instruction *ins) {
  const size_t n = (size_t)ins->n, m = (size_t)ins->m;
  switch (ins->kind) {
  case KIND_chol:
  case KIND_log_det:
    return n * (2 * n + 6);
  case KIND_solve:
  case KIND_backsolve:
    return n * (n + m + 6);
  default:
    return 0;
  }
}

/* The scratch: a factor, LAPACK's work space, and a right-hand side. */
typedef struct {
  int n, m;
  size_t order, square, sides;
  double *factor, *work, *side;
  int *pivots, *int_work;
} workspace;

static workspace workspace_of(const frame *f) {
  const size_t n = (size_t)f->ins->n;
  double *factor = f->memory->scratch, *work = factor + n * n;
  return (workspace){.n = f->ins->n,
                     .m = f->ins->m,
                     .order = n,
                     .square = n * n,
                     .sides = n * (size_t)f->ins->m,
                     .factor = factor,
                     .work = work,
                     .pivots = (int *)(work + 4 * n),
                     .int_work = (int *)(work + 5 * n),
                     .side = work + 6 * n};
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

/* Solves for m columns by an upper triangle, on the "L"eft or the "R"ight. */
static void divide(const char *side, bool transpose, const double *upper,
                   double *x, int n, int m) {
  const double one = 1;
  F77_CALL(dtrsm)
  (side, "U", transpose ? "T" : "N", "N", &n, &m, &one, upper, &n, x,
   &n FCONE FCONE FCONE FCONE);
}

static bool factor_lu(const workspace *w, const double *matrix) {
  int info;
  copy(w->factor, matrix, w->square);
  F77_CALL(dgetf2)(&w->n, &w->n, w->factor, &w->n, w->pivots, &info);
  return info == 0;
}

static void solve_lu(const workspace *w, const char *transpose, double *x,
                     int m) {
  int info;
  F77_CALL(dgetrs)
  (transpose, &w->n, &m, w->factor, &w->n, w->pivots, x, &w->n, &info FCONE);
}

void chol_forward(const frame *f) {
  const workspace w = workspace_of(f);
  for (size_t j = 0; j < w.order; j++)
    for (size_t i = 0; i < w.order; i++)
      f->out[i + j * w.order] = i <= j ? f->in[0][i + j * w.order] : 0;
  int info;
  F77_CALL(dpotf2)("U", &w.n, f->out, &w.n, &info FCONE);
  f->out[w.square] = info != 0;
}

void chol_backward(const frame *f) {
  const workspace w = workspace_of(f);
  const size_t n = w.order;
  if (!f->in_adjoint[0] || is_zero(f->out_adjoint, w.square))
    return;
  /* The upper triangle of adjoint(U) U', with its diagonal halved. */
  double *s = w.factor;
  memset(s, 0, w.square * sizeof(double));
  for (size_t j = 0; j < n; j++) {
    for (size_t k = j; k < n; k++)
      for (size_t i = 0; i <= j; i++)
        s[i + j * n] += f->out_adjoint[i + k * n] * f->out[j + k * n];
    s[j + j * n] /= 2;
  }
  divide("L", false, f->out, s, w.n, w.n);
  divide("R", true, f->out, s, w.n, w.n);
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i <= j; i++)
      f->in_adjoint[0][i + j * n] += s[i + j * n] + (i < j ? s[j + i * n] : 0);
}

/* As in solve(), by the estimate of the condition number. */
static bool is_singular(const workspace *w, const double *matrix) {
  const double norm =
      F77_CALL(dlange)("1", &w->n, &w->n, matrix, &w->n, w->work FCONE);
  if (!isfinite(norm) || !factor_lu(w, matrix))
    return true;
  double reciprocal;
  int info;
  F77_CALL(dgecon)
  ("1", &w->n, w->factor, &w->n, &norm, &reciprocal, w->work, w->int_work,
   &info FCONE);
  return !(reciprocal >= DBL_EPSILON);
}

void solve_forward(const frame *f) {
  const workspace w = workspace_of(f);
  const bool singular = is_singular(&w, f->in[0]);
  copy(f->out, f->in[1], w.sides);
  if (!singular)
    solve_lu(&w, "N", f->out, w.m);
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
  solve_lu(&w, "T", w.side, w.m);
  pass_back(f, &w, w.side, f->out, false);
}

void backsolve_forward(const frame *f) {
  const workspace w = workspace_of(f);
  copy(f->out, f->in[1], w.sides);
  divide("L", f->ins->k, f->in[0], f->out, w.n, w.m);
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
  divide("L", !transposed, f->in[0], w.side, w.n, w.m);
  pass_back(f, &w, transposed ? f->out : w.side, transposed ? w.side : f->out,
            true);
}

void log_det_forward(const frame *f) {
  const workspace w = workspace_of(f);
  const bool regular = factor_lu(&w, f->in[0]);
  double modulus = regular ? 0 : -INFINITY, sign = 1;
  for (size_t i = 0; regular && i < w.order; i++) {
    const double pivot = w.factor[i * (w.order + 1)];
    modulus += log(fabs(pivot));
    if ((pivot < 0) != (w.pivots[i] != (int)i + 1))
      sign = -sign;
  }
  f->out[0] = modulus;
  f->out[1] = sign;
}

void log_det_backward(const frame *f) {
  const workspace w = workspace_of(f);
  if (!f->in_adjoint[0] || *f->out_adjoint == 0 || !factor_lu(&w, f->in[0]))
    return;
  for (size_t i = 0; i < w.square; i++)
    w.side[i] = i % (w.order + 1) == 0 ? *f->out_adjoint : 0;
  solve_lu(&w, "T", w.side, w.n);
  for (size_t i = 0; i < w.square; i++)
    f->in_adjoint[0][i] += w.side[i];
}
