/* Every elementwise operation: its name, its value y in terms of its operands
 * a, b, c and d, and its partial derivatives. Truth is 1, 0 or NA. */
#ifndef ERGODIC_DENSITY_OPERATIONS_H
#define ERGODIC_DENSITY_OPERATIONS_H

/* clang-format off */

/* Computed on whole vectors: X(name, y, dy/da, dy/db, dy/dc). */
#define VECTOR_OPERATIONS(X)                                                   \
  X(add,        a + b,        ONE,       ONE,    ZERO)                         \
  X(subtract,   a - b,        ONE,       -ONE,   ZERO)                         \
  X(multiply,   (a) * b,      b,         a,      ZERO)                         \
  X(divide,     a / b,        1.0 / b,   -y / b, ZERO)                         \
  X(square,     (a) * a,      a + a,     ZERO,   ZERO)                         \
  X(sqrt,       vec_sqrt(a),  0.5 / y,   ZERO,   ZERO)                         \
  X(abs,        vec_abs(a),   SIGN(a),   ZERO,   ZERO)                         \
  X(exp,        vec_exp(a),   y,         ZERO,   ZERO)                         \
  X(log,        vec_log(a),   1.0 / a,   ZERO,   ZERO)                         \
  X(log1p,      vec_log1p(a), 1.0 / (1.0 + a), ZERO, ZERO)                     \
  X(lgamma,     ISA(lgamma)(a), ISA(digamma)(a), ZERO, ZERO)                   \
  X(logistic,   1.0 / (1.0 + vec_exp(-a)), (1.0 - y) * y, ZERO, ZERO)          \
  X(expm1,      ISA(expm1)(a), vec_exp(a), ZERO, ZERO)                         \
  X(tanh,       ISA(tanh)(a), 1.0 - y * y, ZERO, ZERO)                         \
  X(sin,        ISA(wave)(a, false), ISA(wave)(a, true), ZERO, ZERO)           \
  X(cos,        ISA(wave)(a, true), -ISA(wave)(a, false), ZERO, ZERO)          \
  X(pnorm,      ISA(pnorm)(a),                                                 \
                vec_exp(-0.5 * a * a - M_LN_SQRT_2PI), ZERO, ZERO)             \
  X(log_pnorm,  ISA(log_pnorm)(a),                                             \
                vec_exp(-0.5 * a * a - M_LN_SQRT_2PI - y), ZERO, ZERO)         \
  X(log_pt,     ISA(log_pt)(a, b), vec_exp(ISA(log_dt)(a, b) - y),             \
                SLOPE(ISA(log_pt)(a, b + STEP(b)),                             \
                      ISA(log_pt)(a, b - STEP(b)), b), ZERO)                   \
  BETA_TAIL(X, log_pbeta, true, 1.0)                                           \
  BETA_TAIL(X, log_pbeta_upper, false, -1.0)                                   \
  X(pmax,       vec_select((a > b) | IS_NAN(a), a, b),                         \
                SHARE(a, b), SHARE(b, a), ZERO)                                \
  X(pmin,       vec_select((a < b) | IS_NAN(a), a, b),                         \
                SHARE(b, a), SHARE(a, b), ZERO)                                \
  X(select,     OR_NA(a, a, vec_select(a == 0.0, c, b)),                       \
                ZERO, TRUTH(IS_TRUE(a)), TRUTH(a == 0.0))                      \
  /* a where it is finite, and else b, a slower way to the same number. */     \
  X(repair,     vec_select(IS_FINITE(a), a, b), ONE, ZERO, ZERO)               \
  /* a, but for its rounding error: it is known to be b where c is true. */    \
  X(snap,       vec_select(IS_TRUE(c) & IS_FINITE(b), b, a), ONE, ZERO, ZERO)  \
  FLAT(X, less,       OR_NA(a, b, TRUTH(a < b)))                               \
  FLAT(X, less_equal, OR_NA(a, b, TRUTH(a <= b)))                              \
  FLAT(X, equal,      OR_NA(a, b, TRUTH(a == b)))                              \
  FLAT(X, unequal,    OR_NA(a, b, TRUTH(a != b)))                              \
  FLAT(X, and, vec_select((a == 0.0) | (b == 0.0), ZERO, OR_NA(a, b, ONE)))    \
  FLAT(X, or,  vec_select(IS_TRUE(a) | IS_TRUE(b), ONE, OR_NA(a, b, ZERO)))    \
  /* Conditions of paths, which are never NA. */                               \
  FLAT(X, both,       TRUTH(IS_TRUE(a) & IS_TRUE(b)))                          \
  FLAT(X, both_not,   TRUTH(IS_TRUE(a) & (b == 0.0)))                          \
  FLAT(X, is_na,      TRUTH(IS_NAN(a)))                                        \
  FLAT(X, is_finite,  TRUTH(IS_FINITE(a)))                                     \
  /* Zero for a in [b, c], and else NaN, which spoils a sum. */                \
  FLAT(X, within,     vec_select((a >= b) & (a <= c), ZERO, vec_of(NAN)))
