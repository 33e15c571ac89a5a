#include "math/isa.h"

#include <stdlib.h>
#include <string.h>

isa best_isa(void) {
  const char *wanted = getenv("ERGODIC_SIMD");
  if (wanted && strcmp(wanted, "portable") == 0)
    return ISA_PORTABLE;
#ifdef HAVE_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return ISA_AVX2;
#endif
  return ISA_PORTABLE;
}
