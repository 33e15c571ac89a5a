/* One iteration updates each variable in turn, given the latest of the others.
 * The state is the point, then a walk for each free coordinate that Metropolis
 * moves. */
#include "samplers/gibbs.h"

#include <string.h>

#include "samplers/accept.h"
#include "samplers/axis.h"
#include "samplers/space.h"

/* The least that a Metropolis move can change: one real value, or a whole
 * constrained block. */
typedef struct {
  block block;
  size_t offset;
} piece;

typedef struct {
  size_t size;
  const conditional *conditionals;
  size_t count;
  /* Those of conditional k run from first_piece[k] to first_piece[k + 1]. */
  piece *pieces;
  size_t *first_piece;
} gibbs_model;

/* A random walk in one free coordinate u. The first walk of a piece holds its
 * log Jacobian. */
typedef struct {
  double u, log_jacobian, scale, turns;
} walk;

/* `b` and `at` are the block that holds `offset`, and where it begins. */
static piece piece_at(const block *b, size_t at, size_t offset) {
  const size_t i = offset - at;
  if (b->type == &real_values)
    return (piece){{b->type, 1, 1, 1, b->lower + i, b->upper + i}, offset};
  input_require(i == 0, "constraints");
  return (piece){*b, offset};
}

static const void *prepare(inputs *in, kernel_sizes *sizes) {
  gibbs_model *m = run_alloc(1, sizeof *m);
  const space s = input_space(in);
  m->size = s.size;
  m->conditionals = input_conditionals(in, s.size, &m->count);
  *sizes = (kernel_sizes){.state = s.size, .values = s.size};
  size_t moved = 1;
  for (size_t k = 0; k < m->count; k++)
    moved += m->conditionals[k].metropolis ? m->conditionals[k].length : 0;
  m->pieces = run_alloc(moved, sizeof *m->pieces);
  m->first_piece = run_alloc(m->count + 1, sizeof *m->first_piece);
  const block *b = s.blocks;
  for (size_t k = 0, at = 0, count = 0; k < m->count; k++) {
    const conditional *v = m->conditionals + k;
    for (size_t i = v->offset; v->metropolis && i < v->offset + v->length;) {
      while (i >= at + b->size)
        at += b++->size;
      const piece p = m->pieces[count++] = piece_at(b, at, i);
      i += p.block.size;
      sizes->state += p.block.dim * sizeof(walk) / sizeof(double);
      if (sizes->work < 2 * p.block.size * sizeof(double))
        sizes->work = 2 * p.block.size * sizeof(double);
    }
    m->first_piece[k + 1] = count;
    sizes->tallies += v->metropolis ? DENSITY_TALLIES : 0;
  }
  return m;
}

static bool start(const void *model, chain *c) {
  const gibbs_model *m = model;
  walk *w = (walk *)(c->state + m->size);
  for (size_t k = 0; k < m->first_piece[m->count]; k++) {
    const block *b = &m->pieces[k].block;
    const space s = {b->size, b->dim, b, 1};
    const double *x = c->state + m->pieces[k].offset;
    double *u = c->work;
    unconstrain(&s, x, u);
    w->log_jacobian = constrain(&s, u, u + b->dim);
    for (size_t j = 0; j < b->dim; j++, w++) {
      w->u = u[j];
      w->scale = u[j] == x[j] && fabs(x[j]) > 1e-10 ? 0.1 * fabs(x[j]) : 0.5;
    }
  }
  return true;
}

static void tune(const chain *c, walk *w, double log_ratio) {
  const uint64_t done = c->iteration, warmup = c->warmup;
  /* A conditional's spread changes while the other variables settle. */
  if (done == warmup / 8 || done == warmup / 4 || done == warmup / 2)
    w->turns = 0;
  /* Far from the mode, half of all moves succeed however short they are, so a
   * steep climb must count for more than a steep fall. */
  if (done < warmup / 2 && isfinite(log_ratio) && fabs(log_ratio) > STEEP)
    w->scale *= log_ratio > 0 ? 4 : 0.5;
  else
    adapt_axis(&w->scale, &w->turns, log_ratio);
}

/* Gives each free coordinate of a piece one Metropolis move, and counts those
 * accepted in `tally`. `current` is the log conditional. */
static bool move_piece(const piece *p, const conditional *v, chain *c,
                       walk *walks, double *current, double *tally) {
  const space s = {p->block.size, p->block.dim, &p->block, 1};
  double *x = c->state + p->offset, *u = c->work, *before = u + s.dim;
  for (size_t j = 0; j < s.dim; j++)
    u[j] = walks[j].u;
  for (size_t j = 0; j < s.dim; j++) {
    walk *w = walks + j;
    memcpy(before, x, s.size * sizeof(double));
    u[j] += BEST_SCALE * w->scale * random_normal(&c->rng);
    const double log_jacobian = constrain(&s, u, x);
    double proposed = -INFINITY;
    if (log_jacobian > -INFINITY && !v->f.call(v->f.data, c->state, &proposed))
      return false;
    tally[NOT_A_NUMBER] += isnan(proposed) != 0;
    const double log_ratio =
        (proposed - *current) + (log_jacobian - walks->log_jacobian);
    if (accepts(log_ratio, false, &c->rng)) {
      w->u = u[j];
      walks->log_jacobian = log_jacobian;
      *current = proposed;
      tally[ACCEPTED]++;
    } else {
      u[j] = w->u;
      memcpy(x, before, s.size * sizeof(double));
    }
    if (c->iteration < c->warmup)
      tune(c, w, log_ratio);
  }
  return true;
}

/* Returns how many walks conditional k has, or zero if it fails. */
static size_t metropolis_update(const gibbs_model *m, size_t k, chain *c,
                                walk *walks, double *tally) {
  const conditional *v = m->conditionals + k;
  double current, counts[DENSITY_TALLIES] = {0};
  if (!v->f.call(v->f.data, c->state, &current) || !isfinite(current))
    return 0;
  size_t moves = 0;
  for (size_t i = m->first_piece[k]; i < m->first_piece[k + 1]; i++) {
    if (!move_piece(m->pieces + i, v, c, walks + moves, &current, counts))
      return 0;
    moves += m->pieces[i].block.dim;
  }
  tally[ACCEPTED] += counts[ACCEPTED] / (double)moves;
  tally[NOT_A_NUMBER] += counts[NOT_A_NUMBER];
  return moves;
}

static bool step(const void *model, chain *c) {
  const gibbs_model *m = model;
  walk *walks = (walk *)(c->state + m->size);
  double *tally = c->tally;
  for (size_t k = 0; k < m->count; k++) {
    const conditional *v = m->conditionals + k;
    if (v->metropolis) {
      const size_t moves = metropolis_update(m, k, c, walks, tally);
      if (moves == 0)
        return fail_at(c, c->state, m->size);
      walks += moves;
      tally += DENSITY_TALLIES;
    } else if (!v->f.call(v->f.data, c->state, c->state + v->offset)) {
      return fail_at(c, c->state, m->size);
    }
  }
  return true;
}

static void record(const void *model, const chain *c, double *values) {
  const gibbs_model *m = model;
  memcpy(values, c->state, m->size * sizeof(double));
}

const kernel gibbs_kernel = {"gibbs", prepare, start, step, record};
