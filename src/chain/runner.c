#include "chain/runner.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "chain/threads.h"

static const double ROUND_SECONDS = 0.1;
static const double DEADLINE_SECONDS = 0.25;
static const double WORTH_A_THREAD_SECONDS = 3e-4;

typedef struct {
  const run_plan *plan;
  uint64_t kept_before; /* draws that earlier runs kept */
  uint64_t goal, slice; /* the clock is read after each slice of iterations */
  double deadline, seconds; /* the host's pauses are not counted */
  /* Many columns are filled from a worker's block, whole cache lines at a time.
   * A few are written at once, which overlaps with the next step. */
  double *blocks[MOST_THREADS];
  size_t block_rows;
  /* A short step mostly waits on its own arithmetic, and the processor fills
   * the wait with a second chain's. Chains move together only if block_rows
   * is 1. */
  size_t together;
  const chain **failed;
  size_t threads;
  job job;
} round_plan;

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint64_t clamp(uint64_t x, uint64_t least, uint64_t most) {
  return x < least ? least : x > most ? most : x;
}

static uint64_t draws_kept(const chain *c, uint64_t thin) {
  return c->iteration > c->warmup ? (c->iteration - c->warmup) / thin : 0;
}

size_t draws_to_add(const run_plan *plan) {
  const chain *now = plan->chains[0];
  const chain then = {.iteration =
                          clamp(plan->last, now->iteration, UINT64_MAX),
                      .warmup = now->warmup};
  return (size_t)(draws_kept(&then, plan->thin) - draws_kept(now, plan->thin));
}

static inline void store_block(const run_plan *plan, const double *block,
                               size_t rows, size_t offset) {
  const size_t width = plan->sizes.values, count = plan->column_count;
  const run_column *columns = plan->columns;
  if (rows == 1) {
    for (size_t j = 0; j < count; j++)
      columns[j].draws[offset] = block[columns[j].value];
    return;
  }
  for (size_t j = 0; j < count; j++) {
    for (size_t i = 0; i < rows; i++)
      columns[j].draws[offset + i] = block[i * width + columns[j].value];
  }
}

/* Moves the chains from `first` up to `end`, step by step in turn. Returns the
 * one that failed, or NULL. */
static const chain *advance(const round_plan *round, size_t first, size_t end,
                            double *block) {
  const run_plan *plan = round->plan;
  const kernel moves = *plan->kernel;
  const void *model = plan->model;
  chain *const *chains = plan->chains;
  uint64_t iteration = chains[first]->iteration;
  const uint64_t warmup = chains[first]->warmup;
  const uint64_t kept = draws_kept(chains[first], plan->thin);
  uint64_t next_kept = warmup + (kept + 1) * plan->thin;
  size_t draw = (size_t)(kept - round->kept_before), rows = 0;
  do {
    const uint64_t stop = clamp(iteration + round->slice, 0, round->goal);
    while (iteration++ < stop) {
      const bool keep = iteration == next_kept;
      const bool full = keep && rows + 1 == round->block_rows;
      for (size_t i = first; i < end; i++) {
        chain *c = chains[i];
        if (c->iteration == 0 && moves.start && !moves.start(model, c))
          return c;
        if (c->iteration == warmup)
          memset(c->tally, 0, plan->sizes.tallies * sizeof(double));
        if (!moves.step(model, c))
          return c;
        c->iteration = iteration;
        if (keep)
          moves.record(model, c, block + rows * plan->sizes.values);
        if (full)
          store_block(plan, block, rows + 1, i * plan->draws + draw);
      }
      next_kept += keep ? plan->thin : 0;
      draw += full ? rows + 1 : 0;
      rows = full ? 0 : rows + keep;
    }
    iteration = stop;
  } while (iteration < round->goal && seconds_now() < round->deadline);
  store_block(plan, block, rows, first * plan->draws + draw);
  return NULL;
}

