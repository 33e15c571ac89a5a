#include "diagnostics/fourier.h"

#include <math.h>

#include <R_ext/Constants.h>

typedef struct {
  double re, im;
} complex_number;

static size_t padded_length(size_t length) {
  size_t size = 2;
  while (size < 2 * length)
    size *= 2;
  return size;
}

size_t lagged_products_work(size_t length) { return 5 * padded_length(length); }

/* roots[h + i] is exp(-i pi / h), for each power of two h below `size`. */
static void fill_roots(complex_number *roots, size_t size) {
  const size_t top = size / 2;
  for (size_t i = 0; i < top; i++) {
    const double angle = -M_PI * (double)i / (double)top;
    roots[top + i] = (complex_number){cos(angle), sin(angle)};
  }
  for (size_t i = top; i-- > 1;)
    roots[i] = roots[2 * i];
}

static complex_number times(complex_number a, complex_number b) {
  return (complex_number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* This transform leaves its output in bit-reversed order, and the next takes
 * its input so. Between them, order does not matter. */
static void transform_to_scrambled(complex_number *z, size_t size,
                                   const complex_number *roots) {
  const size_t half = size / 2;
  for (size_t i = 0; i < half; i++) {
    const complex_number a = z[i], b = z[i + half];
    z[i] = (complex_number){a.re + b.re, a.im + b.im};
    z[i + half] =
        times((complex_number){a.re - b.re, a.im - b.im}, roots[half + i]);
  }
  if (half > 1) {
    transform_to_scrambled(z, half, roots);
    transform_to_scrambled(z + half, half, roots);
  }
}

static void transform_from_scrambled(complex_number *z, size_t size,
                                     const complex_number *roots) {
  const size_t half = size / 2;
  if (half > 1) {
    transform_from_scrambled(z, half, roots);
    transform_from_scrambled(z + half, half, roots);
  }
  for (size_t i = 0; i < half; i++) {
    const complex_number a = z[i], b = times(z[i + half], roots[half + i]);
    z[i] = (complex_number){a.re + b.re, a.im + b.im};
    z[i + half] = (complex_number){a.re - b.re, a.im - b.im};
  }
}

/* Two columns share a transform as its real and imaginary parts: their cross
 * terms fall in the imaginary part of the result. */
void lagged_products(const double *x, size_t length, size_t count,
                     double *work) {
  const size_t size = padded_length(length);
  double *power = work;
  complex_number *z = (complex_number *)(work + size), *roots = z + size;
  fill_roots(roots, size);
  for (size_t j = 0; j < count; j += 2) {
    const double *a = x + j * length, *b = a + length;
    for (size_t i = 0; i < size; i++)
      z[i] = i < length ? (complex_number){a[i], b[i]} : (complex_number){0, 0};
    transform_to_scrambled(z, size, roots);
    for (size_t i = 0; i < size; i++)
      power[i] = (j > 0 ? power[i] : 0) + z[i].re * z[i].re + z[i].im * z[i].im;
  }
  for (size_t i = 0; i < size; i++)
    z[i] = (complex_number){power[i], 0};
  transform_from_scrambled(z, size, roots);
  for (size_t lag = 0; lag < length; lag++)
    work[lag] = z[lag].re / (double)size;
}
