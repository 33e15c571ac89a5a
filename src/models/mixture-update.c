#include "models/mixture-update.h"

#include <math.h>
#include <string.h>

#include <Rmath.h>

#include "math/linalg.h"

/* Multiplications between two pauses. */
static const size_t PAUSE_WORK = 50000000;

/* A component has collapsed when a column's sd, given the columns before it, is
 * below one of these shares: of its sd in the component, of its sd in the data,
 * or of its mean, where rounding is all that is left. */
static const double LEAST_OF_OWN = 1e-6, LEAST_OF_DATA = 1e-10,
                    LEAST_OF_MEAN = 1e-15;

mixture_problem input_mixture_problem(inputs *in, void (*pause)(void)) {
  const mixture_data data = input_mixture_data(in);
  const size_t p = data.p;
  mixture_problem problem = {
      .pass = pass_in(run_alloc(pass_size(&data), sizeof(double)), &data),
      .spread = input_reals(in, "spread", p),
      .variational = input_length(in, "prior_alpha") > 0,
      .estimates = run_alloc(data.k * moments_size(p), sizeof(double)),
      .work = run_alloc(3 * p * p, sizeof(double)),
      .pause = pause};
  if (problem.variational) {
    problem.prior = input_vector_prior(in, p);
    problem.alpha = input_real(in, "prior_alpha");
    double *factor = run_alloc(p * p, sizeof(double));
    memcpy(factor, problem.prior.scale, p * p * sizeof(double));
    input_require(cholesky(factor, p), "prior_scale");
    problem.prior_factor = factor;
  }
  return problem;
}

/* The factor of the maximum likelihood covariance, unless it has collapsed. */
static bool sound_factor(const mixture_problem *problem, const double *y,
                         double *factor) {
  const size_t p = problem->pass.data.p;
  const double *scatter = y + scatter_at(p);
  for (size_t i = 0; i < p * p; i++)
    factor[i] = scatter[i] / y[COUNT];
  bool sound = y[COUNT] > 1e-8 && cholesky(factor, p);
  for (size_t a = 0; a < p && sound; a++) {
    const double sd = factor[a * (p + 1)];
    sound = sd > LEAST_OF_OWN * sqrt(scatter[a * (p + 1)] / y[COUNT]) &&
            sd > LEAST_OF_DATA * problem->spread[a] &&
            sd > LEAST_OF_MEAN * fabs(y[MEAN + a]);
  }
  return sound;
}

static double estimate_by_likelihood(const mixture_problem *problem, size_t j,
                                     const double *y, double total) {
  const size_t p = problem->pass.data.p;
  double *estimate = problem->estimates + j * moments_size(p);
  double *factor = estimate + scatter_at(p);
  estimate[WEIGHT] = y[COUNT] / total;
  memcpy(estimate + MEAN, y + MEAN, p * sizeof(double));
  for (size_t i = 0; i < p * p; i++)
    factor[i] = y[scatter_at(p) + i] / y[COUNT];
  if (!cholesky(factor, p))
    return NAN;
  pass_set(&problem->pass, j, log(estimate[WEIGHT]), y + MEAN, factor);
  return 0;
}

/* The divergence of a normal-inverse-Wishart from the prior. Its scale is nu
 * factor factor', and `digammas` is the multivariate digamma of nu / 2. */
static double divergence(const mixture_problem *problem, const double *mean,
                         const double *factor, double count, double digammas) {
  const vector_prior *prior = &problem->prior;
  const size_t p = prior->p;
  const double n = prior->n + count, nu = prior->nu + count, d = (double)p;
  double *work = problem->work;
  for (size_t a = 0; a < p; a++)
    work[a] = mean[a] - prior->mean[a];
  lower_solve(factor, p, work);
  const double of_mean = d * (prior->n / n - 1 + log(n / prior->n)) +
                         prior->n * dot(work, work, p);

  lower_divide(factor, problem->prior_factor, p, work);
  double of_covariance =
      count * digammas + dot(work, work, p * p) - nu * d +
      prior->nu * (d * log(nu) - 2 * lower_log_determinant(work, p));
  for (size_t a = 0; a < p; a++)
    of_covariance += 2 * (lgamma((prior->nu - (double)a) / 2) -
                          lgamma((nu - (double)a) / 2));
  return (of_mean + of_covariance) / 2;
}

/* A row's share goes by the expected log of weight times density, which is a
 * normal log density with the expected precision, and another constant. */
