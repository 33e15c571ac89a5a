/* The assignment problem, by the Hungarian method, in O(k^3). */
#ifndef ERGODIC_MATH_ASSIGNMENT_H
#define ERGODIC_MATH_ASSIGNMENT_H

#include <stddef.h>

enum { LARGEST_ASSIGNMENT = 100 };

/* Pairs column j of a k by k matrix with the row `row_of[j]`, at the least
 * total cost. Whatever the costs are, the result is a permutation. */
void cheapest_assignment(const double *cost, size_t k, size_t *row_of);

#endif
