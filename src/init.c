/* Written by tools/register.R: run `make document` to update. */
/* clang-format off */
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>
#include <Rinternals.h>

#include "chain/kernel.h"

extern const kernel compare_kernel;
extern const kernel hierarchical_kernel;
extern const kernel mixture_kernel;
extern const kernel mvnormal_kernel;
extern const kernel normal_kernel;
extern const kernel samples_kernel;
extern const kernel student_kernel;
extern const kernel adaptive_kernel;
extern const kernel gibbs_kernel;
extern const kernel metropolis_kernel;
extern const kernel nuts_kernel;

const kernel *const all_kernels[] = {
  &compare_kernel,
  &hierarchical_kernel,
  &mixture_kernel,
  &mvnormal_kernel,
  &normal_kernel,
  &samples_kernel,
  &student_kernel,
  &adaptive_kernel,
  &gibbs_kernel,
  &metropolis_kernel,
  &nuts_kernel,
  NULL
};

SEXP r_slices(SEXP array, SEXP positions, SEXP count);
SEXP r_interleave(SEXP parts, SEXP count);
SEXP r_lower(SEXP list, SEXP settings);
SEXP r_needed_nodes(SEXP list);
SEXP r_log_densities(SEXP list);
SEXP r_fit_pieces(SEXP list);
SEXP r_quantiles(SEXP table, SEXP probabilities);
SEXP r_allocatable(SEXP most);
SEXP r_mixture_ascend(SEXP list);
SEXP r_mixture_log_density(SEXP list);
SEXP r_mixture_average(SEXP list, SEXP of_density);
SEXP r_moments(SEXP y, SEXP group, SEXP group_count);
SEXP r_mvnormal_log_density(SEXP list);
SEXP r_mvnormal_complete(SEXP list);
SEXP r_mvnormal_spread(SEXP list);
SEXP r_evaluate_program(SEXP list, SEXP x, SEXP gradient);
SEXP r_measure_program(SEXP list);
SEXP r_streams(SEXP seed, SEXP count);
SEXP r_variates(SEXP saved, SEXP count, SEXP kind, SEXP parameters);
SEXP r_observations(SEXP saved, SEXP groups);
SEXP r_run(SEXP name, SEXP model_inputs, SEXP chains, SEXP settings, SEXP out);
SEXP r_shift_point(SEXP list);
SEXP r_in_space(SEXP list);
SEXP r_summarise(SEXP draws, SEXP variables, SEXP settings);
SEXP r_effective_size(SEXP draws, SEXP chains);

static const R_CallMethodDef routines[] = {
  {"slices", (DL_FUNC)(void (*)(void))r_slices, 3},
  {"interleave", (DL_FUNC)(void (*)(void))r_interleave, 2},
  {"lower", (DL_FUNC)(void (*)(void))r_lower, 2},
  {"needed_nodes", (DL_FUNC)(void (*)(void))r_needed_nodes, 1},
  {"log_densities", (DL_FUNC)(void (*)(void))r_log_densities, 1},
  {"fit_pieces", (DL_FUNC)(void (*)(void))r_fit_pieces, 1},
  {"quantiles", (DL_FUNC)(void (*)(void))r_quantiles, 2},
  {"allocatable", (DL_FUNC)(void (*)(void))r_allocatable, 1},
  {"mixture_ascend", (DL_FUNC)(void (*)(void))r_mixture_ascend, 1},
  {"mixture_log_density", (DL_FUNC)(void (*)(void))r_mixture_log_density, 1},
  {"mixture_average", (DL_FUNC)(void (*)(void))r_mixture_average, 2},
  {"moments", (DL_FUNC)(void (*)(void))r_moments, 3},
  {"mvnormal_log_density", (DL_FUNC)(void (*)(void))r_mvnormal_log_density, 1},
  {"mvnormal_complete", (DL_FUNC)(void (*)(void))r_mvnormal_complete, 1},
  {"mvnormal_spread", (DL_FUNC)(void (*)(void))r_mvnormal_spread, 1},
  {"evaluate_program", (DL_FUNC)(void (*)(void))r_evaluate_program, 3},
  {"measure_program", (DL_FUNC)(void (*)(void))r_measure_program, 1},
  {"streams", (DL_FUNC)(void (*)(void))r_streams, 2},
  {"variates", (DL_FUNC)(void (*)(void))r_variates, 4},
  {"observations", (DL_FUNC)(void (*)(void))r_observations, 2},
  {"run", (DL_FUNC)(void (*)(void))r_run, 5},
  {"shift_point", (DL_FUNC)(void (*)(void))r_shift_point, 1},
  {"in_space", (DL_FUNC)(void (*)(void))r_in_space, 1},
  {"summarise", (DL_FUNC)(void (*)(void))r_summarise, 3},
  {"effective_size", (DL_FUNC)(void (*)(void))r_effective_size, 2},
  {NULL, NULL, 0}
};

attribute_visible void R_init_ergodic(DllInfo *dll) {
  R_registerRoutines(dll, NULL, routines, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
}
