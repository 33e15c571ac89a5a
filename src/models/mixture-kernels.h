/* The vector loops of models/mixture-pass.c. Each runs over `rows` of a block,
 * a multiple of four vectors, so that four sums can overlap. */

/* Stores, and returns, a vector of residuals from a column's mean. */
INLINE vec ISA(residual)(const double *y, double mean, double *r, size_t i) {
  const vec value = vec_load(y + i) - mean;
  vec_store(r + i, value);
  return value;
}

/* The log of a component's weight times its density. */
INLINE void ISA(log_terms)(const mixture_pass *pass, const double *component,
                           size_t rows, double *out) {
  const size_t p = pass->data.p;
  const double *inverse = component + scatter_at(p), *block = pass->rows;
  const double constant = component[WEIGHT];
  double *residuals = pass->residuals;
  for (size_t i = 0; i < rows; i += 4 * LANES) {
    vec q0 = {0}, q1 = {0}, q2 = {0}, q3 = {0};
    for (size_t a = 0; a < p; a++) {
      const double *y = block + a * BLOCK_ROWS + i;
      const double mean = component[MEAN + a], own = inverse[a * (p + 1)];
      double *r = residuals + a * 4 * LANES;
      vec z0 = own * ISA(residual)(y, mean, r, 0);
      vec z1 = own * ISA(residual)(y, mean, r, LANES);
      vec z2 = own * ISA(residual)(y, mean, r, 2 * LANES);
      vec z3 = own * ISA(residual)(y, mean, r, 3 * LANES);
      for (size_t b = 0; b < a; b++) {
        const double *earlier = residuals + b * 4 * LANES;
        const double weight = inverse[a + b * p];
        z0 += weight * vec_load(earlier);
        z1 += weight * vec_load(earlier + LANES);
        z2 += weight * vec_load(earlier + 2 * LANES);
        z3 += weight * vec_load(earlier + 3 * LANES);
      }
      q0 += z0 * z0, q1 += z1 * z1, q2 += z2 * z2, q3 += z3 * z3;
    }
    vec_store(out + i, constant - 0.5 * q0);
    vec_store(out + i + LANES, constant - 0.5 * q1);
    vec_store(out + i + 2 * LANES, constant - 0.5 * q2);
    vec_store(out + i + 3 * LANES, constant - 0.5 * q3);
  }
}

/* Negligible shares are zero, because subnormal numbers are slow. */
INLINE vec ISA(share_at)(vec gap) {
  const vec_bits counts = (vec_bits)(gap > -200.0);
  return (vec)(counts & (vec_bits)vec_exp((vec)(counts & (vec_bits)gap)));
}

/* Leaves each term over the row's largest in `shares`, their sum in `totals`,
 * and the log of the largest in `log_density`. Each term in turn meets the
 * largest so far, and only the k - 1 losers need an exponential. */
KERNEL void ISA(weigh)(const mixture_pass *pass, size_t rows) {
  const size_t k = pass->data.k, size = moments_size(pass->data.p);
  double *shares = pass->shares, *tops = pass->log_density;
  double *totals = pass->totals;
  for (size_t j = 0; j < k; j++) {
    const double *component = pass->components + j * size;
    ISA(log_terms)(pass, component, rows, shares + j * BLOCK_ROWS);
  }
  for (size_t i = 0; i < rows; i += LANES) {
    vec_bits won[MOST_COMPONENTS];
    vec top = vec_load(shares + i);
    top = vec_select(top > -DBL_MAX, top, vec_of(-DBL_MAX));
    for (size_t j = 1; j < k; j++) {
      double *share = shares + j * BLOCK_ROWS + i;
      const vec term = vec_load(share);
      won[j] = (vec_bits)(term > top);
      vec_store(share, vec_select(won[j], top, term));
      top = vec_select(won[j], term, top);
    }
    vec winner = vec_of(1), total = vec_of(1);
    for (size_t j = k; j-- > 1;) {
      double *share = shares + j * BLOCK_ROWS + i;
      const vec loser = ISA(share_at)(vec_load(share) - top);
      vec_store(share, vec_select(won[j], winner, loser));
      winner = vec_select(won[j], loser, winner);
      total += loser;
    }
    vec_store(shares + i, winner);
    vec_store(tops + i, top);
    vec_store(totals + i, total);
  }
}

