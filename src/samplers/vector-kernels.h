/* Built by vectors.c for each instruction set. */

KERNEL void ISA(add_multiple)(double *y, double a, const double *x, size_t n) {
  for (size_t i = 0; i < n; i += LANES)
    vec_store(y + i, vec_load(y + i) + a * vec_load(x + i));
}

KERNEL void ISA(multiply)(double *to, const double *x, const double *y,
                          size_t n) {
  for (size_t i = 0; i < n; i += LANES)
    vec_store(to + i, vec_load(x + i) * vec_load(y + i));
}

KERNEL double ISA(inner)(const double *x, const double *y, size_t n) {
  vec even = vec_of(0), odd = vec_of(0);
  size_t i = 0;
  for (; i + 2 * LANES <= n; i += 2 * LANES) {
    even += vec_load(x + i) * vec_load(y + i);
    odd += vec_load(x + i + LANES) * vec_load(y + i + LANES);
  }
  if (i < n)
    even += vec_load(x + i) * vec_load(y + i);
  return vec_sum(even + odd);
}