static void advance_task(void *context, size_t task, size_t worker) {
  const round_plan *round = context;
  const run_host *host = &round->plan->host;
  const size_t first = task * round->together;
  if (host->turn)
    host->turn(host->data, first);
  round->failed[first] =
      advance(round, first, first + round->together, round->blocks[worker]);
}

static void advance_all(void *context) {
  const round_plan *round = context;
  run_tasks(advance_task, context, round->plan->chain_count / round->together,
            round->threads);
}

/* Takes every chain to the goal. If steps turn out slow, the goal comes back to
 * where the furthest chain stands, and the host gets pauses on the way. */
static const chain *run_round(round_plan *round, size_t threads) {
  const run_plan *plan = round->plan;
  const bool attended = plan->sizes.long_steps && !plan->host.turn;
  round->threads = threads;
  for (bool level = false; !level;) {
    const double began = seconds_now();
    round->deadline = began + DEADLINE_SECONDS;
    if (attended && job_begin(&round->job))
      plan->host.attend(&round->job);
    else
      advance_all(round);
    round->seconds += seconds_now() - began;
    round->goal = plan->chains[0]->iteration;
    level = true;
    for (size_t i = 0; i < plan->chain_count; i++) {
      const chain *c = plan->chains[i];
      if (round->failed[i])
        return round->failed[i];
      level = level && c->iteration == round->goal;
      round->goal = clamp(c->iteration, round->goal, UINT64_MAX);
    }
    plan->host.pause(plan->host.data, level);
  }
  return NULL;
}

/* A round that fails is lost, so where users' code runs, each holds only a
 * small part of the draws. */
static uint64_t furthest_goal(const run_plan *plan, uint64_t from) {
  if (!plan->host.turn && !plan->sizes.long_steps)
    return plan->last;
  const uint64_t rounds = plan->host.turn ? 64 : 8;
  const uint64_t most = (plan->draws / rounds + 1) * plan->thin;
  return clamp(clamp(from, plan->chains[0]->warmup, UINT64_MAX) + most, 0,
               plan->last);
}

const chain *run_chains(const run_plan *plan) {
  const chain *first = plan->chains[0];
  const size_t threads = clamp(clamp(plan->threads, 1, plan->chain_count), 1,
                               plan->host.turn ? 1 : MOST_THREADS);
  const bool narrow = plan->column_count <= 16;
  const bool in_pairs =
      narrow && !plan->host.turn && plan->chain_count % (2 * threads) == 0;
  round_plan round = {.plan = plan,
                      .kept_before = draws_kept(first, plan->thin),
                      .block_rows = narrow ? 1 : 16,
                      .together = in_pairs ? 2 : 1,
                      .failed = run_alloc(plan->chain_count, sizeof(chain *)),
                      .job = {.work = advance_all, .context = &round}};
  for (size_t i = 0; i < plan->chain_count; i++)
    plan->chains[i]->cancelled = &round.job.cancelled;
  for (size_t i = 0; i < threads; i++)
    round.blocks[i] =
        run_alloc(round.block_rows * plan->sizes.values, sizeof(double));
  const double deadline = seconds_now() + plan->seconds;
  uint64_t length = 1;
  double expected_seconds = 0;
  while (first->iteration < plan->last) {
    const uint64_t from = first->iteration;
    round.seconds = 1e-9;
    round.goal = clamp(from + length, 0, furthest_goal(plan, from));
    round.slice = clamp(length / 32, 1, 1024);
    const chain *failed = run_round(
        &round, expected_seconds > WORTH_A_THREAD_SECONDS ? threads : 1);
    if (failed)
      return failed;
    if (seconds_now() > deadline)
      break;
    const double covered = (double)(first->iteration - from);
    length = (uint64_t)ceil(fmin(covered * ROUND_SECONDS / round.seconds,
                                 8 * fmax(covered, (double)length)));
    expected_seconds = round.seconds * (double)length / covered;
  }
  return NULL;
}
