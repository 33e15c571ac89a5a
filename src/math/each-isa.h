/* Builds the header that KERNELS names once for each instruction set. That
 * header has no include guard, and uses the vocabulary of math/simd.h:
 *
 *   KERNEL void ISA(soften)(double *x, size_t padded_length) {
 *     for (size_t i = 0; i < padded_length; i += LANES)
 *       vec_store(x + i, vec_log1p(vec_exp(vec_load(x + i))));
 *   }
 *
 * One source file includes it and calls the build that it wants:
 *
 *   #define KERNELS "models/soften-kernels.h"
 *   #include "math/each-isa.h"
 *
 *   FOR_ISA(set, soften)(x, n);  // set came from best_isa()
 */
#include "math/isa.h"

#define KERNEL static TARGET
#define INLINE static inline __attribute__((always_inline, unused)) TARGET

#define ISA(name) name##_portable
#define LANES ((size_t)2)
#define TARGET
#include "math/simd.h"
#include KERNELS
#undef ISA
#undef LANES
#undef TARGET

#ifdef HAVE_AVX2
#define ISA(name) name##_avx2
#define LANES ((size_t)4)
#define TARGET __attribute__((target("avx2,fma")))
#define IN_AVX2
#include "math/simd.h"
#include KERNELS
#undef ISA
#undef LANES
#undef TARGET
#undef IN_AVX2
#endif
