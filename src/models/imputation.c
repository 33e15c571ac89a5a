#include "models/imputation.h"

#include <math.h>
#include <string.h>

#include "math/linalg.h"
#include "models/conjugate-vector.h"
#include "random/multivariate.h"

/* Reads which cells a pattern lacks from its first row, and zeroes them. */
static pattern read_pattern(double *rows, size_t count, double spare, size_t p,
                            size_t *missing) {
  size_t m = 0;
  for (size_t j = 0; j < p; j++)
    if (isnan(rows[1 + j]))
      missing[m++] = j;
  for (size_t i = 0; i < count; i++)
    for (size_t a = 0; a < m; a++)
      rows[i * (p + 1) + 1 + missing[a]] = 0;
  return (pattern){count, m, spare, rows, missing};
}

incomplete_data input_incomplete_data(inputs *in, size_t p) {
  const size_t count = input_length(in, "pattern_rows"), width = p + 1;
  const double *sizes = input_reals(in, "pattern_rows", count);
  const double *spare = input_reals(in, "pattern_spare", count);
  size_t left = input_length(in, "rows") / width;
  const double *given = input_reals(in, "rows", left * width);
  double *rows = run_alloc(left * width, sizeof(double));
  if (left > 0)
    memcpy(rows, given, left * width * sizeof(double));
  pattern *patterns = run_alloc(count, sizeof *patterns);
  size_t *missing = run_alloc(count * p, sizeof *missing);
  for (size_t g = 0; g < count; g++) {
    input_require(sizes[g] >= 1 && sizes[g] <= (double)left, "pattern_rows");
    patterns[g] = read_pattern(rows, (size_t)sizes[g], spare[g], p, missing);
    rows += patterns[g].row_count * width;
    left -= patterns[g].row_count;
    missing += patterns[g].missing_count;
  }
  return (incomplete_data){p, count, patterns, input_reals(in, "centre", p),
                           input_reals(in, "products", width * width)};
}

typedef struct {
  size_t p;
  double *precision, *theta; /* theta is less its centre */
  /* For each column, the products of its imputed cells with the rest of their
   * rows. A product of two imputed cells is shared between their columns. */
  double *products;
  double *factor; /* of the precision among a pattern's missing cells */
  double *offset, *x;
} imputer;

static void add_imputed_pairs(const imputer *w, const pattern *g) {
  for (size_t a = 0; a < g->missing_count; a++) {
    double *products = w->products + g->missing[a] * (w->p + 1) + 1;
    for (size_t b = 0; b < a; b++)
      products[g->missing[b]] += w->x[a] * w->x[b];
    products[g->missing[a]] += w->x[a] * w->x[a] / 2;
  }
}

/* With precision Q, the missing cells M have precision Q[M, M], and that times
 * their mean is Q[M, ] (theta - y), where y is zero in M. */
static void impute_row(const imputer *w, const pattern *g, const double *row,
                       stream *rng) {
  const size_t p = w->p, m = g->missing_count;
  double *x = w->x;
  for (size_t a = 0; a < m; a++)
    x[a] = row[0] * w->offset[g->missing[a]] -
           dot(w->precision + g->missing[a] * p, row + 1, p);
  lower_solve(w->factor, m, x);
  for (size_t a = 0; rng && a < m; a++)
    x[a] += random_normal(rng);
  lower_transpose_solve(w->factor, m, x);
  for (size_t a = 0; a < m; a++)
    add_multiple(w->products + g->missing[a] * (p + 1), x[a], row, p + 1);
  add_imputed_pairs(w, g);
}

/* The spare rows, rotated again into the triangle of Bartlett's decomposition.
 */
static void impute_spare(const imputer *w, const pattern *g, stream *rng) {
  const size_t m = g->missing_count;
  for (size_t i = 0; i < m && (double)i < g->spare; i++) {
    for (size_t a = 0; a < m; a++)
      w->x[a] = a > i ? random_normal(rng) : 0;
    w->x[i] = random_chi(rng, g->spare - (double)i);
    lower_transpose_solve(w->factor, m, w->x);
    add_imputed_pairs(w, g);
  }
}

/* What the noise of all a pattern's rows adds on average. */
static void add_expected_noise(const imputer *w, const pattern *g) {
  const size_t m = g->missing_count;
  for (size_t i = 0; i < m; i++) {
    for (size_t a = 0; a < m; a++)
      w->x[a] = a == i ? sqrt((double)g->row_count + g->spare) : 0;
    lower_transpose_solve(w->factor, m, w->x);
    add_imputed_pairs(w, g);
  }
}

static bool impute_pattern(const imputer *w, const pattern *g, stream *rng) {
  const size_t m = g->missing_count;
  for (size_t b = 0; b < m; b++)
    for (size_t a = b; a < m; a++)
      w->factor[a + b * m] = w->precision[g->missing[a] + g->missing[b] * w->p];
  if (!cholesky(w->factor, m))
    return false;
  for (size_t i = 0; i < g->row_count; i++)
    impute_row(w, g, g->rows + i * (w->p + 1), rng);
  if (rng)
    impute_spare(w, g, rng);
  else
    add_expected_noise(w, g);
  return true;
}

static bool impute_patterns(const imputer *w, const incomplete_data *data,
                            const double *theta, const double *factor,
                            stream *rng) {
  const size_t p = data->p;
  lower_divide(factor, NULL, p, w->factor);
  lower_transpose_square(w->factor, p, w->precision);
  for (size_t j = 0; j < p; j++)
    w->theta[j] = theta[j] - data->centre[j];
  for (size_t j = 0; j < p; j++)
    w->offset[j] = dot(w->precision + j * p, w->theta, p);
  for (size_t g = 0; g < data->pattern_count; g++)
    if (!impute_pattern(w, data->patterns + g, rng))
      return false;
  return true;
}

bool impute_moments(const incomplete_data *data, const double *theta,
                    const double *factor, double *moments, double *work,
                    stream *rng) {
  const size_t p = data->p, width = p + 1;
  double *vectors = work + 2 * p * p;
  const imputer w = {.p = p,
                     .precision = work,
                     .factor = work + p * p,
                     .theta = vectors,
                     .offset = vectors + p,
                     .x = vectors + 2 * p,
                     .products = vectors + 3 * p};
  memset(w.products, 0, p * width * sizeof(double));
  if (data->pattern_count > 0 && !impute_patterns(&w, data, theta, factor, rng))
    return false;

  double *scatter = moments + scatter_at(p);
  moments[COUNT] = data->products[0];
  for (size_t j = 0; j < p; j++) {
    const double *observed = data->products + (j + 1) * width;
    moments[MEAN + j] = observed[0] + w.products[j * width];
    for (size_t i = j; i < p; i++)
      scatter[i + j * p] = observed[1 + i] + w.products[j * width + 1 + i] +
                           w.products[i * width + 1 + j];
  }
  centre_moments(moments, data->centre, p);
  return true;
}
