/* The one runner. It advances all chains in rounds of about a tenth of a
 * second. No thread outlives a round, so the host may jump out between them. */
#ifndef ERGODIC_CHAIN_RUNNER_H
#define ERGODIC_CHAIN_RUNNER_H

#include "chain/job.h"
#include "chain/kernel.h"

/* One stored value: its place in a recorded draw, and a draws by chains matrix
 * for it. */
typedef struct {
  size_t value;
  double *draws;
} run_column;

typedef struct {
  void *data;
  /* Before a chain moves. NULL unless chains call R, on the only thread. */
  void (*turn)(void *data, size_t chain);
  /* Between rounds. `level` says that all chains stand at one iteration. */
  void (*pause)(void *data, bool level);
  /* Waits for a round of long steps, and ends the job even if it jumps out. */
  void (*attend)(job *round);
} run_host;

typedef struct {
  const kernel *kernel;
  const void *model;
  kernel_sizes sizes;
  chain **chains; /* all at one iteration */
  size_t chain_count;
  const run_column *columns;
  size_t column_count;
  uint64_t thin;
  uint64_t last;  /* the iteration to reach */
  size_t draws;   /* that this adds to each chain */
  double seconds; /* after which the run ends early, with its round */
  size_t threads;
  run_host host;
} run_plan;

size_t draws_to_add(const run_plan *plan);

/* Returns the chain that failed, or NULL. */
const chain *run_chains(const run_plan *plan);

#endif
