/* One variable's estimates and rank-normalised diagnostics. */
#ifndef ERGODIC_DIAGNOSTICS_SUMMARY_H
#define ERGODIC_DIAGNOSTICS_SUMMARY_H

#include <stddef.h>

#include "math/isa.h"

/* NaN marks what the draws can't give. */
typedef struct {
  double mean, sd, lower, median, upper, mcse_mean, ess_bulk, ess_tail, rhat;
} summary;

/* What is the same for every variable. Each chain holds `stored` draws, of
 * which `draws` are used: every `step`th, ending with the last. */
typedef struct {
  size_t stored, draws, step, chains;
  double tail;          /* the probability below `lower` */
  const double *scores; /* from normal_scores() */
  isa set;
} summary_plan;

/* Fills the normal score of each rank: at most draws * chains of them. */
void normal_scores(const summary_plan *plan, double *scores);

/* In bytes. */
size_t summary_work(const summary_plan *plan);

summary summarise(const summary_plan *plan, const double *x, void *work);

#endif
