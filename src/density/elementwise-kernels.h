/* The table of density/operations.h as steps and as maps. A map runs on into
 * the padding after its last element, where adjoints are always zero. */
#ifndef ERGODIC_DENSITY_ELEMENTWISE_KERNELS_H
#define ERGODIC_DENSITY_ELEMENTWISE_KERNELS_H

#define ZERO vec_of(0)
#define ONE vec_of(1)
#define NOT_AVAILABLE ((vec)((vec_bits)ZERO | 0x7ff80000000007a2))
#define TRUTH(mask) vec_select(mask, ONE, ZERO)
#define IS_NAN(x) ((x) != (x))
#define IS_FINITE(x) (vec_abs(x) <= DBL_MAX)
#define IS_TRUE(x) (vec_abs(x) > 0.0)
#define OR_NA(a, b, y) vec_select(IS_NAN(a) | IS_NAN(b), NOT_AVAILABLE, y)
#define SIGN(x) (TRUTH((x) > 0.0) - TRUTH((x) < 0.0))
/* A tie is shared, so that pmax(x, 0) - abs(x) / 2 is smooth, as it should be.
 */
#define SHARE(a, b) (0.5 * (TRUTH((a) > (b)) + TRUTH((a) >= (b))))
#define STEP(at) (1e-5 * vec_select((at) < 100.0, at, 10.0 * vec_sqrt(at)))
#define HAS_THIRD_SLOPE(op)                                                    \
  ((op) == OP_select || (op) == OP_log_pbeta || (op) == OP_log_pbeta_upper)

#endif

/* Callers pass a constant op, so that each keeps only its own case. */
INLINE vec ISA(value)(int32_t op, vec a, vec b, vec c) {
#define X(name, value, ...)                                                    \
  case OP_##name:                                                              \
    return value;
  switch (op) { VECTOR_OPERATIONS(X) }
#undef X
  return ZERO;
}

INLINE vec ISA(chain)(vec adjoint, vec slope) {
  return vec_select((adjoint == 0.0) | (slope == 0.0), ZERO, adjoint * slope);
}

/* What the adjoint g of y adds to that of an operand. */
INLINE vec ISA(pull)(int32_t op, int operand, vec a, vec b, vec c, vec y,
                     vec g) {
  if (op == OP_add || op == OP_subtract)
    return op == OP_subtract && operand == 1 ? -g : g;
#define X(name, value, da, db, dc)                                             \
  case OP_##name:                                                              \
    return ISA(chain)(g, operand == 0 ? (da) : operand == 1 ? (db) : (dc));
  switch (op) { VECTOR_OPERATIONS(X) } /* NOLINT(bugprone-branch-clone) */
#undef X
  return ZERO;
}

#define IN(i) (*cell(values, constants, s->in[i]))

/* In a recurrence most steps read the one before. Passing that number on in a
 * register, in both directions, saves each a round trip through memory. */
