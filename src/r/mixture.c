/* EM and variational Bayes, and what a mixture's draws say about rows. */
#include <math.h>
#include <string.h>

#include "math/linalg.h"
#include "models/mixture-ascent.h"
#include "r/values.h"

/* Multiplications between two looks for an interrupt. */
static const size_t PAUSE_WORK = 50000000;

static double *new_matrix(SEXP list, int at, size_t rows, size_t columns) {
  SET_VECTOR_ELT(list, at, Rf_allocMatrix(REALSXP, (int)rows, (int)columns));
  return memset(REAL(VECTOR_ELT(list, at)), 0, rows * columns * sizeof(double));
}

/* Climbs from the moments `start`. The result is NULL if they describe no
 * mixture, and its matrices have a column for each component. */
SEXP r_mixture_ascend(SEXP list) {
  inputs in = inputs_from(list);
  const mixture_problem problem =
      input_mixture_problem(&in, R_CheckUserInterrupt);
  const size_t p = problem.pass.data.p, k = problem.pass.data.k;
  const size_t size = moments_size(p);
  const ascent_limits limits = {.tolerance = input_real(&in, "tol"),
                                .most_iterations =
                                    input_count(&in, "max_iter", 1000000),
                                .rival = input_real(&in, "rival")};
  const ascent top =
      ascend(&problem, input_reals(&in, "start", k * size), &limits);
  if (top.iterations == 0)
    return R_NilValue;

  const char *names[] = {"moments", "components", "trace",
                         "held",    "converged",  ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  memcpy(new_matrix(result, 0, size, k), top.moments,
         k * size * sizeof(double));
  double *components = new_matrix(result, 1, size, k);
  memcpy(new_matrix(result, 2, top.iterations, 1), top.trace,
         top.iterations * sizeof(double));
  double *held = new_matrix(result, 3, k, 1);
  SET_VECTOR_ELT(result, 4, Rf_ScalarLogical(top.converged));
  estimate_components(&problem, top.moments);
  for (size_t j = 0; j < k; j++) {
    const double *estimate = problem.estimates + j * size;
    double *component = components + j * size;
    memcpy(component, estimate, scatter_at(p) * sizeof(double));
    lower_square(estimate + scatter_at(p), p, component + scatter_at(p));
    held[j] = top.collapsed[j];
  }
  UNPROTECT(1);
  return result;
}

typedef struct {
  mixture_pass pass;
  size_t draws;
  const double *parameters; /* a row for each draw, in a fit's order */
  double *component;
  size_t work;
} draw_walk;

static draw_walk begin_walk(SEXP list) {
  inputs in = inputs_from(list);
  const mixture_data data = input_mixture_data(&in);
  const size_t width = data.k * moments_size(data.p);
  const size_t draws = input_length(&in, "parameters") / width;
  input_require(draws > 0 && draws <= INT32_MAX, "parameters");
  return (draw_walk){
      .pass = pass_in(run_alloc(pass_size(&data), sizeof(double)), &data),
      .draws = draws,
      .parameters = input_reals(&in, "parameters", draws * width),
      .component = run_alloc(moments_size(data.p), sizeof(double))};
}

static void set_draw(const draw_walk *w, size_t draw) {
  const size_t p = w->pass.data.p, k = w->pass.data.k;
  double *factor = w->component + scatter_at(p);
  for (size_t j = 0; j < k; j++) {
    for (size_t i = 0; i < moments_size(p); i++)
      w->component[i] = w->parameters[draw + (j + i * k) * w->draws];
    /* A covariance too singular to factor has no density at any row. */
    const double weight = cholesky(factor, p) ? w->component[WEIGHT] : 0;
    pass_set(&w->pass, j, log(weight), w->component + MEAN, factor);
  }
}

static size_t share_block(draw_walk *w, size_t from) {
  w->work += BLOCK_ROWS * w->pass.data.k * (moments_size(w->pass.data.p) + 30);
  if (w->work > PAUSE_WORK) {
    w->work = 0;
    R_CheckUserInterrupt();
  }
  return pass_share(&w->pass, from);
}

/* The log density of each row, as draws by rows. */
SEXP r_mixture_log_density(SEXP list) {
  draw_walk w = begin_walk(list);
  const size_t n = w.pass.data.n;
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)w.draws, (int)n));
  double *out = REAL(result);
  for (size_t draw = 0; draw < w.draws; draw++) {
    set_draw(&w, draw);
    for (size_t from = 0; from < n; from += BLOCK_ROWS) {
      const size_t rows = share_block(&w, from);
      for (size_t i = 0; i < rows; i++)
        out[draw + (from + i) * w.draws] = w.pass.log_density[i];
    }
  }
  UNPROTECT(1);
  return result;
}

/* Averages over the draws, of each row's density if `of_density` is true, and
 * otherwise of each component's share of it. */
SEXP r_mixture_average(SEXP list, SEXP of_density) {
  draw_walk w = begin_walk(list);
  const bool density = Rf_asLogical(of_density) == TRUE;
  const size_t n = w.pass.data.n, columns = density ? 1 : w.pass.data.k;
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)n, (int)columns));
  double *out = REAL(result);
  for (size_t i = 0; i < n * columns; i++)
    out[i] = 0;
  for (size_t draw = 0; draw < w.draws; draw++) {
    set_draw(&w, draw);
    for (size_t from = 0; from < n; from += BLOCK_ROWS) {
      const size_t rows = share_block(&w, from);
      for (size_t i = 0; density && i < rows; i++)
        w.pass.shares[i] = exp(w.pass.log_density[i]);
      for (size_t j = 0; j < columns; j++)
        add_multiple(out + from + j * n, 1 / (double)w.draws,
                     w.pass.shares + j * BLOCK_ROWS, rows);
    }
  }
  UNPROTECT(1);
  return result;
}
