/* A traced function, as R/graph-build.R records it. Each node owns a run of
 * cells, numbered from 1, and may read any cells at all. */
#ifndef ERGODIC_LOWER_GRAPH_H
#define ERGODIC_LOWER_GRAPH_H

#include "density/program.h"

/* The kinds of node that become no instruction. An alias stands for the cells
 * that it reads. */
enum { NODE_INPUT = KIND_COUNT, NODE_CONSTANT, NODE_ALIAS, NODE_KIND_COUNT };

/* `count` cells: those in `list`, or if that is NULL, a run from `first`. */
typedef struct {
  const int32_t *list;
  int32_t first;
  size_t count;
} cell_list;

typedef struct {
  int32_t kind, op;
  int32_t start, size;
  int32_t guard;   /* a cell, or 0 */
  int32_t dims[3]; /* an instruction's n, k and m */
  size_t arg_count;
  cell_list args[MAX_OPERANDS];
  cell_list groups;     /* of a scatter */
  const double *values; /* of a constant */
} node;

typedef struct {
  node *nodes; /* in order of their cells; the first is the input */
  size_t count;
  int32_t result;
  cell_list checks;    /* a cell of each node that must run, in order */
  cell_list fallbacks; /* the guards of work that needs no gradient */
} graph;

static inline int32_t cell_at(const cell_list *cells, size_t i) {
  return cells->list ? cells->list[i] : cells->first + (int32_t)i;
}

/* The node that owns a cell. `guess` is tried first. */
size_t owner_of(const graph *g, int32_t cell, size_t guess);

bool is_fallback(const graph *g, int32_t guard);

/* A list of nodes, or of units. */
typedef struct {
  size_t *ids, count;
} id_list;

/* Scratch for inputs_of(). */
typedef struct {
  size_t *seen, *found, stamp;
} input_finder;

input_finder new_input_finder(const graph *g);

/* The nodes that a node reads, each once, and its guard's first. */
id_list inputs_of(const graph *g, const node *n, input_finder *finder);

/* Makes every node, and the result, read what their aliases stand for. */
void resolve_aliases(graph *g);

#endif
