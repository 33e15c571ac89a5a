/* Sums and matrix products, with their adjoints. These stop exactly at their
 * last element. */

/* Of x, or of x y unless y is NULL. Four sums hide the latency of addition. */
INLINE double ISA(accumulate)(const double *x, const double *y, size_t n) {
#define TERM(i) (y ? vec_load(x + (i)) * vec_load(y + (i)) : vec_load(x + (i)))
  vec s0 = vec_of(0), s1 = s0, s2 = s0, s3 = s0;
  size_t i = 0;
  for (; i + 4 * LANES <= n; i += 4 * LANES) {
    s0 += TERM(i);
    s1 += TERM(i + LANES);
    s2 += TERM(i + 2 * LANES);
    s3 += TERM(i + 3 * LANES);
  }
  for (; i + LANES <= n; i += LANES)
    s0 += TERM(i);
#undef TERM
  double sum = vec_sum((s0 + s1) + (s2 + s3));
  for (; i < n; i++)
    sum += y ? x[i] * y[i] : x[i];
  return sum;
}

KERNEL double ISA(sum)(const double *x, size_t n) {
  return ISA(accumulate)(x, NULL, n);
}

KERNEL __attribute__((nonnull)) double ISA(dot)(const double *x,
                                                const double *y, size_t n) {
  return ISA(accumulate)(x, y, n);
}

/* The logarithm of a product, whose exponent is kept apart from it. */
KERNEL double ISA(sum_log)(const double *x, size_t n) {
  const size_t whole = n - n % LANES;
  vec product = vec_of(1), exponents = vec_of(0), exponent;
  vec_bits unusual = {0};
  for (size_t i = 0; i < whole;) {
    const size_t end = i + 1000 * LANES < whole ? i + 1000 * LANES : whole;
    for (; i < end; i += LANES) {
      const vec term = vec_load(x + i);
      unusual |= ~(vec_bits)((term >= DBL_MIN) & (term <= DBL_MAX));
      product *= vec_split(term, &exponent);
      exponents += exponent;
    }
    product = vec_split(product, &exponent);
    exponents += exponent;
  }
  const bool usual = !vec_any(unusual);
  double sum = usual ? vec_sum(vec_log(product) + exponents * M_LN2) : 0;
  for (size_t i = usual ? whole : 0; i < n; i++)
    sum += log(x[i]);
  return sum;
}

/* Adds g times the slopes x, or 1 / x, or 1 if x is NULL. */
INLINE void ISA(spread)(double *to, double g, const double *x, bool invert,
                        size_t n) {
  if (!to || g == 0)
    return;
  size_t i = 0;
  for (; i + LANES <= n && isfinite(g); i += LANES) {
    const vec slope = x ? vec_load(x + i) : vec_of(1);
    vec_store(to + i, vec_load(to + i) + (invert ? g / slope : g * slope));
  }
  for (; i < n; i++)
    to[i] += invert ? g / x[i] : chain(g, x ? x[i] : 1);
}

/* n rows of a x, where a has k columns that lie `stride` apart. */
KERNEL void ISA(matrix_vector)(double *out, const double *a, size_t stride,
                               const double *x, size_t n, size_t k) {
  size_t i = 0;
  for (; i + 4 * LANES <= n; i += 4 * LANES) {
    vec s0 = vec_of(0), s1 = s0, s2 = s0, s3 = s0;
    for (size_t j = 0; j < k; j++) {
      const double *column = a + i + j * stride;
      s0 += vec_load(column) * x[j];
      s1 += vec_load(column + LANES) * x[j];
      s2 += vec_load(column + 2 * LANES) * x[j];
      s3 += vec_load(column + 3 * LANES) * x[j];
    }
    vec_store(out + i, s0);
    vec_store(out + i + LANES, s1);
    vec_store(out + i + 2 * LANES, s2);
    vec_store(out + i + 3 * LANES, s3);
  }
  for (; i < n; i += LANES) {
    vec sum = vec_of(0);
    for (size_t j = 0; j < k; j++)
      sum += vec_load(a + i + j * stride) * x[j];
    for (size_t lane = 0; lane < LANES && i + lane < n; lane++)
      out[i + lane] = sum[lane];
  }
}

KERNEL void ISA(matmul_forward)(const frame *f) {
  const size_t n = (size_t)f->ins->n, k = (size_t)f->ins->k;
  for (size_t c = 0; c < (size_t)f->ins->m; c++) {
    const double *column = f->in[1] + c * k;
    if (n == 1)
      f->out[c] = ISA(dot)(f->in[0], column, k);
    else
      ISA(matrix_vector)(f->out + c * n, f->in[0], n, column, f->count, k);
  }
}

/* A dot product by the rule of chain(), which only a NaN makes worth its cost.
 */
KERNEL double ISA(chain_dot)(const double *g, const double *x, size_t n) {
  double sum = ISA(dot)(g, x, n);
  if (!isnan(sum))
    return sum;
  sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += chain(g[i], x[i]);
  return sum;
}

KERNEL void ISA(matmul_backward)(const frame *f) {
  const size_t n = (size_t)f->ins->n, k = (size_t)f->ins->k;
  double *left = f->in_adjoint[0], *right = f->in_adjoint[1];
  for (size_t c = 0; c < (size_t)f->ins->m; c++) {
    const double *g = f->out_adjoint + c * n, *column = f->in[1] + c * k;
    if (n == 1) {
      ISA(spread)(left, *g, column, false, k);
      ISA(spread)(right ? right + c * k : NULL, *g, f->in[0], false, k);
      continue;
    }
    for (size_t j = 0; left && j < k; j++)
      ISA(spread)(left + j * n, column[j], g, false, f->count);
    for (size_t j = 0; right && j < k; j++)
      right[c * k + j] += ISA(chain_dot)(g, f->in[0] + j * n, f->count);
  }
}
