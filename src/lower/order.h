/* Orders in which what is read comes before its readers. */
#ifndef ERGODIC_LOWER_ORDER_H
#define ERGODIC_LOWER_ORDER_H

#include "lower/graph.h"

/* The nodes that the checks and the result need, as strongly connected
 * components. One with a cycle is a recurrence. */
typedef struct {
  id_list *components, *inputs; /* the second is by node */
  size_t count;
} node_order;

node_order order_nodes(const graph *g);

/* The cells of a recurrence's `members`, which are in rising order. */
cell_list order_cells(const graph *g, id_list members, size_t cell_count);

#endif