#define FLAT(X, name, value) X(name, value, ZERO, ZERO, ZERO)
#define BETA_TAIL(X, name, lower, sign)                                        \
  X(name, ISA(log_pbeta)(a, b, c, lower),                                      \
          vec_exp(ISA(log_dbeta)(a, b, c) - y) * (sign),                       \
          SLOPE(ISA(log_pbeta)(a, b + STEP(b), c, lower),                      \
                ISA(log_pbeta)(a, b - STEP(b), c, lower), b),                  \
          SLOPE(ISA(log_pbeta)(a, b, c + STEP(c), lower),                      \
                ISA(log_pbeta)(a, b, c - STEP(c), lower), c))

/* Derivatives in a shape parameter have no closed form: a central difference,
 * whose STEP is a small part of the parameter or of its square root. */
#define SLOPE(above, below, at) (((above) - (below)) / (2.0 * STEP(at)))

/* Computed an element at a time, with the same columns. */
#define SCALAR_OPERATIONS(X)                                                   \
  X(power,    power(a, b), b == 0 ? 0 : b * power(a, b - 1),                   \
              y == 0 ? 0 : y * log(a), 0)                                      \
  X(modulo,   modulo(a, b),    1, -quotient(a, b), 0)                          \
  X(quotient, quotient(a, b),  0, 0, 0)                                        \
  X(floor,    floor(a),        0, 0, 0)                                        \
  X(ceiling,  ceil(a),         0, 0, 0)                                        \
  X(trunc,    trunc(a),        0, 0, 0)                                        \
  X(round,    fround(a, b),    0, 0, 0)                                        \
  X(signif,   fprec(a, b),     0, 0, 0)                                        \
  X(sign,     sign(a),         0, 0, 0)                                        \
  X(is_nan,   R_IsNaN(a),      0, 0, 0)                                        \
  X(log2,     log2(a),         1 / (a * M_LN2), 0, 0)                          \
  X(log10,    log10(a),        1 / (a * M_LN10), 0, 0)                         \
  X(tan,      tan(a),          1 + y * y, 0, 0)                                \
  X(sinpi,    sinpi(a),        cospi(a) * M_PI, 0, 0)                          \
  X(cospi,    cospi(a),        -sinpi(a) * M_PI, 0, 0)                         \
  X(tanpi,    tanpi(a),        (1 + y * y) * M_PI, 0, 0)                       \
  X(asin,     asin(a),         1 / sqrt(1 - a * a), 0, 0)                      \
  X(acos,     acos(a),         -1 / sqrt(1 - a * a), 0, 0)                     \
  X(atan,     atan(a),         1 / (1 + a * a), 0, 0)                          \
  X(atan2,    atan2(a, b),     b / (a * a + b * b), -a / (a * a + b * b), 0)   \
  X(sinh,     sinh(a),         cosh(a), 0, 0)                                  \
  X(cosh,     cosh(a),         sinh(a), 0, 0)                                  \
  X(asinh,    asinh(a),        1 / sqrt(a * a + 1), 0, 0)                      \
  X(acosh,    acosh(a),        1 / sqrt(a * a - 1), 0, 0)                      \
  X(atanh,    atanh(a),        1 / (1 - a * a), 0, 0)                          \
  X(gamma,    quiet_gamma(a),  digamma(a) * y, 0, 0)                           \
  X(digamma,  digamma(a),      trigamma(a), 0, 0)                              \
  X(trigamma, trigamma(a),     tetragamma(a), 0, 0)                            \
  X(choose,   quiet_choose(a, b),  lchoose_slope(a, b) * y, 0, 0)              \
  /* Of the known order b, times exp(-a). */                                   \
  X(bessel_i, scaled_bessel(a, b), scaled_bessel(a, b + 1) - y +               \
              (b == 0 ? 0 : b / a * y), 0, 0)                                  \
  /* b asks for the lower tail, and c for logarithms. */                       \
  X(qnorm,    qnorm(a, 0, 1, b != 0, c != 0),                                  \
              (b != 0 ? 1 : -1) * exp((c != 0 ? a : 0) - dnorm(y, 0, 1, 1)),   \
              0, 0)                                                            \
  /* c asks for the lower tail. */                                             \
  X(log_pgamma, log_pgamma(a, b, c),                                           \
                (c != 0 ? 1 : -1) * exp(dgamma(a, b, 1, 1) - y),               \
                SLOPE(log_pgamma(a, b + STEP(b), c),                           \
                      log_pgamma(a, b - STEP(b), c), b), 0)

