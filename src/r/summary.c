#include <math.h>
#include <string.h>

#include "chain/threads.h"
#include "diagnostics/mixing.h"
#include "diagnostics/summary.h"
#include "r/values.h"

/* Draws summarised between two looks for an interrupt, and the fewest that
 * repay a thread. */
static const size_t BATCH_DRAWS = 2000000, THREAD_DRAWS = 30000;

typedef struct {
  summary_plan plan;
  const double *draws;
  const int *variables;
  summary *results;
  void *work[MOST_THREADS];
} summary_job;

static void summary_task(void *context, size_t task, size_t worker) {
  const summary_job *job = context;
  const size_t slice = job->plan.stored * job->plan.chains;
  const double *x = job->draws + (size_t)(job->variables[task] - 1) * slice;
  job->results[task] = summarise(&job->plan, x, job->work[worker]);
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* A column of results for each of `variables`, which index the array. */
SEXP r_summarise(SEXP draws, SEXP variables, SEXP settings) {
  inputs in = inputs_from(settings);
  const draws_array array = draws_from(draws);
  const R_xlen_t length = Rf_xlength(variables);
  const int *positions = variable_positions(&array, variables, length);
  summary_job job = {.plan = {.stored = (size_t)Rf_nrows(draws),
                              .chains = (size_t)Rf_ncols(draws),
                              .step = input_count(&in, "step", INT32_MAX),
                              .tail = input_real(&in, "tail"),
                              .set = best_isa()},
                     .draws = array.values,
                     .variables = positions};
  input_require(job.plan.step > 0 && job.plan.tail >= 0 && job.plan.tail <= 1,
                "settings");
  job.plan.draws = job.plan.stored / job.plan.step;
  const size_t total = job.plan.draws * job.plan.chains;
  const size_t count = (size_t)length;
  input_require(total > 0 && total <= INT32_MAX, "draws");

  double *scores = (double *)R_alloc(total, sizeof(double));
  normal_scores(&job.plan, scores);
  job.plan.scores = scores;
  const size_t threads =
      least(least(input_count(&in, "cores", INT32_MAX), MOST_THREADS),
            least(count, 1 + count * total / THREAD_DRAWS));
  input_require(threads > 0 || count == 0, "cores");
  /* Not zeroed: only slow chains touch most of it. */
  for (size_t i = 0; i < threads; i++) {
    job.work[i] = R_alloc(summary_work(&job.plan), 1);
    prefer_huge_pages(job.work[i], summary_work(&job.plan));
  }

  SEXP results = PROTECT(
      Rf_allocMatrix(REALSXP, sizeof(summary) / sizeof(double), (int)count));
  job.results = (summary *)REAL(results);
  for (size_t left = count; left > 0;) {
    const size_t batch = least(left, threads * (1 + BATCH_DRAWS / total));
    run_tasks(summary_task, &job, batch, threads);
    job.variables += batch;
    job.results += batch;
    left -= batch;
    R_CheckUserInterrupt();
  }
  UNPROTECT(1);
  return results;
}

/* The effective size for the mean of one variable's draws, which are of modest
 * scale, chain after chain. It needs no ranks, so it costs a tenth as much. */
SEXP r_effective_size(SEXP draws, SEXP chains) {
  const int count = Rf_asInteger(chains);
  input_require(TYPEOF(draws) == REALSXP && count > 0, "draws");
  const size_t stored = (size_t)(XLENGTH(draws) / count), half = stored / 2;
  if (half < 2)
    return Rf_ScalarReal(NA_REAL);
  split_chains split = {
      .length = half, .count = 2 * (size_t)count, .set = best_isa()};
  const size_t size = half * split.count;
  split.x = (double *)R_alloc(size + effective_size_work(half), sizeof(double));
  for (size_t j = 0; j < split.count; j++)
    memcpy(split.x + j * half,
           REAL_RO(draws) + j / 2 * stored + j % 2 * (stored - half),
           half * sizeof(double));
  centre_chains(&split);
  const double ess = effective_size(&split, split.x + size);
  return Rf_ScalarReal(isnan(ess) ? NA_REAL : ess);
}
