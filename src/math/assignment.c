#include "math/assignment.h"

#include <math.h>
#include <stdbool.h>

/* Column k is a dummy that holds the row being placed, and row k is no row. */
typedef struct {
  const double *cost;
  size_t k;
  double row_price[LARGEST_ASSIGNMENT], price[LARGEST_ASSIGNMENT + 1];
  size_t row_of[LARGEST_ASSIGNMENT + 1], previous[LARGEST_ASSIGNMENT + 1];
} matching;

/* Grows the cheapest paths from the dummy until one ends at a free column. */
static size_t reach_free_column(matching *m) {
  const size_t k = m->k;
  double slack[LARGEST_ASSIGNMENT + 1];
  bool reached[LARGEST_ASSIGNMENT + 1];
  for (size_t j = 0; j <= k; j++) {
    slack[j] = INFINITY;
    reached[j] = false;
    m->previous[j] = k;
  }
  size_t column = k;
  while (m->row_of[column] != k) {
    reached[column] = true;
    const size_t row = m->row_of[column];
    size_t nearest = k;
    for (size_t j = 0; j < k; j++) {
      if (reached[j])
        continue;
      const double net = m->cost[row + j * k] - m->row_price[row] - m->price[j];
      if (net < slack[j]) {
        slack[j] = net;
        m->previous[j] = column;
      }
      if (nearest == k || slack[j] < slack[nearest])
        nearest = j;
    }
    const double step = slack[nearest];
    for (size_t j = 0; j <= k; j++) {
      if (reached[j]) {
        m->row_price[m->row_of[j]] += step;
        m->price[j] -= step;
      } else {
        slack[j] -= step;
      }
    }
    column = nearest;
  }
  return column;
}

void cheapest_assignment(const double *cost, size_t k, size_t *row_of) {
  matching m;
  m.cost = cost;
  m.k = k;
  for (size_t j = 0; j <= k; j++) {
    m.price[j] = 0;
    m.row_of[j] = k;
  }
  for (size_t row = 0; row < k; row++) {
    m.row_price[row] = 0;
    m.row_of[k] = row;
    for (size_t j = reach_free_column(&m); j != k; j = m.previous[j])
      m.row_of[j] = m.row_of[m.previous[j]];
  }
  for (size_t j = 0; j < k; j++)
    row_of[j] = m.row_of[j];
}
