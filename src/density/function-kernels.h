/* Special functions on vectors, to about fourteen digits. */

/* Stirling's series, after a shift by ten if x is small. The ten factors
 * x, ..., x + 9 pair off into five in u = x (x + 9). */
INLINE vec ISA(lgamma)(vec x) {
  const vec z = vec_select(x < 10.0, x + 10.0, x), u = x * (x + 9.0);
  const vec shift = u * (u + 8.0) * (u + 14.0) * (u + 18.0) * (u + 20.0);
  const vec r = 1.0 / z, s = r * r;
  const vec far = 1.0 / 1188 - s * (691.0 / 360360 - s * (1.0 / 156));
  const vec series =
      1.0 / 12 -
      s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s * far)));
  const vec y = (z - 0.5) * vec_log(z) - z + (M_LN_SQRT_2PI + r * series) -
                vec_log(vec_select(x < 10.0, shift, vec_of(1)));
  return vec_unless((x > 1e-300) & (x < 1e300),
                    vec_select((x == 1.0) | (x == 2.0), vec_of(0), y),
                    quiet_lgamma, x);
}

/* The derivative of the above. */
INLINE vec ISA(digamma)(vec x) {
  const vec z = vec_select(x < 10.0, x + 10.0, x), u = x * (x + 9.0);
  const vec shift = 1.0 / u + (2.0 * u + 22.0) / ((u + 8.0) * (u + 14.0)) +
                    (2.0 * u + 38.0) / ((u + 18.0) * (u + 20.0));
  const vec r = 1.0 / z, s = r * r;
  const vec far = 1.0 / 132 - s * (691.0 / 32760);
  const vec series =
      1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * far)));
  const vec y = vec_log(z) - 0.5 * r - s * series -
                vec_select(x < 10.0, (2.0 * x + 9.0) * shift, vec_of(0));
  return vec_unless(x > 0.0, y, digamma, x);
}

/* pnorm(-z) exp(z^2 / 2), for z >= 0. Times z + 4 it is smooth in t over
 * [-1, 1], and this is its Chebyshev series there, expanded into powers. */
INLINE vec ISA(scaled_tail)(vec z) {
  static const double c[] = {0.75528513041575152,     -0.60789664197189797,
                             0.38713740074220121,     -0.18652185795930754,
                             0.060396574891317362,    -0.0075401889734859843,
                             -0.0034796923714002482,  0.0016308185214158487,
                             0.00013334432817669397,  -0.00023109528386665713,
                             -1.9082414136377679e-06, 3.5145899932899742e-05,
                             7.1628266420020739e-07,  -5.9230385108151041e-06,
                             -6.2816704331680733e-07, 1.0263199234259447e-06,
                             2.6867854990086922e-07,  -1.6061247310972251e-07,
                             -8.1791980846901421e-08, 1.7893973563332109e-08,
                             1.7363752704113723e-08,  -4.1484963730908936e-10,
                             -1.9298604456707835e-09, -1.8013815861195325e-10};
  const vec r = 1.0 / (z + 4.0), t = 1.0 - 8.0 * r, t2 = t * t, t4 = t2 * t2;
  vec sum = vec_of(0);
#pragma GCC unroll 6
  for (int i = 20; i >= 0; i -= 4)
    sum = sum * t4 + ((c[i] + t * c[i + 1]) + t2 * (c[i + 2] + t * c[i + 3]));
  return vec_select(z == 0.0, vec_of(0.5), sum * r);
}

INLINE vec ISA(pnorm)(vec x) {
  const vec tail = ISA(scaled_tail)(vec_abs(x)) * vec_exp(-0.5 * x * x);
  return vec_select(x < 0.0, tail, 1.0 - tail);
}

INLINE vec ISA(log_pnorm)(vec x) {
  const vec scaled = ISA(scaled_tail)(vec_abs(x)), exponent = -0.5 * x * x;
  const vec tail = scaled * vec_exp(exponent), rest = 1.0 - tail;
  /* On the right, the second term is what rounding took from 1 - tail. */
  return vec_log(vec_select(x < 0.0, scaled, rest)) +
         vec_select(x < 0.0, exponent, (1.0 - rest) - tail);
}

/* Taylor's series near zero, where exp(x) - 1 would cancel. */
INLINE vec ISA(expm1)(vec x) {
  const vec x2 = x * x;
  const vec far = (1.0 / 720 + x * (1.0 / 5040)) + x2 * (1.0 / 40320);
  const vec series = (1.0 / 2 + x * (1.0 / 6)) +
                     x2 * ((1.0 / 24 + x * (1.0 / 120)) + x2 * far);
  return vec_select(vec_abs(x) < 0.05, x + x2 * series, vec_exp(x) - 1.0);
}

INLINE vec ISA(tanh)(vec x) {
  const vec e = ISA(expm1)(-2.0 * vec_abs(x)), y = (0.0 - e) / (e + 2.0);
  return vec_select(x < 0.0, -y, y);
}

/* sin(x) or cos(x), by Taylor's series about the nearest right angle. */
INLINE vec ISA(wave)(vec x, bool cosine) {
  const vec rounded = x * M_2_PI + 0x1.8p52, k = rounded - 0x1.8p52;
  const vec r =
      x - k * 0x1.921fb544p0 - k * 0x1.0b4611a6p-34 - k * 0x1.3198a2e037073p-69;
  const vec s = -r * r;
  vec odd = vec_of(1), even = odd;
#pragma GCC unroll 8
  for (int i = 16; i > 0; i -= 2) {
    odd = 1.0 + odd * (s * (1.0 / (i * (i + 1))));
    even = 1.0 + even * (s * (1.0 / (i * (i - 1))));
  }
  const vec_bits quarter = (vec_bits)rounded + (uint64_t)cosine;
  const vec size = vec_select(-(quarter & 1), even, r * odd);
  const vec y = (vec)((vec_bits)size ^ (quarter & 2) << 62);
  return vec_unless(vec_abs(x) < 1e5, y, cosine ? cos : sin, x);
}
