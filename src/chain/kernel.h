/* The contract between the runner and a way of moving a chain. */
#ifndef ERGODIC_CHAIN_KERNEL_H
#define ERGODIC_CHAIN_KERNEL_H

#include <stdatomic.h>

#include "chain/inputs.h"
#include "random/stream.h"

typedef struct {
  stream rng;
  /* With `rng`, all that the chain needs to go on. It begins with the start
   * that R gave, followed by zeros. A saved fit restores it, so no value in it
   * may serve unchecked as an index. */
  double *state;
  /* Counts of events, which the runner zeroes when warm-up ends. */
  double *tally;
  /* Scratch. Only its `memory` is saved, and only within the warm-up. */
  void *work;
  uint64_t iteration; /* how many are done */
  uint64_t warmup;
  /* Where a step that fails leaves the point to blame. */
  const double *failure;
  size_t failure_length;
  /* Set on an interrupt. The step may then fail, and its chain is dropped. */
  const atomic_bool *cancelled;
} chain;

typedef struct {
  size_t state, tallies, values; /* in doubles */
  size_t work;                   /* in bytes */
  /* The doubles of the scratch that carry over between steps of the warm-up. */
  size_t memory_at, memory;
  bool long_steps; /* they heed `cancelled` */
} kernel_sizes;

/* Only `prepare` may raise an R error. The rest run on worker threads, and
 * return false to stop the run. */
typedef struct {
  const char *name;
  /* Builds the model, which all chains share and none changes. */
  const void *(*prepare)(inputs *in, kernel_sizes *sizes);
  /* Completes the state before the first step. May be NULL. */
  bool (*start)(const void *model, chain *c);
  bool (*step)(const void *model, chain *c);
  /* Writes a draw: the model's variables, then its notes on the step. It takes
   * no random number, so that thinning leaves the chain as it is. */
  void (*record)(const void *model, const chain *c, double *values);
} kernel;

/* Ends with NULL. */
extern const kernel *const all_kernels[];

#endif
