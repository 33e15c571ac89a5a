/* Checked reading of R values. A failed check raises an R error. */
#ifndef ERGODIC_R_VALUES_H
#define ERGODIC_R_VALUES_H

#include <Rinternals.h>

#include "chain/inputs.h"

struct inputs {
  SEXP list;
  bool calls_r;
};

inputs inputs_from(SEXP list);

/* NULL, in R's sense, where there is no such element. */
SEXP list_element(SEXP list, const char *name);

/* For memory that is about to be filled. Faulting in small pages would take as
 * long as the work that fills them. */
void prefer_huge_pages(void *memory, size_t bytes);
SEXP new_long_reals(R_xlen_t length);

#endif
