/* The first transform leaves its output in a scrambled order, and the second
 * takes its input so. Between them, order does not matter. Sizes are powers of
 * two, from four. Included by math/each-isa.h. */

KERNEL void ISA(transform_to_scrambled)(double *real, double *imaginary,
                                        size_t size,
                                        const complex_array *roots) {
  const complex_array z = {real, imaginary};
  if (size == 4) {
    transform_four(z);
    return;
  }
  const size_t half = size / 2;
  const complex_array y = from(z, half), w = from(*roots, half);
  for (size_t i = 0; i < half; i += LANES) {
    const vec z_re = vec_load(z.re + i), z_im = vec_load(z.im + i);
    const vec y_re = vec_load(y.re + i), y_im = vec_load(y.im + i);
    const vec w_re = vec_load(w.re + i), w_im = vec_load(w.im + i);
    const vec re = z_re - y_re, im = z_im - y_im;
    vec_store(z.re + i, z_re + y_re);
    vec_store(z.im + i, z_im + y_im);
    vec_store(y.re + i, re * w_re - im * w_im);
    vec_store(y.im + i, re * w_im + im * w_re);
  }
  ISA(transform_to_scrambled)(z.re, z.im, half, roots);
  ISA(transform_to_scrambled)(y.re, y.im, half, roots);
}

KERNEL void ISA(transform_from_scrambled)(double *real, double *imaginary,
                                          size_t size,
                                          const complex_array *roots) {
  const complex_array z = {real, imaginary};
  if (size == 4) {
    transform_four(z);
    return;
  }
  const size_t half = size / 2;
  const complex_array y = from(z, half), w = from(*roots, half);
  ISA(transform_from_scrambled)(z.re, z.im, half, roots);
  ISA(transform_from_scrambled)(y.re, y.im, half, roots);
  for (size_t i = 0; i < half; i += LANES) {
    const vec z_re = vec_load(z.re + i), z_im = vec_load(z.im + i);
    const vec y_re = vec_load(y.re + i), y_im = vec_load(y.im + i);
    const vec w_re = vec_load(w.re + i), w_im = vec_load(w.im + i);
    const vec re = y_re * w_re - y_im * w_im, im = y_re * w_im + y_im * w_re;
    vec_store(z.re + i, z_re + re);
    vec_store(z.im + i, z_im + im);
    vec_store(y.re + i, z_re - re);
    vec_store(y.im + i, z_im - im);
  }
}
