#include "samplers/space.h"

#include <math.h>

static block new_block(const constraint *type, size_t order,
                       const double *lower, const double *upper) {
  const bool matrix = type == &covariance_values || type == &correlation_values;
  const size_t dim = type == &covariance_values    ? order * (order + 1) / 2
                     : type == &correlation_values ? order * (order - 1) / 2
                     : type == &simplex_values     ? order - 1
                                                   : order;
  return (block){type, matrix ? order * order : order, dim, order, lower,
                 upper};
}

static size_t count_within(double x, size_t least, size_t most) {
  input_require(x >= (double)least && x <= (double)most, "constraints");
  return (size_t)x;
}

space input_space(inputs *in) {
  static const constraint *const types[] = {&ordered_values, &simplex_values,
                                            &covariance_values,
                                            &correlation_values};
  const size_t size = input_length(in, "lower");
  input_require(size > 0, "lower");
  const double *lower = input_reals(in, "lower", size),
               *upper = input_reals(in, "upper", size);
  const size_t declared = input_length(in, "constraints") / 3;
  const double *code =
      declared > 0 ? input_reals(in, "constraints", 3 * declared) : NULL;
  block *blocks = run_alloc(2 * declared + 1, sizeof *blocks);
  space s = {.blocks = blocks};
  for (size_t k = 0; s.size < size; s.count++) {
    const size_t next =
        k < declared ? count_within(code[3 * k + 1], s.size, size) : size;
    const constraint *type = &real_values;
    size_t order = next - s.size;
    if (order == 0 && k < declared) {
      type = types[count_within(code[3 * k], 0, 3)];
      order = count_within(code[3 * k++ + 2], 1, size);
    }
    const block b = new_block(type, order, lower + s.size, upper + s.size);
    input_require(b.dim > 0 && b.size <= size - s.size, "constraints");
    blocks[s.count] = b;
    s.size += b.size;
    s.dim += b.dim;
  }
  return s;
}

bool in_space(const space *s, const double *x, double *spare) {
  for (const block *b = s->blocks; b < s->blocks + s->count; x += b++->size) {
    for (size_t i = 0; i < b->size; i++) {
      if (!(x[i] >= b->lower[i] && x[i] <= b->upper[i] && isfinite(x[i])))
        return false;
    }
    if (b->type == &real_values)
      continue;
    if (b->type->consistent && !b->type->consistent(b, x))
      return false;
    b->type->unconstrain(b, x, spare);
    for (size_t i = 0; i < b->dim; i++) {
      if (!isfinite(spare[i]))
        return false;
    }
  }
  return true;
}

void unconstrain(const space *s, const double *x, double *u) {
  for (const block *b = s->blocks; b < s->blocks + s->count; b++) {
    b->type->unconstrain(b, x, u);
    x += b->size;
    u += b->dim;
  }
}

double constrain(const space *s, const double *u, double *x) {
  double log_jacobian = 0;
  for (const block *b = s->blocks; b < s->blocks + s->count; b++) {
    log_jacobian += b->type->constrain(b, u, x);
    for (size_t i = 0; i < b->size; i++) {
      if (!(x[i] > b->lower[i] && x[i] < b->upper[i]))
        return -INFINITY;
    }
    x += b->size;
    u += b->dim;
  }
  return log_jacobian;
}

void unconstrain_gradient(const space *s, const double *u, const double *x,
                          double *by_x, double *by_u) {
  for (const block *b = s->blocks; b < s->blocks + s->count; b++) {
    b->type->gradient(b, u, x, by_x, by_u);
    x += b->size;
    by_x += b->size;
    u += b->dim;
    by_u += b->dim;
  }
}

size_t value_position(const space *s, size_t coordinate) {
  size_t position = 0;
  const block *b = s->blocks;
  for (; coordinate >= b->dim; b++) {
    coordinate -= b->dim;
    position += b->size;
  }
  return position + (b->type == &real_values ? coordinate : 0);
}
