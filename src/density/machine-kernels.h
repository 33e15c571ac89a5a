/* The machine's two passes over a program, for each instruction set. */
#include "density/function-kernels.h"
#include "density/linear-kernels.h"
#include "density/tail-kernels.h"

#include "density/elementwise-kernels.h"

/* A reduction adds each block to those before it. */
INLINE void ISA(reduce)(const frame *f, double part) {
  *f->out = f->start == 0 ? part : *f->out + part;
}

KERNEL void ISA(block_forward)(const memory *m, const instruction *ins,
                               size_t start, size_t count) {
  frame f;
  open_frame(&f, m, ins, start, count);
  switch (ins->kind) {
  case KIND_map:
    ISA(map_forward)(&f);
    break;
  case KIND_sum:
    ISA(reduce)(&f, ISA(sum)(f.in[0], count));
    break;
  case KIND_sum_log:
    ISA(reduce)(&f, ISA(sum_log)(f.in[0], count));
    break;
  case KIND_dot:
    ISA(reduce)(&f, ISA(dot)(f.in[0], f.in[1], count));
    break;
  case KIND_matmul:
    ISA(matmul_forward)(&f);
    break;
  default:
    portable_kinds[ins->kind].forward(&f);
  }
}

KERNEL void ISA(block_backward)(const memory *m, const instruction *ins,
                                size_t start, size_t count) {
  frame f;
  open_frame(&f, m, ins, start, count);
  open_adjoints(&f);
  const double g = *f.out_adjoint;
  switch (ins->kind) {
  case KIND_map:
    ISA(map_backward)(&f);
    break;
  case KIND_sum:
    ISA(spread)(f.in_adjoint[0], g, NULL, false, count);
    break;
  case KIND_sum_log:
    ISA(spread)(f.in_adjoint[0], g, f.in[0], true, count);
    break;
  case KIND_dot:
    if (f.in[0] == f.in[1]) {
      ISA(spread)(f.in_adjoint[0], 2 * g, f.in[0], false, count);
    } else {
      ISA(spread)(f.in_adjoint[0], g, f.in[1], false, count);
      ISA(spread)(f.in_adjoint[1], g, f.in[0], false, count);
    }
    break;
  case KIND_matmul:
    ISA(matmul_backward)(&f);
    break;
  default:
    portable_kinds[ins->kind].backward(&f);
  }
}

KERNEL void ISA(fused_forward)(const memory *m, const instruction *head) {
  for (size_t start = 0; start < (size_t)head->n; start += BLOCK_LENGTH)
    for (int32_t i = 0; i < head->fused; i++)
      ISA(block_forward)(m, head + i, start, block_length(head, start));
}

/* Local values are gone by now, and each block computes its own again. */
KERNEL void ISA(fused_backward)(const memory *m, const instruction *head) {
  for (size_t start = 0; start < (size_t)head->n; start += BLOCK_LENGTH) {
    const size_t count = block_length(head, start);
    for (int32_t i = 0; i < head->fused; i++) {
      if (head[i].out_mode != LOCAL)
        continue;
      ISA(block_forward)(m, head + i, start, count);
      memset(m->adjoints + head[i].out, 0, BLOCK_LENGTH * sizeof(double));
    }
    for (int32_t i = head->fused; i-- > 0;)
      ISA(block_backward)(m, head + i, start, count);
  }
}

/* Returns the check that stopped the pass, or NULL. */
KERNEL const instruction *ISA(forward)(const memory *m) {
  const program *p = m->program;
  const instruction *end = p->code + p->code_count;
  for (const instruction *ins = p->code;
       ins<end; ins += ins->fused> 0 ? ins->fused : 1) {
    if (is_skipped(m, ins))
      continue;
    if (ins->kind == KIND_steps) {
      ISA(steps_forward)(m, p->steps + ins->m, (size_t)ins->n);
    } else if (is_check(ins)) {
      if (*cell(m->values, p->constants_end, ins->in[0]) != 0)
        return ins;
    } else if (ins->fused > 0) {
      ISA(fused_forward)(m, ins);
    } else {
      ISA(block_forward)(m, ins, 0, (size_t)ins->n);
    }
  }
  return NULL;
}

KERNEL void ISA(backward)(const memory *m) {
  const program *p = m->program;
  for (size_t i = p->code_count; i-- > 0;) {
    while (p->code[i].fused < 0)
      i--;
    const instruction *ins = p->code + i;
    if (is_skipped(m, ins) || is_check(ins))
      continue;
    if (ins->kind == KIND_steps)
      ISA(steps_backward)(m, p->steps + ins->m, (size_t)ins->n);
    else if (ins->fused > 0)
      ISA(fused_backward)(m, ins);
    else
      ISA(block_backward)(m, ins, 0, (size_t)ins->n);
  }
}
