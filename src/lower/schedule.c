/* Puts the nodes in an order that the machine can run, leaving out those that
 * the result and the checks don't need. */
#include "chain/inputs.h"
#include "lower/lower.h"
#include "lower/order.h"

/* What only the written form of a rewritten sum needs is skipped with it. For
 * each node, `wanted` is the fallback's guard that all its readers share. */
static void sink_guards(graph *g, const node_order *order) {
  enum { ALWAYS = -1 };
  int32_t *wanted = run_alloc(g->count, sizeof(int32_t));
  wanted[owner_of(g, g->result, 0)] = ALWAYS;
  for (size_t c = order->count; c-- > 0;) {
    const id_list members = order->components[c];
    node *n = g->nodes + members.ids[0];
    const bool movable = members.count == 1 && n->size > 1 &&
                         (n->kind == KIND_map || n->kind == KIND_matmul);
    if (movable && wanted[members.ids[0]] > 0)
      n->guard = wanted[members.ids[0]];
    const int32_t guard = is_fallback(g, n->guard) ? n->guard : ALWAYS;
    for (size_t m = 0; m < members.count; m++) {
      const id_list inputs = order->inputs[members.ids[m]];
      for (size_t i = 0; i < inputs.count; i++) {
        int32_t *so_far = wanted + inputs.ids[i];
        *so_far = *so_far == 0 || *so_far == guard ? guard : ALWAYS;
      }
    }
  }
}

static bool is_cyclic(const node_order *order, id_list members) {
  const id_list inputs = order->inputs[members.ids[0]];
  bool cyclic = members.count > 1;
  for (size_t i = 0; i < inputs.count; i++)
    cyclic = cyclic || inputs.ids[i] == members.ids[0];
  return cyclic;
}

/* Whether the cells rise by `step` from each to the next. */
static bool has_step(const cell_list *cells, int32_t step) {
  if (!cells->list)
    return step == 1 || cells->count == 1;
  for (size_t i = 1; i < cells->count; i++)
    if (cells->list[i] - cells->list[i - 1] != step)
      return false;
  return true;
}

static void add_node_unit(schedule *plan, size_t id) {
  size_t *ids = run_alloc(1, sizeof(size_t));
  *ids = id;
  plan->units[plan->count++] = (unit){.members = {ids, 1}};
}

/* An instruction reads a run of one node's cells, or one cell, so other
 * operands are gathered first. */
static lowering add_with_gathers(graph *g, size_t id, schedule *plan) {
  node *n = g->nodes + id;
  for (cell_list *cells = n->args; cells < n->args + n->arg_count; cells++) {
    const int32_t first = cell_at(cells, 0);
    const size_t owner = owner_of(g, first, 0);
    if (n->kind == KIND_map && has_step(cells, 0)) {
      *cells = (cell_list){NULL, first, 1};
    } else if (has_step(cells, 1) &&
               owner_of(g, cell_at(cells, cells->count - 1), owner) == owner) {
      *cells = (cell_list){NULL, first, cells->count};
    } else {
      const node *last = g->nodes + g->count - 1;
      const int32_t start = last->start + last->size + 1;
      if (cells->count > (size_t)(INT32_MAX / 2 - start))
        return TOO_MANY_CELLS;
      const int32_t size = (int32_t)cells->count;
      g->nodes[g->count] = (node){.kind = KIND_gather,
                                  .start = start,
                                  .size = size,
                                  .guard = n->guard,
                                  .dims = {size},
                                  .arg_count = 1,
                                  .args = {*cells}};
      add_node_unit(plan, g->count++);
      *cells = (cell_list){NULL, start, cells->count};
    }
  }
  add_node_unit(plan, id);
  return LOWERED;
}

static lowering add_steps(const graph *g, id_list members, bool cyclic,
                          size_t *steps_left, schedule *plan) {
  size_t count = 0;
  for (size_t m = 0; m < members.count; m++) {
    if (g->nodes[members.ids[m]].kind != KIND_map)
      return WHOLE_RECURRENCE;
    count += (size_t)g->nodes[members.ids[m]].size;
  }
  if (count > *steps_left)
    return TOO_MANY_STEPS;
  *steps_left -= count;
  const cell_list run = {NULL, g->nodes[members.ids[0]].start, count};
  plan->units[plan->count++] =
      (unit){.members = members,
             .stepped = true,
             .order = cyclic ? order_cells(g, members, count) : run};
  return LOWERED;
}

lowering schedule_graph(graph *g, size_t most_steps, schedule *plan) {
  resolve_aliases(g);
  const node_order order = order_nodes(g);
  sink_guards(g, &order);
  *plan = (schedule){
      .units = run_alloc(order.count * (1 + MAX_OPERANDS), sizeof(unit)),
      .constants = {run_alloc(order.count, sizeof(size_t)), 0}};
  lowering status = LOWERED;
  for (size_t c = 0; c < order.count && status == LOWERED; c++) {
    const id_list members = order.components[c];
    const node *n = g->nodes + members.ids[0];
    const bool cyclic = is_cyclic(&order, members);
    if (n->kind == NODE_ALIAS)
      status = LOOSE_ALIAS;
    else if (n->kind == NODE_CONSTANT)
      plan->constants.ids[plan->constants.count++] = members.ids[0];
    else if (cyclic || (n->kind == KIND_map && n->size <= LONGEST_STEPS))
      status = add_steps(g, members, cyclic, &most_steps, plan);
    else if (n->kind != NODE_INPUT)
      status = add_with_gathers(g, members.ids[0], plan);
  }
  return status;
}
