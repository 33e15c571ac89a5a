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

/* In an array of draws: how many each variable has, and where those of the
 * variable at `positions[index]` begin. */
R_xlen_t draw_count(SEXP draws);
const double *variable_draws(SEXP draws, SEXP positions, R_xlen_t index);

/* For memory that is about to be filled. Faulting in small pages would take as
 * long as the work that fills them. */
void prefer_huge_pages(void *memory, size_t bytes);
SEXP new_long_reals(R_xlen_t length);

#endif
