#include "diagnostics/summary.h"

#include <math.h>
#include <stdbool.h>

#include <Rmath.h>

#include "diagnostics/mixing.h"
#include "diagnostics/sort.h"

/* A draw's `place` is its index in the split chains. The middle draws of chains
 * of odd length belong to neither half, and share the place after the last. */
static size_t split_size(const summary_plan *plan) {
  return plan->draws / 2 * 2 * plan->chains;
}

static double normal_score(double rank, size_t size) {
  return qnorm((rank - 0.375) / ((double)size + 0.25), 0, 1, 1, 0);
}

void normal_scores(const summary_plan *plan, double *scores) {
  const size_t size = split_size(plan);
  for (size_t i = 0; i < size / 2; i++) {
    scores[i] = normal_score((double)i + 1, size);
    scores[size - 1 - i] = -scores[i];
  }
}

size_t summary_work(const summary_plan *plan) {
  const size_t total = plan->draws * plan->chains;
  return 2 * total * sizeof(placed_value) +
         (total + 1 + effective_size_work(plan->draws / 2)) * sizeof(double);
}

/* False if a draw is not finite. Their sum then says which way. */
static bool gather(const summary_plan *plan, const double *x, placed_value *out,
                   double *sum) {
  const size_t n = plan->draws, half = n / 2, odd = n % 2;
  bool finite = true;
  for (size_t j = 0; j < plan->chains; j++) {
    const double *from = x + (j + 1) * plan->stored - 1 - (n - 1) * plan->step;
    for (size_t i = 0; i < n; i++) {
      const double value = from[i * plan->step];
      const size_t place = odd && i == half
                               ? split_size(plan)
                               : 2 * j * half + (i < half ? i : i - odd);
      *out++ = (placed_value){value, (uint32_t)place};
      if (!isfinite(value)) {
        finite = false;
        *sum += value;
      }
    }
  }
  return finite;
}

/* R's default, type 7. */
static double quantile(const placed_value *sorted, size_t count, double p) {
  const double index = 1 + (double)(count - 1) * p, h = index - floor(index);
  const double below = sorted[(size_t)index - 1].value;
  const double above = sorted[(size_t)ceil(index) - 1].value;
  return below == above ? below : (1 - h) * below + h * above;
}

/* Replaces sorted values by the normal scores of their average ranks. */
static void score_ranks(const summary_plan *plan, const placed_value *sorted,
                        split_chains *split) {
  const size_t total = plan->draws * plan->chains, size = split_size(plan);
  for (size_t from = 0, to = 0, ranked = 0; from < total; from = to) {
    size_t ties = 0;
    do {
      ties += sorted[to++].place < size;
    } while (to < total && sorted[to].value == sorted[from].value);
    if (ties == 0)
      continue;
    const double score =
        ties % 2 ? plan->scores[ranked + ties / 2]
                 : normal_score((double)ranked + (double)(ties + 1) / 2, size);
    for (size_t i = from; i < to; i++)
      split->x[sorted[i].place] = score;
    ranked += ties;
  }
  centre_chains(split);
}

/* The distances from the median, sorted by merging inwards from both ends. */
static void fold(const placed_value *sorted, size_t count, double median,
                 placed_value *folded) {
  for (size_t low = 0, high = count - 1; count > 0;) {
    const double left = median - sorted[low].value;
    const double right = sorted[high].value - median;
    const bool from_left = left > right;
    folded[--count] = (placed_value){from_left ? left : right,
                                     sorted[from_left ? low : high].place};
    low += from_left;
    high -= !from_left;
  }
}

static double quantile_ess(const placed_value *sorted, size_t count, double p,
                           split_chains *split, double *work) {
  const double cut = quantile(sorted, count, p);
  for (size_t i = 0; i < split->length * split->count; i++)
    split->x[i] = 0;
  for (size_t i = 0; i < count && sorted[i].value <= cut; i++)
    split->x[sorted[i].place] = 1;
  centre_chains(split);
  return effective_size(split, work);
}

/* Works in units of the range, so that no square overflows or vanishes. It
 * leaves the draws in `scaled`, in those units. */
static void moments(const placed_value *sorted, size_t count, summary *s,
                    double *scaled) {
  const double unit =
      fmax(sorted[count - 1].value / 2 - sorted[0].value / 2, 0x1p-1000);
  const double scale = 1 / unit;
  double sum = 0, squares = 0;
  for (size_t i = 0; i < count; i++) {
    const double x = (sorted[i].value - s->median) * scale;
    scaled[sorted[i].place] = x;
    sum += x;
    squares += x * x;
  }
  const double n = (double)count;
  s->mean = s->median + sum / n * unit;
  s->sd = sqrt((squares - sum * sum / n) / (n - 1)) * unit;
}

summary summarise(const summary_plan *plan, const double *x, void *work) {
  const size_t total = plan->draws * plan->chains;
  placed_value *sorted = work, *spare = sorted + total;
  split_chains split = {.x = (double *)(spare + total),
                        .length = plan->draws / 2,
                        .count = 2 * plan->chains,
                        .set = plan->set};
  double *lags = split.x + total + 1;
  summary s = {0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
  if (!gather(plan, x, sorted, &s.mean))
    return s;

  sort_values(sorted, spare, total);
  s.lower = quantile(sorted, total, plan->tail);
  s.median = quantile(sorted, total, 0.5);
  s.upper = quantile(sorted, total, 1 - plan->tail);
  moments(sorted, total, &s, split.x);
  if (split.length < 2 || s.sd == 0)
    return s;

  centre_chains(&split);
  s.mcse_mean = s.sd / sqrt(effective_size(&split, lags));

  const double low = quantile_ess(sorted, total, 0.05, &split, lags);
  const double high = quantile_ess(sorted, total, 0.95, &split, lags);
  s.ess_tail = isnan(low + high) ? NAN : fmin(low, high);

  score_ranks(plan, sorted, &split);
  s.ess_bulk = effective_size(&split, lags);
  const double bulk = potential_scale_reduction(&split);
  fold(sorted, total, s.median, spare);
  score_ranks(plan, spare, &split);
  const double spread = potential_scale_reduction(&split);
  s.rhat = isnan(bulk + spread) ? NAN : fmax(bulk, spread);
  return s;
}
