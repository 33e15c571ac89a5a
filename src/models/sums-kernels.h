/* Built for each instruction set by sums.c. */

KERNEL double ISA(sum_log1p)(const double *x, double factor,
                             const double *count, double base, size_t length) {
  vec sum = {0};
  for (size_t i = 0; i < length; i += LANES)
    sum += (base + vec_load(count + i)) * vec_log1p(factor * vec_load(x + i));
  return vec_sum(sum);
}

KERNEL pooled ISA(pool_estimates)(const pools *p, double base, double scale,
                                  double *precision) {
  vec weight = {0}, sum = {0}, deviance = {0};
  for (size_t i = 0; i < p->length; i += LANES) {
    const vec count = vec_load(p->count + i);
    const vec variance = base + scale * vec_load(p->factor + i);
    const vec inverse = 1.0 / variance;
    vec_store(precision + i, inverse);
    weight += count * inverse;
    sum += count * inverse * (vec_load(p->mean + i) - p->mean[0]);
    deviance += count * vec_log(variance);
  }
  const double total = vec_sum(weight);
  const double mean = total > 0 ? p->mean[0] + vec_sum(sum) / total : 0;
  for (size_t i = 0; i < p->length; i += LANES) {
    const vec gap = vec_load(p->mean + i) - mean;
    deviance += vec_load(precision + i) *
                (vec_load(p->squares + i) + vec_load(p->count + i) * gap * gap);
  }
  return (pooled){mean, total, -vec_sum(deviance) / 2};
}

KERNEL void ISA(shrink_pools)(const pools *p, double base, double scale,
                              double *shrinkage, double *sd) {
  const double pull = 1 / base, precision = 1 / scale;
  for (size_t i = 0; i < p->length; i += LANES) {
    const vec variance = 1.0 / (pull + precision / vec_load(p->factor + i));
    vec_store(shrinkage + i, pull * variance);
    vec_store(sd + i, vec_sqrt(variance));
  }
}
