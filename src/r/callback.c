#include "r/callback.h"

#include <math.h>
#include <string.h>

typedef struct {
  SEXP call, env;
  /* For each argument that holds parameters, its name and a value with its
   * length and attributes. */
  SEXP *symbols, shapes;
  int count;
  size_t result_length;
} r_function;

static bool call_r(const void *data, const double *argument, double *result) {
  const r_function *f = data;
  /* R itself looks only after so many operations, however slow they are. */
  R_CheckUserInterrupt();
  for (int i = 0; i < f->count; i++) {
    SEXP shape = VECTOR_ELT(f->shapes, i);
    const R_xlen_t length = XLENGTH(shape);
    /* A new vector each time, because the function may keep it. */
    SEXP x = PROTECT(Rf_allocVector(REALSXP, length));
    memcpy(REAL(x), argument, (size_t)length * sizeof(double));
    argument += length;
    SHALLOW_DUPLICATE_ATTRIB(x, shape);
    Rf_defineVar(f->symbols[i], x, f->env);
    UNPROTECT(1);
  }
  SEXP value = PROTECT(R_forceAndCall(f->call, f->count, f->env));
  const bool fits =
      Rf_isNumeric(value) && (size_t)XLENGTH(value) == f->result_length;
  if (fits)
    memcpy(result, REAL_RO(Rf_coerceVector(value, REALSXP)),
           f->result_length * sizeof(double));
  UNPROTECT(1);
  return fits;
}

callback callback_from(SEXP description, size_t argument_length,
                       size_t result_length) {
  r_function *f = run_alloc(1, sizeof *f);
  *f = (r_function){.call = list_element(description, "call"),
                    .env = list_element(description, "env"),
                    .shapes = list_element(description, "shapes"),
                    .result_length = result_length};
  input_require(TYPEOF(f->call) == LANGSXP && TYPEOF(f->env) == ENVSXP, "call");
  SEXP names = Rf_getAttrib(f->shapes, R_NamesSymbol);
  input_require(TYPEOF(f->shapes) == VECSXP && Rf_isString(names), "shapes");
  f->count = Rf_length(f->shapes);
  f->symbols = (SEXP *)run_alloc((size_t)f->count, sizeof(SEXP));
  size_t total = 0;
  for (int i = 0; i < f->count; i++) {
    input_require(Rf_isReal(VECTOR_ELT(f->shapes, i)), "shapes");
    total += (size_t)XLENGTH(VECTOR_ELT(f->shapes, i));
    f->symbols[i] = Rf_installTrChar(STRING_ELT(names, i));
  }
  input_require(total == argument_length, "shapes");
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
