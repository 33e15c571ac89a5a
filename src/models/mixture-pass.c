#include "models/mixture-pass.h"

#include "math/linalg.h"
#include "random/variates.h"

#define KERNELS "models/mixture-kernels.h"
#include "math/each-isa.h"

mixture_data input_mixture_data(inputs *in) {
  const size_t p = input_count(in, "p", MOST_COLUMNS);
  const size_t k = input_count(in, "k", MOST_COMPONENTS);
  input_require(p > 0, "p");
  input_require(k > 0, "k");
  const size_t n = input_length(in, "y") / p;
  input_require(n <= INT32_MAX, "y");
  return (mixture_data){n, p, k, input_reals(in, "y", n * p), best_isa()};
}

size_t pass_size(const mixture_data *data) {
  return (data->k + 2 * data->p + 3) * BLOCK_ROWS +
         2 * data->k * moments_size(data->p);
}

mixture_pass pass_in(double *memory, const mixture_data *data) {
  mixture_pass pass = {.data = *data, .shares = memory};
  pass.log_density = pass.shares + data->k * BLOCK_ROWS;
  pass.totals = pass.log_density + BLOCK_ROWS;
  pass.spare = pass.totals + BLOCK_ROWS;
  pass.rows = pass.spare + BLOCK_ROWS;
  pass.residuals = pass.rows + data->p * BLOCK_ROWS;
  pass.components = pass.residuals + data->p * BLOCK_ROWS;
  pass.moments = pass.components + data->k * moments_size(data->p);
  return pass;
}

void pass_set(const mixture_pass *pass, size_t j, double log_weight,
              const double *mean, const double *factor) {
  const size_t p = pass->data.p, size = moments_size(p);
  double *component = pass->components + j * size;
  component[WEIGHT] =
      log_weight - lower_log_determinant(factor, p) - (double)p * LOG_ROOT_2PI;
  memcpy(component + MEAN, mean, p * sizeof(double));
  lower_divide(factor, NULL, p, component + scatter_at(p));
  memset(pass->moments + j * size, 0, size * sizeof(double));
}

static size_t padded(size_t rows) {
  const size_t step = (size_t)4 * MAX_LANES;
  return (rows + step - 1) / step * step;
}

/* The last block is padded with copies of its first row. */
static size_t weigh_block(const mixture_pass *pass, size_t from) {
  const mixture_data *data = &pass->data;
  const size_t rows = data->n - from < BLOCK_ROWS ? data->n - from : BLOCK_ROWS;
  for (size_t a = 0; a < data->p; a++) {
    double *column = pass->rows + a * BLOCK_ROWS;
    memcpy(column, data->y + a * data->n + from, rows * sizeof(double));
    for (size_t i = rows; i < padded(rows); i++)
      column[i] = column[0];
  }
  FOR_ISA(data->set, weigh)(pass, padded(rows));
  return rows;
}

size_t pass_share(const mixture_pass *pass, size_t from) {
  const size_t rows = weigh_block(pass, from);
  FOR_ISA(pass->data.set, normalise)(pass, padded(rows));
  return rows;
}

size_t pass_assign(const mixture_pass *pass, size_t from, stream *rng) {
  const size_t rows = weigh_block(pass, from);
  for (size_t i = 0; i < rows; i++)
    pass->spare[i] = random_uniform(rng);
  FOR_ISA(pass->data.set, choose)(pass, padded(rows));
  return rows;
}

double pass_log_likelihood(const mixture_pass *pass, size_t rows) {
  for (size_t i = rows; i < padded(rows); i++)
    pass->log_density[i] = 0;
  return FOR_ISA(pass->data.set, block_sum)(pass->log_density, padded(rows));
}

void pass_add(const mixture_pass *pass, size_t rows) {
  for (size_t j = 0; j < pass->data.k; j++) {
    for (size_t i = rows; i < padded(rows); i++)
      pass->shares[j * BLOCK_ROWS + i] = 0;
    FOR_ISA(pass->data.set, accumulate)(pass, j, padded(rows));
  }
}

void pass_finish(const mixture_pass *pass) {
  const size_t p = pass->data.p, size = moments_size(p);
  for (size_t j = 0; j < pass->data.k; j++)
    centre_moments(pass->moments + j * size, pass->components + j * size + MEAN,
                   p);
}
