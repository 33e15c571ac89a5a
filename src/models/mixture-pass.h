/* The one pass over a mixture's data: log densities, each component's share of
 * each row, and weighted moments. It goes a block of rows at a time, so its
 * memory does not grow with the data. */
#ifndef ERGODIC_MODELS_MIXTURE_PASS_H
#define ERGODIC_MODELS_MIXTURE_PASS_H

#include "math/isa.h"
#include "models/conjugate-vector.h"

enum { MOST_COMPONENTS = 100, BLOCK_ROWS = 128 };

/* A component is laid out as moments are: a weight, a mean and a matrix. */
enum { WEIGHT = COUNT };

typedef struct {
  size_t n, p, k;
  const double *y; /* n by p */
  isa set;
} mixture_data;

mixture_data input_mixture_data(inputs *in);

typedef struct {
  mixture_data data;
  /* Each has a log constant, a mean and the inverse of its factor. */
  double *components;
  double *moments; /* of each component's rows */
  /* Columns of BLOCK_ROWS, for the current block: k shares, the mixture's log
   * density, and scratch. */
  double *shares, *log_density, *rows, *residuals, *totals, *spare;
} mixture_pass;

/* In doubles. */
size_t pass_size(const mixture_data *data);
mixture_pass pass_in(double *memory, const mixture_data *data);

/* Sets component j, whose covariance is factor factor', and empties its
 * moments. */
void pass_set(const mixture_pass *pass, size_t j, double log_weight,
              const double *mean, const double *factor);

/* Finds the shares and log densities of the block that begins at row `from`,
 * and returns how many rows it has. */
size_t pass_share(const mixture_pass *pass, size_t from);

/* Likewise, but gives each row wholly to a component drawn by its share, and
 * finds no log densities. */
size_t pass_assign(const mixture_pass *pass, size_t from, stream *rng);

/* The sum of the log densities that pass_share() found. */
double pass_log_likelihood(const mixture_pass *pass, size_t rows);

/* Adds the current block to the moments, and completes them after the last. */
void pass_add(const mixture_pass *pass, size_t rows);
void pass_finish(const mixture_pass *pass);

#endif