/* Repairs of a, a fast formula that is finite only where it can be trusted.
 * Elsewhere R's own function gives the value: X(name, value). The derivative
 * is always the formula's. All densities are logarithms. */
#define REPAIRS(X)                                                             \
  X(exact_power,      power(b, c))                                             \
  X(exact_score,      qnorm(pnorm(b, c, d, 1, 1), 0, 1, 1, 1))                 \
  X(exact_lchoose,    quiet_lchoose(b, c))                                     \
  X(exact_lbeta,      quiet_lbeta(b, c))                                       \
  X(exact_dbeta,      quiet_dbeta(b, c, d))                                    \
  X(exact_dbinom,     dbinom(as_count(b), c, d, 1))                            \
  X(exact_dcauchy,    dcauchy(b, c, d, 1))                                     \
  X(exact_dexp,       dexp(b, 1 / c, 1))                                       \
  X(exact_df,         df(b, c, d, 1))                                          \
  X(exact_dgamma,     dgamma(b, c, d, 1))                                      \
  X(exact_dgeom,      dgeom(as_count(b), c, 1))                                \
  X(exact_dlnorm,     dlnorm(b, c, d, 1))                                      \
  X(exact_dlogis,     dlogis(b, c, d, 1))                                      \
  X(exact_dnbinom,    dnbinom(as_count(b), c, d, 1))                           \
  X(exact_dnbinom_mu, dnbinom_mu(as_count(b), c, d, 1))                        \
  X(exact_dnorm,      dnorm(b, c, d, 1))                                       \
  X(exact_dpois,      dpois(as_count(b), c, 1))                                \
  X(exact_dt,         dt(b, c, 1))                                             \
  X(exact_dunif,      dunif(b, c, d, 1))                                       \
  X(exact_dweibull,   dweibull(b, c, d, 1))

#define ALL_OPERATIONS(X) VECTOR_OPERATIONS(X) SCALAR_OPERATIONS(X) REPAIRS(X)

#define NUMBER(name, ...) OP_##name,
enum { ALL_OPERATIONS(NUMBER) OPERATION_COUNT };
#undef NUMBER
enum { FIRST_SCALAR_OPERATION = OP_power, FIRST_REPAIR = OP_exact_power };

/* clang-format on */
#endif