static double estimate_by_bound(const mixture_problem *problem, size_t j,
                                const double *y, double total) {
  const vector_prior *prior = &problem->prior;
  const size_t p = prior->p;
  double *estimate = problem->estimates + j * moments_size(p);
  double *mean = estimate + MEAN, *factor = estimate + scatter_at(p);
  const double count = y[COUNT], nu = prior->nu + count;
  const double alpha = problem->alpha + count;
  conjugate_update(prior, y, mean, factor);
  for (size_t b = 0; b < p; b++)
    for (size_t a = b; a < p; a++)
      factor[a + b * p] /= nu;
  if (!cholesky(factor, p))
    return NAN;
  estimate[WEIGHT] = alpha / total;

  double digammas = 0;
  for (size_t a = 0; a < p; a++)
    digammas += digamma((nu - (double)a) / 2);
  const double log_weight = digamma(alpha) - digamma(total);
  const double doubt =
      (double)p * (log(nu / 2) + 1 / (prior->n + count)) - digammas;
  pass_set(&problem->pass, j, log_weight - doubt / 2, mean, factor);
  return divergence(problem, mean, factor, count, digammas) +
         count * log_weight + lgamma(problem->alpha) - lgamma(alpha);
}

double estimate_components(const mixture_problem *problem,
                           const double *moments) {
  const size_t k = problem->pass.data.k;
  const size_t size = moments_size(problem->pass.data.p);
  const double prior_total = (double)k * problem->alpha;
  double total = prior_total;
  for (size_t j = 0; j < k; j++)
    total += moments[j * size + COUNT];
  double sum = problem->variational ? lgamma(total) - lgamma(prior_total) : 0;
  for (size_t j = 0; j < k; j++)
    sum += (problem->variational ? estimate_by_bound : estimate_by_likelihood)(
        problem, j, moments + j * size, total);
  return sum;
}

/* A collapsing component keeps the covariance that it had. The rest of the
 * update still can't lower the likelihood. */
static bool hold_if_collapsed(const mixture_problem *problem, const double *old,
                              double *next) {
  if (sound_factor(problem, next, problem->work))
    return false;
  const size_t p = problem->pass.data.p;
  next[COUNT] = fmax(next[COUNT], 1e-30);
  for (size_t i = scatter_at(p); i < moments_size(p); i++)
    next[i] = old[i] / old[COUNT] * next[COUNT];
  return true;
}

double update_moments(const mixture_problem *problem, const double *moments,
                      double *next, bool *collapsed) {
  const mixture_pass *pass = &problem->pass;
  const size_t k = pass->data.k, size = moments_size(pass->data.p);
  double value = -estimate_components(problem, moments);
  if (isnan(value))
    return NAN;
  const size_t blocks_per_pause =
      1 + PAUSE_WORK / (BLOCK_ROWS * k * (size + 30));
  for (size_t block = 0; block * BLOCK_ROWS < pass->data.n; block++) {
    if (block % blocks_per_pause == 0)
      problem->pause();
    const size_t rows = pass_share(pass, block * BLOCK_ROWS);
    value += pass_log_likelihood(pass, rows);
    pass_add(pass, rows);
  }
  pass_finish(pass);
  memcpy(next, pass->moments, k * size * sizeof(double));
  for (size_t j = 0; j < k; j++)
    collapsed[j] =
        !problem->variational &&
        hold_if_collapsed(problem, moments + j * size, next + j * size);
  return value;
}

/* With precision P and steps d, the gradient is n P d(mean) in the mean, and
 * B P / 2n in the scatter, where B = P d(scatter) - d(n) I. */
static void component_slope(const double *inverse_factor, size_t p, double n,
                            const double *step, double *slope, double *work) {
  double *precision = work, *change = work + p * p, *rows = change + p * p;
  lower_transpose_square(inverse_factor, p, precision);
  for (size_t b = 0; b < p; b++)
    for (size_t a = b; a < p; a++)
      change[a + b * p] = change[b + a * p] = step[scatter_at(p) + a + b * p];
  slope[COUNT] = step[COUNT] / n;
  for (size_t a = 0; a < p; a++) {
    double *row = rows + a * p;
    for (size_t b = 0; b < p; b++)
      row[b] = dot(precision + a * p, change + b * p, p);
    row[a] -= step[COUNT];
    slope[COUNT] -= row[a] / (2 * n);
    slope[MEAN + a] = n * dot(precision + a * p, step + MEAN, p);
    for (size_t b = 0; b <= a; b++)
      slope[scatter_at(p) + a + b * p] =
          dot(row, precision + b * p, p) / (a == b ? 2 * n : n);
  }
}

void objective_slope(const mixture_problem *problem, const double *moments,
                     const double *step, double *slope) {
  const mixture_pass *pass = &problem->pass;
  const size_t p = pass->data.p, size = moments_size(p);
  memset(slope, 0, pass->data.k * size * sizeof(double));
  for (size_t at = 0; at < pass->data.k * size; at += size)
    if (moments[at + COUNT] > 1)
      component_slope(pass->components + at + scatter_at(p), p,
                      moments[at + COUNT], step + at, slope + at,
                      problem->work);
}
