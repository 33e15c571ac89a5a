/* Reorders units so that like runs with like. Steps then share an instruction,
 * and operations on very long vectors run together, block by block. */
#include <stdlib.h>

#include "chain/inputs.h"
#include "lower/lower.h"

/* From this length, intermediate vectors would fall out of the cache. */
enum { SHORTEST_FUSED = 32768 };

/* Units of one class have one guard, and are all steps or of one long length.
 * Those of one class and stage are a group, and run together. */
typedef struct {
  size_t id, class, stage;
  int32_t guard;
  int64_t form;
} placing;

static bool is_fusable(const graph *g, const unit *u) {
  const node *n = first_node(g, u);
  const bool by_element = n->kind == KIND_map || n->kind == KIND_gather ||
                          n->kind == KIND_sum || n->kind == KIND_sum_log ||
                          n->kind == KIND_dot ||
                          (n->kind == KIND_matmul && n->dims[2] == 1);
  return !u->stepped && by_element && n->dims[0] >= SHORTEST_FUSED;
}

/* Whether a fusable reader takes the input's elements one for one. */
static bool is_aligned(const node *reader, const node *input) {
  bool aligned = reader->kind != KIND_gather && reader->kind != KIND_matmul &&
                 input->size == reader->dims[0];
  for (size_t a = 0; aligned && a < reader->arg_count; a++) {
    const int32_t offset = reader->args[a].first - input->start;
    if (offset >= 0 && offset < input->size)
      aligned = reader->args[a].count == (size_t)input->size;
  }
  return aligned;
}

#define COMPARE(field) ((x->field > y->field) - (x->field < y->field))

static int by_form(const void *a, const void *b) {
  const placing *x = a, *y = b;
  return 4 * COMPARE(guard) + 2 * COMPARE(form) + COMPARE(id);
}

static int by_group(const void *a, const void *b) {
  const placing *x = a, *y = b;
  return 4 * COMPARE(stage) + 2 * COMPARE(class) + COMPARE(id);
}

static bool same_group(const placing *a, const placing *b) {
  return a->stage == b->stage && a->class == b->class;
}

/* A class is numbered by its first unit. */
static placing *classify(const graph *g, const schedule *plan) {
  placing *sorted = run_alloc(plan->count, sizeof(placing));
  placing *places = run_alloc(plan->count, sizeof(placing));
  for (size_t id = 0; id < plan->count; id++) {
    const unit *u = plan->units + id;
    const node *n = first_node(g, u);
    const int64_t form = is_fusable(g, u) ? n->dims[0] : -1 - (int64_t)id;
    sorted[id] =
        (placing){.id = id, .guard = n->guard, .form = u->stepped ? 0 : form};
  }
  qsort(sorted, plan->count, sizeof(placing), by_form);
  for (placing *p = sorted; p < sorted + plan->count; p++) {
    const bool follows =
        p > sorted && p[-1].guard == p->guard && p[-1].form == p->form;
    p->class = follows ? p[-1].class : p->id;
    places[p->id] = *p;
  }
  return places;
}

/* A unit goes in the first stage that has its inputs ready. Checks keep their
 * order, since the first to fail decides. `of_node` is NULL for a constant. */
static void set_stages(const graph *g, const schedule *plan, placing *places,
                       placing *const *of_node, id_list *inputs) {
  input_finder finder = new_input_finder(g);
  size_t checked = 0;
  for (placing *p = places; p < places + plan->count; p++) {
    const unit *u = plan->units + p->id;
    const node *n = first_node(g, u);
    const bool is_check = n->kind == KIND_fail || n->kind == KIND_reject;
    p->stage = is_check ? checked : 0;
    for (size_t m = 0; m < u->members.count; m++) {
      const size_t id = u->members.ids[m];
      inputs[id] = inputs_of(g, g->nodes + id, &finder);
      for (size_t i = 0; i < inputs[id].count; i++) {
        const placing *from = of_node[inputs[id].ids[i]];
        if (!from || from == p)
          continue;
        const bool joins =
            from->class == p->class &&
            (u->stepped || is_aligned(n, g->nodes + inputs[id].ids[i]));
        if (from->stage + !joins > p->stage)
          p->stage = from->stage + !joins;
      }
    }
    checked = is_check ? p->stage + 1 : checked;
  }
}

/* What no other group reads needs storage for only one block. */
static void mark_local(const graph *g, const schedule *plan,
                       placing *const *of_node, const id_list *inputs) {
  for (unit *u = plan->units; u < plan->units + plan->count; u++)
    u->local = is_fusable(g, u) &&
               first_node(g, u)->size == first_node(g, u)->dims[0] &&
               u->members.ids[0] != owner_of(g, g->result, 0);
  for (size_t id = 0; id < g->count; id++) {
    for (size_t i = 0; i < inputs[id].count; i++) {
      const placing *from = of_node[inputs[id].ids[i]];
      if (from && !same_group(from, of_node[id]))
        plan->units[from->id].local = false;
    }
  }
}

void fuse_units(const graph *g, schedule *plan) {
  placing *places = classify(g, plan);
  placing **of_node = run_alloc(g->count, sizeof(placing *));
  id_list *inputs = run_alloc(g->count, sizeof(id_list));
  for (size_t id = 0; id < plan->count; id++)
    for (size_t m = 0; m < plan->units[id].members.count; m++)
      of_node[plan->units[id].members.ids[m]] = places + id;
  set_stages(g, plan, places, of_node, inputs);
  mark_local(g, plan, of_node, inputs);

  qsort(places, plan->count, sizeof(placing), by_group);
  unit *units = run_alloc(plan->count, sizeof(unit));
  for (size_t i = 0, first = 0; i < plan->count; i++) {
    units[i] = plan->units[places[i].id];
    first = same_group(places + first, places + i) ? first : i;
    if (is_fusable(g, units + i)) {
      units[i].fused = -1;
      units[first].fused = (int32_t)(i - first + 1);
    }
  }
  plan->units = units;
}
