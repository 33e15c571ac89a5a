/* The logarithms of the beta and t distributions on vectors, for ordinary
 * arguments. Other lanes are left to density/special.c. */

/* Sets y[i] to `value` in each lane i that is not `usual`. */
#define UNLESS(usual, y, value)                                                \
  for (size_t i = 0; vec_any(~(usual)) && i < LANES; i++)                      \
  (y)[i] = (usual)[i] ? (y)[i] : (value)

/* Beyond these shapes, differences of lgamma lose too many digits. */
INLINE vec_bits ISA(is_usual_beta)(vec x, vec y, vec a, vec b) {
  return (vec_bits)((x > 1e-100) & (y > 1e-100) & (a > 0.1) & (b > 0.1) &
                    (a + b < 5000.0));
}

/* log(x^a y^b / beta(a, b)), where y = 1 - x. */
KERNEL vec ISA(beta_front)(vec x, vec y, vec a, vec b) {
  return a * vec_log(x) + b * vec_log(y) -
         (ISA(lgamma)(a) + ISA(lgamma)(b) - ISA(lgamma)(a + b));
}

/* As beta_fraction() of density/special.c. A lane stops once it has converged,
 * so that its value does not depend on its neighbours. */
INLINE vec ISA(beta_fraction)(vec x, vec a, vec b, vec_bits going) {
  vec value = vec_of(1), earlier_top = value, earlier_bottom = vec_of(0);
  for (int round = 0; round < 1000 && vec_any(going); round++) {
    const double m = round;
    const vec middle = a + (2 * m + 1);
    const vec unit = x / ((middle - 1.0) * middle * (middle + 1.0));
    const vec odd = -(a + m) * (a + b + m) * (middle + 1.0) * unit;
    const vec even = (m + 1) * (b - (m + 1)) * (middle - 1.0) * unit;
    const vec top = value + odd * earlier_top;
    const vec bottom = 1.0 + odd * earlier_bottom;
    const vec scale = 1.0 / (bottom + even), last = value;
    value = vec_select(going, (top + even * value) * scale, value);
    earlier_top = top * scale;
    earlier_bottom = bottom * scale;
    going &= (vec_bits)(vec_abs(value - last) > 1e-14 * vec_abs(value));
  }
  return value;
}

/* The logarithm of the lower tail. */
KERNEL vec ISA(beta_tail)(vec x, vec y, vec a, vec b, vec_bits usual) {
  if (!vec_any(usual))
    return x;
  const vec_bits below = (vec_bits)(x * (b + 1.0) < y * (a + 1.0));
  const vec first = vec_select(below, a, b), second = vec_select(below, b, a);
  const vec fraction =
      ISA(beta_fraction)(vec_select(below, x, y), first, second, usual);
  const vec tail = ISA(beta_front)(x, y, a, b) - vec_log(first * fraction);
  return vec_select(below, tail, vec_log1p(-vec_exp(tail)));
}

KERNEL vec ISA(log_pbeta)(vec x, vec a, vec b, bool lower) {
  const vec y = 1.0 - x;
  const vec_bits usual = ISA(is_usual_beta)(x, y, a, b);
  vec tail = lower ? ISA(beta_tail)(x, y, a, b, usual)
                   : ISA(beta_tail)(y, x, b, a, usual);
  UNLESS(usual, tail, log_pbeta(x[i], a[i], b[i], lower));
  return tail;
}

KERNEL vec ISA(log_dbeta)(vec x, vec a, vec b) {
  const vec y = 1.0 - x;
  const vec_bits usual = ISA(is_usual_beta)(x, y, a, b);
  vec density = ISA(beta_front)(x, y, a, b) - vec_log(x * y);
  UNLESS(usual, density, quiet_dbeta(x[i], a[i], b[i]));
  return density;
}

/* Both tails of t together are the lower tail of a beta distribution. */
KERNEL vec ISA(log_pt)(vec t, vec freedom) {
  const vec ratio = t * t / freedom, x = 1.0 / (1.0 + ratio), y = ratio * x;
  const vec half = 0.5 * freedom;
  const vec_bits usual = ISA(is_usual_beta)(x, y, half, vec_of(0.5));
  const vec tails = ISA(beta_tail)(x, y, half, vec_of(0.5), usual);
  vec tail =
      vec_select(t < 0.0, tails - M_LN2, vec_log1p(-0.5 * vec_exp(tails)));
  UNLESS(usual, tail, log_pt(t[i], freedom[i]));
  return tail;
}

KERNEL vec ISA(log_dt)(vec t, vec freedom) {
  const vec ratio = t * t / freedom, x = 1.0 / (1.0 + ratio), y = ratio * x;
  const vec half = 0.5 * freedom;
  const vec_bits usual = ISA(is_usual_beta)(x, y, half, vec_of(0.5));
  vec density = ISA(beta_front)(x, y, half, vec_of(0.5)) - vec_log(vec_abs(t));
  UNLESS(usual, density, dt(t[i], freedom[i], 1));
  return density;
}

#undef UNLESS
