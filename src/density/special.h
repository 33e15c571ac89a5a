/* Scalar functions with R's values, for worker threads. They stand in for the
 * functions of Rmath that can warn or check the stack, and so call R. */
#ifndef ERGODIC_DENSITY_SPECIAL_H
#define ERGODIC_DENSITY_SPECIAL_H

/* R's ^, %% and %/%. */
double power(double x, double y);
double modulo(double x, double y);
double quotient(double x, double y);

/* x as a whole number, or else -1, where every count has probability zero. */
double as_count(double x);

double quiet_gamma(double x);
double quiet_lgamma(double x);
double quiet_lbeta(double a, double b);
double quiet_lchoose(double n, double k);
double quiet_choose(double n, double k);
/* The derivative of lchoose in n. */
double lchoose_slope(double n, double k);
/* The logarithm of the density. */
double quiet_dbeta(double x, double a, double b);

/* besselI(x, order, expon.scaled = TRUE), for orders from 0 to 6. */
double scaled_bessel(double x, double order);

double log_pt(double t, double freedom);
/* The lower tail unless `lower` is zero. */
double log_pgamma(double x, double shape, double lower);
double log_pbeta(double x, double a, double b, double lower);

#endif
