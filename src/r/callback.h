/* R functions as kernels call them. R/run-callback.R makes the description. */
#ifndef ERGODIC_R_CALLBACK_H
#define ERGODIC_R_CALLBACK_H

#include "r/values.h"

callback callback_from(SEXP description, size_t argument_length,
                       size_t result_length);

target callback_target(SEXP description, size_t dim, bool gradient);

#endif
