/* A compiled density can be saved and damaged, so no program is trusted. Code
 * runs straight through, and so it is enough that every access is in bounds. */
#include "density/operations.h"
#include "density/program.h"

static bool is_within(int64_t first, int64_t count, size_t size) {
  return first >= 0 && count >= 0 && first + count <= (int64_t)size;
}

/* Vectors run past the last element, so both arrays end in padding. */
static bool can_write(const program *p, int64_t address, int64_t count) {
  return count == 0 ||
         (address > 0 && is_within(address, count + MAX_LANES, p->cells));
}

static bool can_read(const program *p, int64_t address, int64_t count) {
  if (address >= 0)
    return is_within(address, count + MAX_LANES, p->cells);
  return is_within((int64_t)p->constant_count + address, count + MAX_LANES,
                   p->constant_count);
}

static bool is_operation(int32_t op) { return op >= 0 && op < OPERATION_COUNT; }

static bool step_is_valid(const program *p, const step *s) {
  for (int i = 0; i < MAX_OPERANDS; i++)
    if (!can_read(p, s->in[i], 1))
      return false;
  return is_operation(s->op) && can_write(p, s->out, 1);
}

static bool indices_are_valid(const program *p, const instruction *ins) {
  if (!is_within(ins->m, ins->n, p->index_count))
    return false;
  for (int32_t i = 0; i < ins->n; i++) {
    const int32_t index = p->indices[(size_t)ins->m + i];
    if (ins->kind == KIND_gather ? !can_read(p, index, 1)
                                 : index < 0 || index >= ins->k)
      return false;
  }
  return true;
}

typedef struct {
  int64_t out, in[MAX_OPERANDS];
} extents;

static extents extents_of(const instruction *ins) {
  const int64_t n = ins->n, k = ins->k, m = ins->m;
#define EXTENTS(name, out, first, second) {out, {first, second}},
  const extents table[] = {KINDS(EXTENTS)};
  extents e = table[ins->kind];
  for (int i = 0; ins->kind == KIND_map && i < MAX_OPERANDS; i++)
    e.in[i] = ins->in_mode[i] == FIXED ? 1 : n;
  return e;
}

/* The cells that an operand spans over all blocks, or -1 for a bad mode. */
static int64_t span(const instruction *ins, int32_t mode, int64_t extent,
                    bool fused) {
  if (mode == FIXED)
    return extent;
  if (mode == MOVING)
    return extent > ins->n ? extent : ins->n;
  return mode == LOCAL && fused && extent == ins->n &&
                 (ins->kind != KIND_matmul || ins->m == 1)
             ? BLOCK_LENGTH
             : -1;
}

static bool can_fuse(const instruction *ins) {
  switch (ins->kind) {
  case KIND_map:
  case KIND_gather:
  case KIND_sum:
  case KIND_sum_log:
  case KIND_dot:
    return true;
  case KIND_matmul:
    return ins->m == 1 && ins->in_mode[0] != LOCAL && ins->in_mode[1] == FIXED;
  default:
    return false;
  }
}

static bool instruction_is_valid(const program *p, const instruction *ins,
                                 bool fused) {
  if (ins->kind < 0 || ins->kind >= KIND_COUNT || ins->n < 1 || ins->k < 0 ||
      ins->m < 0 || !is_operation(ins->op) || !can_read(p, ins->guard, 1) ||
      ins->guard < 0 || ins->out < 0 || (fused && !can_fuse(ins)))
    return false;
  const extents e = extents_of(ins);
  for (int i = 0; i < MAX_OPERANDS; i++) {
    const int64_t cells = span(ins, ins->in_mode[i], e.in[i], fused);
    if (cells < 0 || !can_read(p, ins->in[i], cells))
      return false;
  }
  const int64_t cells = span(ins, ins->out_mode, e.out, fused);
  if (cells < 0 || !can_write(p, ins->out, cells) || !can_read(p, ins->out, 0))
    return false;
  switch (ins->kind) {
  case KIND_steps:
    return is_within(ins->m, ins->n, p->step_count);
  case KIND_gather:
  case KIND_scatter:
    return indices_are_valid(p, ins);
  default:
    return true;
  }
}

static bool group_is_valid(const program *p, size_t first, size_t count) {
  const instruction *head = p->code + first;
  for (size_t i = 0; i < count; i++)
    if (head[i].n != head->n || (i > 0 && head[i].fused != -1) ||
        !instruction_is_valid(p, head + i, head->fused > 0))
      return false;
  return true;
}

bool program_is_valid(const program *p) {
  if (p->active > p->cells || !can_write(p, 1, (int64_t)p->dim) ||
      !can_read(p, p->result, 1))
    return false;
  for (size_t i = 0; i < p->step_count; i++)
    if (!step_is_valid(p, p->steps + i))
      return false;
  /* No more memory than the instructions can fill. */
  double needed = (double)(p->dim + p->step_count) + 4 * MAX_LANES;
  for (size_t i = 0; i < p->code_count;) {
    const int32_t fused = p->code[i].fused;
    const size_t count = fused > 0 ? (size_t)fused : 1;
    if (fused < 0 || count > p->code_count - i || !group_is_valid(p, i, count))
      return false;
    for (const size_t end = i + count; i < end; i++)
      needed += (double)extents_of(p->code + i).out + MAX_LANES;
  }
  return (double)p->cells <= needed;
}
