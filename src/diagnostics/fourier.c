#include "diagnostics/fourier.h"

#include <math.h>
#include <string.h>

#include <R_ext/Constants.h>

typedef struct {
  double *re, *im;
} complex_array;

static inline complex_array from(complex_array z, size_t start) {
  return (complex_array){z.re + start, z.im + start};
}

static inline void transform_four(complex_array z) {
  const double even_re = z.re[0] + z.re[2], even_im = z.im[0] + z.im[2];
  const double odd_re = z.re[1] + z.re[3], odd_im = z.im[1] + z.im[3];
  const double gap_re = z.re[0] - z.re[2], gap_im = z.im[0] - z.im[2];
  const double turn_re = z.im[1] - z.im[3], turn_im = z.re[3] - z.re[1];
  z.re[0] = even_re + odd_re, z.im[0] = even_im + odd_im;
  z.re[1] = gap_re + turn_re, z.im[1] = gap_im + turn_im;
  z.re[2] = even_re - odd_re, z.im[2] = even_im - odd_im;
  z.re[3] = gap_re - turn_re, z.im[3] = gap_im - turn_im;
}

#define KERNELS "diagnostics/fourier-kernels.h"
#include "math/each-isa.h"

static size_t padded_length(size_t length) {
  size_t size = 4;
  while (size < 2 * length)
    size *= 2;
  return size;
}

/* Arrays a power of two apart would evict each other from the cache. */
static size_t array_stride(size_t length) { return padded_length(length) + 72; }

size_t lagged_products_work(size_t length) { return 5 * array_stride(length); }

/* Root h + k is exp(-i pi k / h), for each power of two h below `size`. */
static void fill_roots(complex_array roots, size_t size) {
  roots.re[1] = 1, roots.im[1] = 0;
  for (size_t h = 2; h < size; h *= 2) {
    const double re = cos(M_PI / (double)h), im = -sin(M_PI / (double)h);
    for (size_t k = h / 2; k < h; k++) {
      roots.re[2 * k] = roots.re[k];
      roots.im[2 * k] = roots.im[k];
      roots.re[2 * k + 1] = roots.re[k] * re - roots.im[k] * im;
      roots.im[2 * k + 1] = roots.re[k] * im + roots.im[k] * re;
    }
  }
}

static void pad(double *to, size_t size, const double *x, size_t length) {
  memcpy(to, x, length * sizeof *to);
  memset(to + length, 0, (size - length) * sizeof *to);
}

/* Two columns share a transform as its real and imaginary parts: their cross
 * terms fall in the imaginary part of the result. */
void lagged_products(const double *x, size_t length, size_t count, isa set,
                     double *work) {
  const size_t size = padded_length(length), stride = array_stride(length);
  const complex_array z = {work + stride, work + 2 * stride};
  const complex_array roots = from(z, 2 * stride), power = {work, z.im};
  fill_roots(roots, size);
  memset(power.re, 0, size * sizeof *work);
  for (size_t j = 0; j < count; j += 2) {
    pad(z.re, size, x + j * length, length);
    pad(z.im, size, x + (j + 1) * length, length);
    FOR_ISA(set, transform_to_scrambled)(z.re, z.im, size, &roots);
    for (size_t i = 0; i < size; i++)
      power.re[i] += z.re[i] * z.re[i] + z.im[i] * z.im[i];
  }
  memset(power.im, 0, size * sizeof *work);
  FOR_ISA(set, transform_from_scrambled)(power.re, power.im, size, &roots);
  for (size_t lag = 0; lag < length; lag++)
    work[lag] *= 1 / (double)size;
}
