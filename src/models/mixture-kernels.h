/* The vector loops of models/mixture-pass.c. Each runs over `rows` of a block,
 * a multiple of four vectors, so that four sums can overlap. */

INLINE void ISA(subtract_mean)(const mixture_pass *pass, const double *mean,
                               size_t rows) {
  for (size_t a = 0; a < pass->data.p; a++) {
    const double *y = pass->rows + a * BLOCK_ROWS, centre = mean[a];
    double *r = pass->residuals + a * BLOCK_ROWS;
    for (size_t i = 0; i < rows; i += 2 * LANES) {
      vec_store(r + i, vec_load(y + i) - centre);
      vec_store(r + i + LANES, vec_load(y + i + LANES) - centre);
    }
  }
}

/* The log of a component's weight times its density. */
INLINE void ISA(log_terms)(const mixture_pass *pass, const double *component,
                           size_t rows, double *out) {
  const size_t p = pass->data.p;
  const double *inverse = component + scatter_at(p);
  const double *residuals = pass->residuals, constant = component[WEIGHT];
  ISA(subtract_mean)(pass, component + MEAN, rows);
  for (size_t i = 0; i < rows; i += 4 * LANES) {
    vec q0 = {0}, q1 = {0}, q2 = {0}, q3 = {0};
    for (size_t a = 0; a < p; a++) {
      vec z0 = {0}, z1 = {0}, z2 = {0}, z3 = {0};
      for (size_t b = 0; b <= a; b++) {
        const double *r = residuals + b * BLOCK_ROWS + i;
        const double weight = inverse[a + b * p];
        z0 += weight * vec_load(r);
        z1 += weight * vec_load(r + LANES);
        z2 += weight * vec_load(r + 2 * LANES);
        z3 += weight * vec_load(r + 3 * LANES);
      }
      q0 += z0 * z0, q1 += z1 * z1, q2 += z2 * z2, q3 += z3 * z3;
    }
    vec_store(out + i, constant - 0.5 * q0);
    vec_store(out + i + LANES, constant - 0.5 * q1);
    vec_store(out + i + 2 * LANES, constant - 0.5 * q2);
    vec_store(out + i + 3 * LANES, constant - 0.5 * q3);
  }
}

/* Leaves each term over the row's largest in `shares`, their sum in `totals`,
 * and the log of the largest in `log_density`. */
KERNEL void ISA(weigh)(const mixture_pass *pass, size_t rows) {
  const size_t k = pass->data.k, size = moments_size(pass->data.p);
  double *shares = pass->shares, *tops = pass->log_density;
  double *totals = pass->totals;
  for (size_t j = 0; j < k; j++) {
    const double *component = pass->components + j * size;
    ISA(log_terms)(pass, component, rows, shares + j * BLOCK_ROWS);
  }
  for (size_t i = 0; i < rows; i += LANES) {
    vec top = vec_of(-DBL_MAX);
    for (size_t j = 0; j < k; j++) {
      const vec term = vec_load(shares + j * BLOCK_ROWS + i);
      top = vec_select(term > top, term, top);
    }
    vec_store(tops + i, top);
    vec_store(totals + i, vec_of(0));
  }
  for (size_t j = 0; j < k; j++) {
    double *share = shares + j * BLOCK_ROWS;
    for (size_t i = 0; i < rows; i += LANES) {
      /* Negligible shares are zero, because subnormal numbers are slow. */
      const vec gap = vec_load(share + i) - vec_load(tops + i), zero = {0};
      const vec term = vec_select(
          gap > -200.0, vec_exp(vec_select(gap > -200.0, gap, zero)), zero);
      vec_store(share + i, term);
      vec_store(totals + i, vec_load(totals + i) + term);
    }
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

/* `spare` holds a uniform variate for each row. */
KERNEL void ISA(choose)(const mixture_pass *pass, size_t rows) {
  const size_t k = pass->data.k;
  double *shares = pass->shares;
  for (size_t i = 0; i < rows; i += LANES) {
    const vec point = vec_load(pass->spare + i) * vec_load(pass->totals + i);
    vec below = {0};
    for (size_t j = 0; j < k; j++) {
      double *share = shares + j * BLOCK_ROWS + i;
      const vec above = below + vec_load(share);
      const vec passed = vec_select(point > below, vec_of(1), vec_of(0));
      vec_store(share, vec_select(point <= above, passed, vec_of(0)));
      below = above;
    }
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
  ISA(subtract_mean)(pass, pass->components + j * size + MEAN, rows);
  for (size_t a = 0; a < p; a++) {
    const double *r = pass->residuals + a * BLOCK_ROWS;
    vec s0 = {0}, s1 = {0};
    for (size_t i = 0; i < rows; i += 2 * LANES) {
      const vec w0 = vec_load(share + i) * vec_load(r + i);
      const vec w1 = vec_load(share + i + LANES) * vec_load(r + i + LANES);
      vec_store(weighted + i, w0);
      vec_store(weighted + i + LANES, w1);
      s0 += w0, s1 += w1;
    }
    sums[MEAN + a] += vec_sum(s0 + s1);
    for (size_t b = a; b < p; b++)
      sums[scatter_at(p) + b + a * p] +=
          ISA(block_dot)(weighted, pass->residuals + b * BLOCK_ROWS, rows);
  }
}
