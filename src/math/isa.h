/* The choice, at run time, among the instruction sets that vector kernels are
 * built for. math/each-isa.h shows how to write such a kernel. */
#ifndef ERGODIC_MATH_ISA_H
#define ERGODIC_MATH_ISA_H

typedef enum { ISA_PORTABLE, ISA_AVX2 } isa;

/* Doubles in the widest vector. Pad arrays to a multiple of this. */
enum { MAX_LANES = 4 };

/* The best set that this processor runs, or the portable one where the
 * environment variable ERGODIC_SIMD is "portable", as it is in tests of that
 * path. Call it once, on the main thread, and keep the answer. */
isa best_isa(void);

/* FOR_ISA(set, name) is the build of a kernel for that set. Windows has only
 * the portable build, because MinGW misaligns AVX stack slots. */
#if defined(__x86_64__) && !defined(_WIN32)
#define HAVE_AVX2
#define FOR_ISA(set, name) ((set) == ISA_AVX2 ? name##_avx2 : name##_portable)
#else
#define FOR_ISA(set, name) ((void)(set), name##_portable)
#endif

#endif
