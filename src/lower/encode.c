/* Gives each cell its address, and writes the arrays of density/program.h. */
#include <string.h>

#include "chain/inputs.h"
#include "lower/lower.h"

/* The constants end in zeros, for an operand that is unused to read. */
enum { PADDING = MAX_LANES + 1, UNUSED = -PADDING };

typedef struct {
  const graph *g;
  int32_t *place; /* by node: the address of its first cell */
  bool *local;
  size_t guess;
  step *steps;
  int32_t *indices;
} layout;

static int32_t address(layout *l, int32_t cell) {
  l->guess = owner_of(l->g, cell, l->guess);
  return l->place[l->guess] + (cell - l->g->nodes[l->guess].start);
}

static size_t padded(size_t size) {
  return (size + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
}

static void place_constants(const layout *l, id_list constants, program *p) {
  const node *nodes = l->g->nodes;
  p->constant_count = PADDING;
  for (size_t i = 0; i < constants.count; i++)
    p->constant_count += (size_t)nodes[constants.ids[i]].size;
  double *next = run_alloc(p->constant_count, sizeof(double));
  p->constants_end = next + p->constant_count;
  for (size_t i = 0; i < constants.count; i++) {
    const node *n = nodes + constants.ids[i];
    l->place[constants.ids[i]] = (int32_t)(next - p->constants_end);
    memcpy(next, n->values, (size_t)n->size * sizeof(double));
    next += n->size;
  }
}

/* The parameters and the steps come first. Vectors follow, aligned and padded,
 * and last the fallbacks of sums, which never have adjoints. */
static void place_cells(const layout *l, const schedule *plan, program *p) {
  const unit *end = plan->units + plan->count;
  size_t next = 1 + p->dim;
  l->place[0] = 1;
  for (const unit *u = plan->units; u < end; u++) {
    for (size_t m = 0; u->stepped && m < u->members.count; m++) {
      l->place[u->members.ids[m]] = (int32_t)next;
      next += (size_t)l->g->nodes[u->members.ids[m]].size;
    }
  }
  next = padded(next);
  for (int idle = 0; idle < 2; idle++) {
    p->active = next;
    for (const unit *u = plan->units; u < end; u++) {
      const node *n = first_node(l->g, u);
      if (u->stepped || is_fallback(l->g, n->guard) != idle)
        continue;
      l->place[u->members.ids[0]] = (int32_t)next;
      l->local[u->members.ids[0]] = u->local;
      next += u->local ? BLOCK_LENGTH : padded((size_t)n->size);
    }
  }
  p->cells = next + (size_t)2 * MAX_LANES;
}

static void encode_steps(layout *l, const unit *u, program *p) {
  size_t owner = 0;
  for (size_t i = 0; i < u->order.count; i++) {
    const int32_t cell = cell_at(&u->order, i);
    owner = owner_of(l->g, cell, owner);
    const node *n = l->g->nodes + owner;
    step *s = l->steps + p->step_count++;
    *s = (step){n->op,
                l->place[owner] + (cell - n->start),
                {UNUSED, UNUSED, UNUSED, UNUSED}};
    for (size_t a = 0; a < n->arg_count; a++) {
      const size_t at = n->args[a].count > 1 ? (size_t)(cell - n->start) : 0;
      s->in[a] = address(l, cell_at(n->args + a, at));
    }
  }
}

static void encode_operands(layout *l, const node *n, instruction *ins) {
  for (size_t a = 0; a < n->arg_count; a++) {
    ins->in[a] = address(l, n->args[a].first);
    const bool moves = n->args[a].count > 1 &&
                       (n->kind == KIND_map || ins->fused != 0) &&
                       (n->kind != KIND_matmul || a == 0);
    ins->in_mode[a] = l->local[l->guess] ? LOCAL : moves ? MOVING : FIXED;
  }
}

static void encode_node(layout *l, const unit *u, instruction *ins,
                        program *p) {
  const node *n = first_node(l->g, u);
  ins->kind = n->kind, ins->op = n->op, ins->fused = u->fused;
  ins->n = n->dims[0], ins->k = n->dims[1], ins->m = n->dims[2];
  ins->out = n->size > 0 ? l->place[u->members.ids[0]] : 0;
  ins->out_mode = u->local                             ? LOCAL
                  : u->fused != 0 && n->size == ins->n ? MOVING
                                                       : FIXED;
  if (n->kind == KIND_gather || n->kind == KIND_scatter)
    ins->m = (int32_t)p->index_count;
  for (size_t i = 0; i < n->groups.count; i++)
    l->indices[p->index_count++] = cell_at(&n->groups, i);
  for (size_t i = 0; n->kind == KIND_gather && i < n->args[0].count; i++)
    l->indices[p->index_count++] = address(l, cell_at(n->args, i));
  if (n->kind != KIND_gather)
    encode_operands(l, n, ins);
}

static layout new_layout(const graph *g, const schedule *plan) {
  size_t steps = 0, indices = 0;
  for (const unit *u = plan->units; u < plan->units + plan->count; u++) {
    const node *n = first_node(g, u);
    steps += u->order.count;
    indices += n->kind == KIND_gather ? n->args[0].count : n->groups.count;
  }
  return (layout){.g = g,
                  .place = run_alloc(g->count, sizeof(int32_t)),
                  .local = run_alloc(g->count, sizeof(bool)),
                  .steps = run_alloc(steps, sizeof(step)),
                  .indices = run_alloc(indices, sizeof(int32_t))};
}

program encode_program(const graph *g, const schedule *plan) {
  layout l = new_layout(g, plan);
  instruction *code = run_alloc(plan->count, sizeof(instruction));
  program p = {.dim = (size_t)g->nodes[0].size,
               .code = code,
               .steps = l.steps,
               .indices = l.indices};
  place_constants(&l, plan->constants, &p);
  place_cells(&l, plan, &p);
  for (const unit *u = plan->units; u < plan->units + plan->count; u++) {
    const int32_t cell = first_node(g, u)->guard;
    const int32_t guard = cell != 0 ? address(&l, cell) : 0;
    instruction *ins = code + p.code_count++;
    *ins = (instruction){.kind = KIND_steps,
                         .guard = guard > 0 ? guard : 0,
                         .m = (int32_t)p.step_count,
                         .in = {UNUSED, UNUSED, UNUSED, UNUSED}};
    if (!u->stepped) {
      encode_node(&l, u, ins, &p);
      continue;
    }
    /* Neighbouring runs of steps under one guard are one instruction. */
    if (ins > code && ins[-1].kind == KIND_steps && ins[-1].guard == ins->guard)
      ins = code + --p.code_count - 1;
    ins->n += (int32_t)u->order.count;
    encode_steps(&l, u, &p);
  }
  p.result = address(&l, g->result);
  return p;
}
