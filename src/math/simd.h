/* Vectors of LANES doubles, included by math/each-isa.h for each instruction
 * set. C's operators work on them, and a comparison gives a mask. No lane's
 * result depends on another lane. */
#ifndef ERGODIC_MATH_SIMD_H
#define ERGODIC_MATH_SIMD_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define vec ISA(vec)
#define vec_bits ISA(vec_bits)
#define vec_of ISA(vec_of)
#define vec_load ISA(vec_load)
#define vec_store ISA(vec_store)
#define vec_sum ISA(vec_sum)
#define vec_abs ISA(vec_abs)
#define vec_sqrt ISA(vec_sqrt)
#define vec_exp ISA(vec_exp)
#define vec_split ISA(vec_split)
#define vec_log ISA(vec_log)
#define vec_log1p ISA(vec_log1p)

/* Lane by lane, mask ? yes : no. */
#define vec_select(mask, yes, no) ISA(blend)((vec_bits)(mask), yes, no)
#define vec_any(mask) ISA(any)((vec_bits)(mask))
/* y, but with f(x) in the lanes outside the mask: for rare, hard cases. */
#define vec_unless(mask, y, f, x) ISA(patch)(~(vec_bits)(mask), y, f, x)

/* log(2) in two parts, of which the first times an exponent is exact. */
#define LOG2_HIGH 0x1.62e42feep-1
#define LOG2_LOW 0x1.a39ef35793c76p-33

#endif

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t vec_bits __attribute__((vector_size(LANES * sizeof(double))));

INLINE vec vec_of(double x) { return x - (vec){0}; }

/* Loads and stores need no alignment. */
INLINE vec vec_load(const double *from) {
  vec x;
  memcpy(&x, from, sizeof x);
  return x;
}

INLINE void vec_store(double *to, vec x) { memcpy(to, &x, sizeof x); }

INLINE vec vec_abs(vec x) { return (vec)((vec_bits)x & (UINT64_MAX >> 1)); }

INLINE vec ISA(blend)(vec_bits mask, vec yes, vec no) {
  return (vec)((mask & (vec_bits)yes) | (~mask & (vec_bits)no));
}

#ifdef IN_AVX2
INLINE bool ISA(any)(vec_bits mask) {
  return __builtin_ia32_movmskpd256((vec)mask) != 0;
}
INLINE double vec_sum(vec x) { return (x[0] + x[2]) + (x[1] + x[3]); }
INLINE vec vec_sqrt(vec x) { return __builtin_ia32_sqrtpd256(x); }
#else
INLINE bool ISA(any)(vec_bits mask) { return (mask[0] | mask[1]) != 0; }
INLINE double vec_sum(vec x) { return x[0] + x[1]; }
INLINE vec vec_sqrt(vec x) { return (vec){sqrt(x[0]), sqrt(x[1])}; }
#endif

/* Out of line, so that callers keep their vectors in registers. */
KERNEL __attribute__((noinline, cold, unused)) vec
ISA(patch_lanes)(vec_bits mask, vec y, double (*f)(double), vec x) {
  for (size_t lane = 0; lane < LANES; lane++)
    if (mask[lane])
      y[lane] = f(x[lane]);
  return y;
}

INLINE vec ISA(patch)(vec_bits mask, vec y, double (*f)(double), vec x) {
  return vec_any(mask) ? ISA(patch_lanes)(mask, y, f, x) : y;
}

/* Within 2 ulp: exp(x) = 2^k exp(r), by Taylor's series on |r| < 0.35. */
INLINE vec vec_exp(vec x) {
  x = vec_select(
      vec_abs(x) > 750.0,
      (vec)(((vec_bits)x ^ (vec_bits)vec_abs(x)) | (vec_bits)vec_of(750)), x);
  /* This sum rounds to a whole number and leaves k + 2046 in the low bits. */
  const double rounder = 0x1.8p52 + 2046;
  const vec rounded = x * 0x1.71547652b82fep0 + rounder;
  const vec k = rounded - rounder;
  const vec r = (x - k * LOG2_HIGH) - k * LOG2_LOW;
  const vec r2 = r * r, r4 = r2 * r2;
  const vec low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const vec middle =
      (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const vec high = (1.0 / 3628800 + r * (1.0 / 39916800)) +
                   r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
  const vec series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
  /* Scaling in two halves reaches subnormals, zero and infinity. */
  const vec_bits half = (vec_bits)rounded >> 1;
  return series * (vec)(half << 52) * (vec)(((vec_bits)rounded - half) << 52);
}

/* The m in [sqrt(1/2), sqrt(2)) with x = m 2^exponent, for normal x > 0. */
INLINE vec vec_split(vec x, vec *exponent) {
  const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
  const vec_bits shifted = (vec_bits)x + (one - root_half);
  *exponent = (vec)(shifted >> 52 | (vec_bits)vec_of(0x1p52)) - (0x1p52 + 1023);
  return (vec)((shifted & (UINT64_MAX >> 12)) + root_half);
}

/* Within 2 ulp: log(1 + f) = 2 atanh(s), where s = f / (2 + f). */
INLINE vec vec_log(vec x) {
  vec k;
  const vec f = vec_split(x, &k) - 1.0;
  const vec s = f / (2.0 + f), z = s * s, z2 = z * z, z4 = z2 * z2;
  const vec low = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
  const vec high =
      (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
  const vec series = z * (low + z4 * (high + z4 * (2.0 / 19)));
  const vec y = k * LOG2_HIGH + (f - (s * (f - series) - k * LOG2_LOW));
  return vec_unless((x >= DBL_MIN) & (x <= DBL_MAX), y, log, x);
}

/* The quotient restores what rounding took from 1 + x. */
INLINE vec vec_log1p(vec x) {
  const vec u = 1.0 + x, lost = (x - (u - 1.0)) / u;
  return vec_log(u) + vec_select(vec_abs(lost) < 1.0, lost, vec_of(0));
}
