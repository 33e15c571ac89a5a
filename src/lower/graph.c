#include "lower/graph.h"

#include <string.h>

#include "chain/inputs.h"

static bool owns(const node *n, int32_t cell) {
  return cell >= n->start && cell - n->start < n->size;
}

size_t owner_of(const graph *g, int32_t cell, size_t guess) {
  if (owns(g->nodes + guess, cell))
    return guess;
  size_t low = 0, high = g->count;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(g->nodes[middle].start <= cell ? &low : &high) = middle;
  }
  return low;
}

bool is_fallback(const graph *g, int32_t guard) {
  for (size_t i = 0; guard != 0 && i < g->fallbacks.count; i++)
    if (cell_at(&g->fallbacks, i) == guard)
      return true;
  return false;
}

/* How many of the cells from the i-th on are sure to have its owner too. */
static size_t stride(const cell_list *cells, size_t i, const node *owner) {
  return cells->list ? 1
                     : (size_t)(owner->start + owner->size - cell_at(cells, i));
}

input_finder new_input_finder(const graph *g) {
  return (input_finder){run_alloc(g->count, sizeof(size_t)),
                        run_alloc(g->count, sizeof(size_t)), 0};
}

id_list inputs_of(const graph *g, const node *n, input_finder *finder) {
  const cell_list guard = {NULL, n->guard, n->guard != 0};
  const size_t stamp = ++finder->stamp;
  size_t count = 0, owner = 0;
  for (size_t a = 0; a <= n->arg_count; a++) {
    const cell_list *cells = a == 0 ? &guard : n->args + a - 1;
    for (size_t i = 0; i < cells->count;
         i += stride(cells, i, g->nodes + owner)) {
      owner = owner_of(g, cell_at(cells, i), owner);
      if (finder->seen[owner] != stamp)
        finder->found[count++] = owner;
      finder->seen[owner] = stamp;
    }
  }
  size_t *ids = run_alloc(count, sizeof(size_t));
  return (id_list){memcpy(ids, finder->found, count * sizeof(size_t)), count};
}

static bool is_pointed(const node *n) {
  return n->kind == NODE_ALIAS && n->arg_count > 0;
}

static int32_t *copy_cells(const cell_list *cells) {
  int32_t *copy = run_alloc(cells->count, sizeof(int32_t));
  for (size_t i = 0; i < cells->count; i++)
    copy[i] = cell_at(cells, i);
  return copy;
}

/* A value that a loop only hands on makes a chain of aliases as long as the
 * loop, so each chain is cut short once it has been followed. */
static int32_t follow(const graph *g, int32_t **targets, int32_t cell,
                      size_t *guess) {
  int32_t end = cell;
  size_t owner = *guess = owner_of(g, cell, *guess);
  for (; targets[owner]; owner = owner_of(g, end, owner))
    end = targets[owner][end - g->nodes[owner].start];
  for (owner = *guess; targets[owner]; owner = owner_of(g, cell, owner)) {
    int32_t *next = targets[owner] + (cell - g->nodes[owner].start);
    cell = *next;
    *next = end;
  }
  return end;
}

static void resolve_cells(const graph *g, int32_t **targets, cell_list *cells) {
  size_t i = 0, owner = 0;
  for (; i < cells->count; i += stride(cells, i, g->nodes + owner)) {
    owner = owner_of(g, cell_at(cells, i), owner);
    if (targets[owner])
      break;
  }
  if (i >= cells->count)
    return;
  int32_t *copy = copy_cells(cells);
  for (; i < cells->count; i++)
    copy[i] = follow(g, targets, copy[i], &owner);
  cells->list = copy;
}

void resolve_aliases(graph *g) {
  int32_t **targets = run_alloc(g->count, sizeof(int32_t *));
  bool any = false;
  for (size_t id = 0; id < g->count; id++) {
    if (is_pointed(g->nodes + id))
      targets[id] = copy_cells(g->nodes[id].args);
    any = any || targets[id];
  }
  size_t guess = 0;
  for (size_t id = 0; any && id < g->count; id++) {
    node *n = g->nodes + id;
    for (size_t a = 0; !targets[id] && a < n->arg_count; a++)
      resolve_cells(g, targets, n->args + a);
    if (n->guard != 0)
      n->guard = follow(g, targets, n->guard, &guess);
  }
  g->result = follow(g, targets, g->result, &guess);
}
