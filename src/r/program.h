/* A program as an R value, and as a sampler's target. */
#ifndef ERGODIC_R_PROGRAM_H
#define ERGODIC_R_PROGRAM_H

#include <Rinternals.h>

#include "chain/target.h"
#include "density/program.h"

SEXP pack_program(const program *p);

/* Raises an R error if the program is damaged or not of `dim` parameters. The
 * target points into the program, and into memory from R_alloc. It gives
 * gradients only if `gradient` is true. */
target program_target(SEXP program, size_t dim, bool gradient);

#endif
