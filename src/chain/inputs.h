/* The named inputs from which a kernel builds its model, before any chain runs.
 * They may come from a damaged saved fit, so each request is checked: one that
 * can't be met raises an R error and does not return. src/r/ implements this.
 */
#ifndef ERGODIC_CHAIN_INPUTS_H
#define ERGODIC_CHAIN_INPUTS_H

#include <stdint.h>

#include "chain/target.h"

typedef struct inputs inputs;

/* An R function from one vector of numbers to another. `call` is false where it
 * returns anything else. Asking for one keeps the run on R's own thread. */
typedef struct {
  const void *data;
  bool (*call)(const void *data, const double *argument, double *result);
} callback;

/* Zero where the input is absent. */
size_t input_length(inputs *in, const char *name);
const double *input_reals(inputs *in, const char *name, size_t length);
double input_real(inputs *in, const char *name);
/* A whole number from 0 to `most`. */
size_t input_count(inputs *in, const char *name, size_t most);
callback input_callback(inputs *in, const char *name, size_t argument_length,
                        size_t result_length);
target input_target(inputs *in, const char *name, size_t dim, bool gradient);

_Noreturn void input_refuse(const char *name);

static inline void input_require(bool holds, const char *name) {
  if (!holds)
    input_refuse(name);
}

/* Zeroed memory that lasts for the run and shares no cache line. */
void *run_alloc(size_t count, size_t size);

#endif