KERNEL void ISA(normalise)(const mixture_pass *pass, size_t rows) {
  const size_t k = pass->data.k;
  double *shares = pass->shares, *log_density = pass->log_density;
  for (size_t i = 0; i < rows; i += LANES) {
    const vec total = vec_load(pass->totals + i), scale = 1.0 / total;
    vec_store(log_density + i, vec_load(log_density + i) + vec_log(total));
    for (size_t j = 0; j < k; j++) {
      double *share = shares + j * BLOCK_ROWS + i;
      vec_store(share, vec_load(share) * scale);
    }
  }
}

/* `spare` holds a uniform variate for each row. The last component takes what
 * the others leave, so rounding loses no row. */
KERNEL void ISA(choose)(const mixture_pass *pass, size_t rows) {
  const size_t last = pass->data.k - 1;
  double *shares = pass->shares;
  const double *uniforms = pass->spare, *totals = pass->totals;
  for (size_t i = 0; i < rows; i += LANES) {
    vec left = vec_load(uniforms + i) * vec_load(totals + i);
    vec unplaced = vec_of(1);
    for (size_t j = 0; j < last; j++) {
      double *share = shares + j * BLOCK_ROWS + i;
      left -= vec_load(share);
      const vec placed = vec_select(left < 0.0, unplaced, vec_of(0));
      vec_store(share, placed);
      unplaced -= placed;
    }
    vec_store(shares + last * BLOCK_ROWS + i, unplaced);
  }
}

INLINE double ISA(block_dot)(const double *x, const double *y, size_t rows) {
  vec s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
  for (size_t i = 0; i < rows; i += 4 * LANES) {
    s0 += vec_load(x + i) * vec_load(y + i);
    s1 += vec_load(x + i + LANES) * vec_load(y + i + LANES);
    s2 += vec_load(x + i + 2 * LANES) * vec_load(y + i + 2 * LANES);
    s3 += vec_load(x + i + 3 * LANES) * vec_load(y + i + 3 * LANES);
  }
  return vec_sum((s0 + s1) + (s2 + s3));
}

KERNEL double ISA(block_sum)(const double *x, size_t rows) {
  vec s0 = {0}, s1 = {0};
  for (size_t i = 0; i < rows; i += 2 * LANES) {
    s0 += vec_load(x + i);
    s1 += vec_load(x + i + LANES);
  }
  return vec_sum(s0 + s1);
}

/* Sums are about the component's mean, so an offset costs no accuracy. */
KERNEL void ISA(accumulate)(const mixture_pass *pass, size_t j, size_t rows) {
  const size_t p = pass->data.p, size = moments_size(p);
  const double *share = pass->shares + j * BLOCK_ROWS;
  const double count = ISA(block_sum)(share, rows);
  if (count == 0)
    return;
  double *sums = pass->moments + j * size, *weighted = pass->spare;
  sums[COUNT] += count;
  for (size_t a = p; a-- > 0;) {
    const double *y = pass->rows + a * BLOCK_ROWS;
    const double mean = pass->components[j * size + MEAN + a];
    double *r = pass->residuals + a * BLOCK_ROWS;
    vec s0 = {0}, s1 = {0}, q0 = {0}, q1 = {0};
    for (size_t i = 0; i < rows; i += 2 * LANES) {
      const vec r0 = ISA(residual)(y, mean, r, i);
      const vec r1 = ISA(residual)(y, mean, r, i + LANES);
      const vec w0 = vec_load(share + i) * r0;
      const vec w1 = vec_load(share + i + LANES) * r1;
      vec_store(weighted + i, w0);
      vec_store(weighted + i + LANES, w1);
      s0 += w0, s1 += w1, q0 += w0 * r0, q1 += w1 * r1;
    }
    double *products = sums + scatter_at(p) + a * p;
    sums[MEAN + a] += vec_sum(s0 + s1);
    products[a] += vec_sum(q0 + q1);
    for (size_t b = a + 1; b < p; b++)
      products[b] +=
          ISA(block_dot)(weighted, pass->residuals + b * BLOCK_ROWS, rows);
  }
}
