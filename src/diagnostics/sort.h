#ifndef ERGODIC_DIAGNOSTICS_SORT_H
#define ERGODIC_DIAGNOSTICS_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  double value;
  uint32_t place;
} placed_value;

/* Sorts finite values in linear time. `spare` has room for as many. */
void sort_values(placed_value *values, placed_value *spare, size_t count);

#endif
