/* Reduces data to what the normal models need, without copying them. */
#include <math.h>

#include "r/values.h"

enum { BLOCK = 1024 };

/* The rows of the result, which has a column per group. */
typedef struct {
  double n, mean, squares, min, max;
  double extremes; /* values equal to the group's min or max */
} moments;

typedef struct {
  double y[BLOCK];
  int code[BLOCK];
} rows;

/* Reads the complete rows of one block, with codes from 0. */
static size_t read_rows(SEXP y, SEXP group, int groups, R_xlen_t from,
                        rows *block) {
  R_xlen_t count;
  if (TYPEOF(y) == REALSXP) {
    count = REAL_GET_REGION(y, from, BLOCK, block->y);
  } else {
    count = INTEGER_GET_REGION(y, from, BLOCK, block->code);
    for (R_xlen_t i = 0; i < count; i++)
      block->y[i] = block->code[i] == NA_INTEGER ? NA_REAL : block->code[i];
  }
  const bool grouped = group != R_NilValue;
  if (grouped)
    INTEGER_GET_REGION(group, from, BLOCK, block->code);
  size_t complete = 0;
  for (R_xlen_t i = 0; i < count; i++) {
    const int code = grouped ? block->code[i] : 1;
    if (!isnan(block->y[i]) && code >= 1 && code <= groups) {
      block->y[complete] = block->y[i];
      block->code[complete++] = code - 1;
    }
  }
  return complete;
}

/* Sums are taken about a value of the group, and squares about its mean, so a
 * large offset costs no accuracy and tied values give exactly zero. */
SEXP r_moments(SEXP y, SEXP group, SEXP group_count) {
  const int groups = Rf_asInteger(group_count);
  input_require(TYPEOF(y) == REALSXP || TYPEOF(y) == INTSXP, "y");
  input_require(group == R_NilValue ||
                    (TYPEOF(group) == INTSXP && XLENGTH(group) == XLENGTH(y)),
                "group");
  SEXP result = PROTECT(
      Rf_allocMatrix(REALSXP, sizeof(moments) / sizeof(double), groups));
  moments *all = (moments *)REAL(result);
  double *sum = run_alloc((size_t)groups, sizeof(double));
  rows *block = run_alloc(1, sizeof *block);
  for (int g = 0; g < groups; g++)
    all[g] = (moments){.min = INFINITY, .max = -INFINITY};

  for (R_xlen_t from = 0; from < XLENGTH(y); from += BLOCK) {
    const size_t count = read_rows(y, group, groups, from, block);
    for (size_t i = 0; i < count; i++) {
      const double x = block->y[i];
      moments *m = all + block->code[i];
      if (m->n++ == 0)
        m->mean = x;
      sum[block->code[i]] += x - m->mean;
      m->min = x < m->min ? x : m->min;
      m->max = x > m->max ? x : m->max;
    }
  }
  for (int g = 0; g < groups; g++)
    all[g].mean += sum[g] / fmax(all[g].n, 1);

  for (R_xlen_t from = 0; from < XLENGTH(y); from += BLOCK) {
    const size_t count = read_rows(y, group, groups, from, block);
    for (size_t i = 0; i < count; i++) {
      const double x = block->y[i];
      moments *m = all + block->code[i];
      m->squares += (x - m->mean) * (x - m->mean);
      m->extremes += (x == m->min) | (x == m->max);
    }
  }
  UNPROTECT(1);
  return result;
}
