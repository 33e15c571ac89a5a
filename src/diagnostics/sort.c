/* Draws spread smoothly over their range, so dealing them into equal buckets
 * leaves a few in each. Buckets are cut on the values' bits, which bounds the
 * depth for any input. */
#include "diagnostics/sort.h"

#include <string.h>

enum { BUCKET_BITS = 11, FEW = 24 };

/* An integer that is ordered as the value is. */
static uint64_t order_key(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

static void insertion_sort(placed_value *values, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const placed_value moving = values[i];
    size_t j = i;
    for (; j > 0 && values[j - 1].value > moving.value; j--)
      values[j] = values[j - 1];
    values[j] = moving;
  }
}

/* Leaves every value within FEW places of its own. */
static void deal(placed_value *values, placed_value *spare, size_t count) {
  uint64_t least = UINT64_MAX, most = 0;
  for (size_t i = 0; i < count; i++) {
    const uint64_t key = order_key(values[i].value);
    least = key < least ? key : least;
    most = key > most ? key : most;
  }
  if (least == most)
    return;
  const size_t room = (size_t)1 << BUCKET_BITS;
  unsigned shift = 0;
  while ((most - least) >> shift >= (4 * count < room ? 4 * count : room))
    shift++;
  const size_t buckets = (size_t)((most - least) >> shift) + 1;

  uint32_t next[(1 << BUCKET_BITS) + 1];
  memset(next, 0, (buckets + 1) * sizeof *next);
  for (size_t i = 0; i < count; i++)
    next[((order_key(values[i].value) - least) >> shift) + 1]++;
  for (size_t b = 1; b < buckets; b++)
    next[b] += next[b - 1];
  for (size_t i = 0; i < count; i++)
    spare[next[(order_key(values[i].value) - least) >> shift]++] = values[i];
  memcpy(values, spare, count * sizeof *values);

  for (size_t b = 0, from = 0; b < buckets; from = next[b++]) {
    if (next[b] - from > FEW)
      deal(values + from, spare, next[b] - from);
  }
}

void sort_values(placed_value *values, placed_value *spare, size_t count) {
  if (count > FEW)
    deal(values, spare, count);
  insertion_sort(values, count);
}
