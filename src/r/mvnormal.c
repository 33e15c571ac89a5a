/* What the draws of a multivariate normal say about rows with missing cells. */
#include <math.h>
#include <string.h>

#include <R_ext/Random.h>

#include "math/linalg.h"
#include "models/conjugate-vector.h"
#include "models/residuals.h"
#include "r/values.h"

/* Multiplications between two looks for an interrupt. */
static const size_t PAUSE_WORK = 10000000;

typedef struct {
  size_t n, p, draws;
  const double *y;          /* n by p */
  const double *parameters; /* for each draw, a row of theta and Sigma */
  /* The current row's columns, the observed ones first, and in that order the
   * current draw's mean and factor. */
  size_t observed, *order;
  double *theta, *factor, log_constant;
  double *z; /* the observed cells, whitened */
  size_t work;
} row_walk;

static row_walk begin_walk(SEXP list) {
  inputs in = inputs_from(list);
  const size_t p = input_count(&in, "p", MOST_COLUMNS);
  input_require(p > 0, "p");
  const size_t n = input_length(&in, "y") / p;
  const size_t draws = input_length(&in, "parameters") / (p + p * p);
  input_require(n <= INT32_MAX && draws <= INT32_MAX, "y");
  return (row_walk){.n = n,
                    .p = p,
                    .draws = draws,
                    .y = input_reals(&in, "y", n * p),
                    .parameters =
                        input_reals(&in, "parameters", draws * (p + p * p)),
                    .order = run_alloc(p, sizeof(size_t)),
                    .theta = run_alloc(p, sizeof(double)),
                    .factor = run_alloc(p * p, sizeof(double)),
                    .z = run_alloc(p, sizeof(double))};
}

static bool is_missing(const row_walk *w, size_t row, size_t column) {
  return isnan(w->y[row + column * w->n]);
}

static bool starts_pattern(const row_walk *w, size_t row) {
  bool differs = row == 0;
  for (size_t j = 0; j < w->p && !differs; j++)
    differs = is_missing(w, row, j) != is_missing(w, row - 1, j);
  return differs;
}

static void factor_pattern(row_walk *w, size_t draw, size_t row) {
  const size_t p = w->p;
  const double *values = w->parameters + draw;
  w->observed = 0;
  for (size_t j = 0, last = p; j < p; j++)
    w->order[is_missing(w, row, j) ? --last : w->observed++] = j;
  for (size_t b = 0; b < p; b++) {
    w->theta[b] = values[w->order[b] * w->draws];
    for (size_t a = b; a < p; a++)
      w->factor[a + b * p] =
          values[(p + w->order[a] + w->order[b] * p) * w->draws];
  }
  w->log_constant = cholesky(w->factor, p) ? 0 : NAN;
  for (size_t a = 0; a < w->observed; a++)
    w->log_constant -= log(w->factor[a * (p + 1)]) + LOG_ROOT_2PI;
  w->work += p * p * p;
}

/* Rows that share a pattern share its factor, if they are adjacent. */
static void whiten_row(row_walk *w, size_t draw, size_t row) {
  if (starts_pattern(w, row))
    factor_pattern(w, draw, row);
  for (size_t a = 0; a < w->p; a++)
    w->z[a] =
        a < w->observed ? w->y[row + w->order[a] * w->n] - w->theta[a] : 0;
  lower_solve(w->factor, w->p, w->z);
  w->work += w->p * w->p + 30;
  if (w->work > PAUSE_WORK) {
    w->work = 0;
    R_CheckUserInterrupt();
  }
}

/* The log density of each row's observed cells, as draws by rows. */
SEXP r_mvnormal_log_density(SEXP list) {
  row_walk w = begin_walk(list);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)w.draws, (int)w.n));
  double *out = REAL(result);
  for (size_t draw = 0; draw < w.draws; draw++) {
    for (size_t row = 0; row < w.n; row++) {
      whiten_row(&w, draw, row);
      out[draw + row * w.draws] =
          w.log_constant - dot(w.z, w.z, w.observed) / 2;
    }
  }
  UNPROTECT(1);
  return result;
}

/* The rows, with their missing cells drawn by R's generator, as draws by rows
 * by columns. */
SEXP r_mvnormal_complete(SEXP list) {
  row_walk w = begin_walk(list);
  SEXP result =
      PROTECT(Rf_alloc3DArray(REALSXP, (int)w.draws, (int)w.n, (int)w.p));
  double *out = REAL(result);
  GetRNGstate();
  for (size_t draw = 0; draw < w.draws; draw++) {
    for (size_t row = 0; row < w.n; row++) {
      whiten_row(&w, draw, row);
      for (size_t a = w.observed; a < w.p; a++)
        w.z[a] = isnan(w.log_constant) ? NAN : norm_rand();
      lower_multiply(w.factor, w.p, w.z);
      for (size_t a = 0; a < w.p; a++) {
        const size_t cell = row + w.order[a] * w.n;
        out[draw + cell * w.draws] =
            a < w.observed ? w.y[cell] : w.theta[a] + w.z[a];
      }
    }
  }
  PutRNGstate();
  UNPROTECT(1);
  return result;
}

/* A matrix with the columns: mean, residual variance, and the covariance. */
SEXP r_mvnormal_spread(SEXP list) {
  inputs in = inputs_from(list);
  const size_t p = input_count(&in, "p", MOST_COLUMNS);
  const incomplete_data data = input_incomplete_data(&in, p);
  const double tolerance = input_real(&in, "tolerance");
  const double weight = input_real(&in, "weight");
  double *work = run_alloc(refine_work(p), sizeof(double));
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)p, (int)p + 2));
  const spread_estimate now = {.mean = REAL(result),
                               .residuals = REAL(result) + p,
                               .covariance = REAL(result) + 2 * p};
  memcpy(now.mean, data.centre, p * sizeof(double));
  memset(now.residuals, 0, p * sizeof(double));
  memcpy(now.covariance, input_reals(&in, "covariance", p * p),
         p * p * sizeof(double));
  for (size_t steps = input_count(&in, "steps", INT32_MAX);
       steps > 0 && refine_spread(&data, &now, weight, work) > tolerance;
       steps--)
    R_CheckUserInterrupt();
  UNPROTECT(1);
  return result;
}
