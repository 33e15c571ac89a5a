#include "samplers/tree.h"

#include <string.h>

static const double DIVERGENCE = 1000;

/* Each pointer below to an `end` is to a momentum, followed by its velocity. */

/* A stretch of trajectory: the sum of its momenta, and the end where it began.
 */
typedef struct {
  double *sum, *first;
} span;

typedef struct {
  const dynamics *d;
  const vector_space *s;
  particle tip;
  double step_size, first_energy;
  /* The draw from the subtree being built, and that subtree's weight. */
  double *candidate, candidate_energy, log_weight;
  double *levels; /* a span and an end for each depth */
  transition *notes;
  tree_ending ending;
} tree;

size_t tree_work(const vector_space *s, size_t most_depth) {
  return 2 * particle_size(s) + point_size(s) + (5 * most_depth + 1) * s->n;
}

static void copy(double *to, const double *from, size_t count) {
  memcpy(to, from, count * sizeof(double));
}

static bool stop(tree *t, tree_ending ending) {
  t->ending = ending;
  return false;
}

static double log_sum(double a, double b) {
  return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static bool add_leaf(tree *t, const span *leaf) {
  if (!leapfrog(t->d, &t->tip, t->step_size))
    return stop(t, FAILED);
  t->notes->leapfrogs++;
  const double now = energy(t->d, &t->tip), log_weight = t->first_energy - now;
  if (!(log_weight > -DIVERGENCE && isfinite(log_weight)))
    return stop(t, *t->tip.at.log_target == -INFINITY ? HIT_WALL : DIVERGED);
  t->notes->accept_stat += log_weight >= 0 ? 1 : exp(log_weight);
  t->log_weight = log_sum(t->log_weight, log_weight);
  if (accepts(log_weight - t->log_weight, false, &t->d->chain->rng)) {
    copy(t->candidate, t->tip.at.x, point_size(t->s));
    t->candidate_energy = now;
  }
  copy(leaf->sum, t->tip.momentum, t->s->n);
  copy(leaf->first, t->tip.momentum, 2 * t->s->n);
  return true;
}

/* Whether two ends both still move along the sum of a and b. */
static bool spreading(const vector_space *s, const double *one,
                      const double *other, const double *a, const double *b) {
  const size_t n = s->n;
  return s->inner(one + n, a, n) + s->inner(one + n, b, n) > 0 &&
         s->inner(other + n, a, n) + s->inner(other + n, b, n) > 0;
}

static bool build(tree *t, size_t depth, const span *whole);

/* Extends `left`, which ends at the tip, by a subtree of its own depth. False
 * if the subtree is unusable; `turned` says whether the two together turn. */
static bool extend(tree *t, size_t depth, const span *left, bool *turned) {
  const vector_space *s = t->s;
  double *joint = t->levels + 5 * depth * s->n;
  const span right = {joint + 2 * s->n, joint + 3 * s->n};
  const double *last = t->tip.momentum;
  copy(joint, last, 2 * s->n);
  if (!build(t, depth, &right))
    return false;
  /* The checks across the joint catch a turn that falls between the halves. */
  *turned = !spreading(s, left->first, last, left->sum, right.sum) ||
            (depth > 0 &&
             !(spreading(s, left->first, right.first, left->sum, right.first) &&
               spreading(s, joint, last, joint, right.sum)));
  s->add_multiple(left->sum, 1, right.sum, s->n);
  return true;
}

static bool build(tree *t, size_t depth, const span *whole) {
  if (depth == 0)
    return add_leaf(t, whole);
  bool turned = false;
  return build(t, depth - 1, whole) && extend(t, depth - 1, whole, &turned) &&
         (!turned || stop(t, TURNED));
}

tree_ending grow_tree(const dynamics *d, const point *current, double step_size,
                      size_t most_depth, double *work, transition *notes) {
  const vector_space *s = &d->density->vectors;
  const particle ends[2] = {particle_at(work, s),
                            particle_at(work + particle_size(s), s)};
  double *candidate = work + 2 * particle_size(s),
         *sum = candidate + point_size(s);
  launch(d, current, &ends[0]);
  copy(ends[1].at.x, ends[0].at.x, particle_size(s));
  copy(sum, ends[0].momentum, s->n);
  tree t = {.d = d,
            .s = s,
            .first_energy = energy(d, &ends[0]),
            .candidate = candidate,
            .levels = sum + s->n,
            .notes = notes,
            .ending = SATURATED};
  *notes = (transition){.step_size = step_size, .energy = t.first_energy};

  double log_weight = 0;
  for (size_t depth = 0; depth < most_depth && t.ending == SATURATED; depth++) {
    const bool forward = stream_next(&d->chain->rng) >> 63;
    const span old = {sum, ends[!forward].momentum};
    bool turned = false;
    t.tip = ends[forward];
    t.step_size = forward ? step_size : -step_size;
    t.log_weight = -INFINITY;
    if (!extend(&t, depth, &old, &turned))
      break;
    notes->depth++;
    /* Favouring the new half moves the chain further. */
    if (accepts(t.log_weight - log_weight, false, &d->chain->rng)) {
      copy(current->x, candidate, point_size(s));
      notes->energy = t.candidate_energy;
    }
    log_weight = log_sum(log_weight, t.log_weight);
    if (turned)
      t.ending = TURNED;
  }
  notes->accept_stat /= notes->leapfrogs;
  notes->divergent = t.ending == DIVERGED || t.ending == HIT_WALL;
  return t.ending;
}