INLINE void ISA(steps_forward)(const memory *m, const step *s, size_t count) {
  double *values = m->values, last = 0;
  const double *constants = m->program->constants_end;
  int32_t last_out = 0;
  for (const step *end = s + count; s < end; last_out = s++->out) {
#define NEAR(i) vec_of(s->in[i] == last_out ? last : IN(i))
#define X(name, ...)                                                           \
  case OP_##name:                                                              \
    last = ISA(value)(OP_##name, NEAR(0), NEAR(1), vec_of(IN(2)))[0];          \
    break;
    switch (s->op) {
      VECTOR_OPERATIONS(X)
    default:
      last = s->op >= FIRST_REPAIR && isfinite(IN(0))
                 ? IN(0)
                 : scalar_value(s->op, IN(0), IN(1), IN(2), IN(3));
    }
#undef X
#undef NEAR
    values[s->out] = last;
  }
}

KERNEL void ISA(steps_backward)(const memory *m, const step *first,
                                size_t count) {
  const double *values = m->values, *constants = m->program->constants_end;
  double *adjoints = m->adjoints, passed = 0;
  for (const step *s = first + count; s-- > first;) {
    const double g = adjoints[s->out] + passed;
    const int32_t next_out = s > first ? s[-1].out : 0;
    passed = 0;
    if (g == 0)
      continue;
#define PULL(op, i)                                                            \
  if (s->in[i] > 0) {                                                          \
    const double part =                                                        \
        ISA(pull)(op, i, vec_of(IN(0)), vec_of(IN(1)), vec_of(IN(2)),          \
                  vec_of(values[s->out]), vec_of(g))[0];                       \
    if (s->in[i] == next_out)                                                  \
      passed += part;                                                          \
    else                                                                       \
      adjoints[s->in[i]] += part;                                              \
  }
#define X(name, ...)                                                           \
  case OP_##name:                                                              \
    PULL(OP_##name, 0)                                                         \
    PULL(OP_##name, 1) if (HAS_THIRD_SLOPE(OP_##name)) PULL(OP_##name, 2) break;
    switch (s->op < FIRST_REPAIR ? s->op : OP_repair) {
      VECTOR_OPERATIONS(X)
    default: {
      const double in[] = {IN(0), IN(1), IN(2), IN(3)};
      for (int i = 0; i < MAX_OPERANDS; i++)
        if (s->in[i] > 0)
          adjoints[s->in[i]] +=
              chain(g, scalar_slope(s->op, i, in, values[s->out]));
    }
    }
#undef X
#undef PULL
  }
}

#undef IN

/* An operand of a map. A single number is spread over `same`, and a mask of
 * zero keeps every load there. */
typedef struct {
  const double *from;
  size_t mask;
} ISA(stream);

INLINE ISA(stream) ISA(stream_of)(const frame *f, int operand, double *same) {
  if (f->ins->in_mode[operand] != FIXED)
    return (ISA(stream)){f->in[operand], SIZE_MAX};
  vec_store(same, vec_of(*f->in[operand]));
  return (ISA(stream)){same, 0};
}

#define AT(stream, i) vec_load((stream).from + ((i) & (stream).mask))

INLINE void ISA(map)(int32_t op, const frame *f) {
  double same[3][LANES], *out = f->out;
  const ISA(stream) a = ISA(stream_of)(f, 0, same[0]),
                    b = ISA(stream_of)(f, 1, same[1]),
                    c = ISA(stream_of)(f, 2, same[2]);
  for (size_t i = 0, n = f->count; i < n; i += LANES)
    vec_store(out + i, ISA(value)(op, AT(a, i), AT(b, i), AT(c, i)));
}

INLINE void ISA(map_pull)(int32_t op, int operand, const frame *f) {
  double same[3][LANES], *to = f->in_adjoint[operand];
  const ISA(stream) a = ISA(stream_of)(f, 0, same[0]),
                    b = ISA(stream_of)(f, 1, same[1]),
                    c = ISA(stream_of)(f, 2, same[2]);
  const double *y = f->out, *g = f->out_adjoint;
  const size_t n = f->count;
#define PULL(i)                                                                \
  ISA(pull)                                                                    \
  (op, operand, AT(a, i), AT(b, i), AT(c, i), vec_load(y + (i)),               \
   vec_load(g + (i)))
  if (f->ins->in_mode[operand] == FIXED) {
    vec sum = ZERO;
    for (size_t i = 0; i < n; i += LANES)
      sum += PULL(i);
    *to += vec_sum(sum);
  } else {
    for (size_t i = 0; i < n; i += LANES)
      vec_store(to + i, vec_load(to + i) + PULL(i));
  }
#undef PULL
}

#undef AT

INLINE size_t ISA(offset)(const frame *f, int operand, size_t i) {
  return f->ins->in_mode[operand] == FIXED ? 0 : i;
}

#define IN(operand) f->in[operand][ISA(offset)(f, operand, i)]

KERNEL void ISA(map_forward)(const frame *f) {
  const int32_t op = f->ins->op;
#define X(name, ...)                                                           \
  case OP_##name:                                                              \
    ISA(map)(OP_##name, f);                                                    \
    return;
  switch (op) { VECTOR_OPERATIONS(X) }
#undef X
  if (op >= FIRST_REPAIR && f->ins->in_mode[0] != FIXED &&
      isfinite(ISA(sum)(f->in[0], f->count))) {
    memmove(f->out, f->in[0], f->count * sizeof(double));
    return;
  }
  for (size_t i = 0; i < f->count; i++)
    f->out[i] = scalar_value(op, IN(0), IN(1), IN(2), IN(3));
}

KERNEL void ISA(map_operand_backward)(const frame *f, int operand) {
  const int32_t op = f->ins->op;
#define X(name, ...)                                                           \
  case OP_##name:                                                              \
    if (operand == 0)                                                          \
      ISA(map_pull)(OP_##name, 0, f);                                          \
    else if (operand == 1)                                                     \
      ISA(map_pull)(OP_##name, 1, f);                                          \
    else if (operand == 2 && HAS_THIRD_SLOPE(OP_##name))                       \
      ISA(map_pull)(OP_##name, 2, f);                                          \
    return;
  switch (op < FIRST_REPAIR ? op : OP_repair) { VECTOR_OPERATIONS(X) }
#undef X
  for (size_t i = 0; i < f->count; i++) {
    const double in[] = {IN(0), IN(1), IN(2), IN(3)}, g = f->out_adjoint[i];
    if (g != 0)
      f->in_adjoint[operand][ISA(offset)(f, operand, i)] +=
          chain(g, scalar_slope(op, operand, in, f->out[i]));
  }
}

#undef IN

KERNEL void ISA(map_backward)(const frame *f) {
  const int operands = f->ins->op < FIRST_REPAIR ? MAX_OPERANDS : 1;
  for (int i = 0; i < operands; i++)
    if (f->in_adjoint[i])
      ISA(map_operand_backward)(f, i);
}
