/* One iteration of EM or of variational Bayes, as a map from the components'
 * moments to their next moments. It runs on R's own thread. */
#ifndef ERGODIC_MODELS_MIXTURE_UPDATE_H
#define ERGODIC_MODELS_MIXTURE_UPDATE_H

#include "models/mixture-pass.h"

typedef struct {
  mixture_pass pass;
  const double *spread; /* of each column */
  bool variational;     /* if not, the prior is unused */
  vector_prior prior;
  double alpha;
  const double *prior_factor; /* of the prior's scale */
  /* Each component's weight, mean and factor, as last estimated. */
  double *estimates;
  double *work;
  void (*pause)(void); /* may jump out */
} mixture_problem;

mixture_problem input_mixture_problem(inputs *in, void (*pause)(void));

/* Sets the estimates, and the pass's components, from k moments. Returns their
 * divergence from the prior, 0 for EM, or NaN if they describe no mixture. */
double estimate_components(const mixture_problem *problem,
                           const double *moments);

/* Returns the log likelihood, or the bound, at `moments`, and writes the next
 * ones. Marks the components that EM had to keep from collapsing. */
double update_moments(const mixture_problem *problem, const double *moments,
                      double *next, bool *collapsed);

/* The objective's gradient in the moments that were last updated, from the
 * `step` that they took. That step is the gradient times the inverse of the
 * information that known components would give. */
void objective_slope(const mixture_problem *problem, const double *moments,
                     const double *step, double *slope);

#endif
