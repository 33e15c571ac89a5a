#include "r/callback.h"

#include <math.h>
#include <string.h>

typedef struct {
  SEXP call, env, names, argument;
  size_t argument_length, result_length;
} r_function;

static bool call_r(const void *data, const double *argument, double *result) {
  const r_function *f = data;
  /* R itself looks only after so many operations, however slow they are. */
  R_CheckUserInterrupt();
  /* A new vector each time, because the function may keep it. */
  SEXP x = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)f->argument_length));
  memcpy(REAL(x), argument, f->argument_length * sizeof(double));
  if (f->names != R_NilValue)
    Rf_setAttrib(x, R_NamesSymbol, f->names);
  Rf_defineVar(f->argument, x, f->env);
  SEXP value = PROTECT(R_forceAndCall(f->call, 1, f->env));
  const bool fits =
      Rf_isNumeric(value) && (size_t)XLENGTH(value) == f->result_length;
  if (fits)
    memcpy(result, REAL_RO(Rf_coerceVector(value, REALSXP)),
           f->result_length * sizeof(double));
  UNPROTECT(2);
  return fits;
}

callback callback_from(SEXP description, size_t argument_length,
                       size_t result_length) {
  r_function *f = run_alloc(1, sizeof *f);
  *f = (r_function){list_element(description, "call"),
                    list_element(description, "env"),
                    list_element(description, "names"),
                    Rf_install(".x"),
                    argument_length,
                    result_length};
  input_require(TYPEOF(f->call) == LANGSXP && TYPEOF(f->env) == ENVSXP, "call");
  return (callback){f, call_r};
}

typedef struct {
  callback value, gradient;
  size_t dim;
  bool is_log;
} r_density;

static bool evaluate_in_r(const void *data, void *work, const double *x,
                          double *value, double *gradient) {
  (void)work;
  const r_density *f = data;
  if (!f->value.call(f->value.data, x, value) || (!f->is_log && *value < 0))
    return false;
  const double density = *value;
  if (!f->is_log)
    *value = log(density);
  if (!gradient || !isfinite(*value))
    return true;
  if (!f->gradient.call(f->gradient.data, x, gradient))
    return false;
  for (size_t i = 0; i < f->dim && !f->is_log; i++)
    gradient[i] /= density;
  return true;
}

target callback_target(SEXP description, size_t dim, bool gradient) {
  inputs parts = inputs_from(description);
  r_density *f = run_alloc(1, sizeof *f);
  f->value = input_callback(&parts, "value", dim, 1);
  f->dim = dim;
  f->is_log = input_real(&parts, "log") != 0;
  if (gradient)
    f->gradient = input_callback(&parts, "gradient", dim, dim);
  return (target){f, 0, evaluate_in_r};
}
