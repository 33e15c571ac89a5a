#include "samplers/vectors.h"

#define KERNELS "samplers/vector-kernels.h"
#include "math/each-isa.h"

vector_space vector_space_of(size_t dim, size_t values) {
  const isa set = best_isa();
  return (vector_space){dim,
                        (dim + MAX_LANES - 1) / MAX_LANES * MAX_LANES,
                        values,
                        FOR_ISA(set, add_multiple),
                        FOR_ISA(set, multiply),
                        FOR_ISA(set, inner)};
}
