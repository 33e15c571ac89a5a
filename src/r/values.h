/* Checked reading of R values. A failed check raises an R error. */
#ifndef ERGODIC_R_VALUES_H
#define ERGODIC_R_VALUES_H

#include <Rinternals.h>

#include "chain/inputs.h"
#include "random/stream.h"

struct inputs {
  SEXP list;
  bool calls_r;
};

inputs inputs_from(SEXP list);

/* NULL, in R's sense, where there is no such element. */
SEXP list_element(SEXP list, const char *name);

stream stream_from(SEXP saved);

/* An array of draws, with `count` of them for each variable. */
typedef struct {
  const double *values;
  R_xlen_t count;
  int variables;
} draws_array;

draws_array draws_from(SEXP draws);

/* The positions of `count` variables, each checked to be among the draws. */
const int *variable_positions(const draws_array *draws, SEXP positions,
                              R_xlen_t count);

static inline const double *variable_draws(const draws_array *draws,
                                           int position) {
  return draws->values + (position - 1) * draws->count;
}

/* For memory that is about to be filled. Faulting in small pages would take as
 * long as the work that fills them. */
void prefer_huge_pages(void *memory, size_t bytes);
SEXP new_long_reals(R_xlen_t length);

#endif
