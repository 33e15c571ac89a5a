/* Both searches keep their own stacks, since a chain may be millions long. */
#include "lower/order.h"

#include <stdlib.h>
#include <string.h>

#include "chain/inputs.h"

static const size_t FINISHED = SIZE_MAX;

/* Gabow's (2000) path-based search. */
typedef struct {
  const graph *g;
  input_finder finder;
  node_order order;
  size_t *place, *next_input; /* by node; a place in `open`, from 1 */
  size_t *trail, *open, *bounds;
  size_t depth, top, bound_count;
} search;

static void enter(search *s, size_t id) {
  s->order.inputs[id] = inputs_of(s->g, s->g->nodes + id, &s->finder);
  s->trail[s->depth++] = s->open[s->top++] = id;
  s->bounds[s->bound_count++] = s->place[id] = s->top;
}

static int rising(const void *a, const void *b) {
  const size_t x = *(const size_t *)a, y = *(const size_t *)b;
  return (x > y) - (x < y);
}

static void leave(search *s) {
  const size_t place = s->place[s->trail[--s->depth]];
  if (s->bounds[s->bound_count - 1] != place)
    return;
  const size_t count = s->top - place + 1;
  size_t *ids = run_alloc(count, sizeof(size_t));
  memcpy(ids, s->open + place - 1, count * sizeof(size_t));
  qsort(ids, count, sizeof(size_t), rising);
  for (size_t i = 0; i < count; i++)
    s->place[ids[i]] = FINISHED;
  s->order.components[s->order.count++] = (id_list){ids, count};
  s->top -= count;
  s->bound_count--;
}

static void search_from(search *s, int32_t cell) {
  const size_t root = owner_of(s->g, cell, 0);
  if (s->place[root] == 0)
    enter(s, root);
  while (s->depth > 0) {
    const size_t id = s->trail[s->depth - 1];
    const id_list inputs = s->order.inputs[id];
    if (s->next_input[id] == inputs.count) {
      leave(s);
      continue;
    }
    const size_t input = inputs.ids[s->next_input[id]++];
    if (s->place[input] == 0)
      enter(s, input);
    while (s->bounds[s->bound_count - 1] > s->place[input])
      s->bound_count--;
  }
}

node_order order_nodes(const graph *g) {
  const size_t n = g->count;
  size_t *numbers = run_alloc(5 * n, sizeof(size_t));
  search s = {.g = g,
              .finder = new_input_finder(g),
              .order = {run_alloc(n, sizeof(id_list)),
                        run_alloc(n, sizeof(id_list)), 0},
              .place = numbers,
              .next_input = numbers + n,
              .trail = numbers + 2 * n,
              .open = numbers + 3 * n,
              .bounds = numbers + 4 * n};
  for (size_t i = 0; i < g->checks.count; i++)
    search_from(&s, cell_at(&g->checks, i));
  search_from(&s, g->result);
  return s.order;
}

/* The cells of a recurrence, numbered from 0 member after member. */
typedef struct {
  const graph *g;
  id_list members;
  size_t *offsets;
  bool *reached;
} recurrence;

/* The member that owns a cell, or `members.count` if none does. */
static size_t member_of(const recurrence *r, int32_t cell) {
  const node *nodes = r->g->nodes;
  size_t low = 0, high = r->members.count;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(nodes[r->members.ids[middle]].start <= cell ? &low : &high) = middle;
  }
  const node *n = nodes + r->members.ids[low];
  return cell >= n->start && cell - n->start < n->size ? low : r->members.count;
}

/* Whether the cell is one of the recurrence's that is met for the first time.
 */
static bool reach(const recurrence *r, int32_t cell) {
  const size_t member = member_of(r, cell);
  if (member == r->members.count)
    return false;
  const int32_t start = r->g->nodes[r->members.ids[member]].start;
  bool *reached = r->reached + r->offsets[member] + (size_t)(cell - start);
  return !*reached && (*reached = true);
}

/* An operand of the cell that is still to be computed, or 0. */
static int32_t next_operand(const recurrence *r, int32_t cell) {
  const node *n = r->g->nodes + r->members.ids[member_of(r, cell)];
  for (size_t a = 0; a < n->arg_count; a++) {
    const size_t i = n->args[a].count > 1 ? (size_t)(cell - n->start) : 0;
    if (reach(r, cell_at(n->args + a, i)))
      return cell_at(n->args + a, i);
  }
  return 0;
}

cell_list order_cells(const graph *g, id_list members, size_t cell_count) {
  const recurrence r = {g, members, run_alloc(members.count, sizeof(size_t)),
                        run_alloc(cell_count, sizeof(bool))};
  for (size_t m = 1; m < members.count; m++)
    r.offsets[m] = r.offsets[m - 1] + (size_t)g->nodes[members.ids[m - 1]].size;
  /* Finished cells fill the array from the front, and the stack from the back.
   */
  int32_t *cells = run_alloc(cell_count, sizeof(int32_t));
  size_t done = 0, top = cell_count;
  /* A loop's last node needs most of the others, so they go by iteration. */
  for (size_t m = members.count; m-- > 0;) {
    const node *n = g->nodes + members.ids[m];
    for (int32_t root = n->start; root < n->start + n->size; root++) {
      if (reach(&r, root))
        cells[--top] = root;
      while (top < cell_count) {
        const int32_t operand = next_operand(&r, cells[top]);
        if (operand != 0)
          cells[--top] = operand;
        else
          cells[done++] = cells[top++];
      }
    }
  }
  return (cell_list){cells, 0, cell_count};
}
