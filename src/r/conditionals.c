/* The user's full conditionals. R/sampler-gibbs-calls.R describes them. */
#include <math.h>
#include <string.h>

#include "r/values.h"
#include "samplers/gibbs.h"

typedef struct r_conditional {
  const conditional *place;
  /* The variable's name, and a value with its type and attributes. */
  SEXP symbol, shape;
  SEXP call, env;
  /* Raises the error for a result that can't be used. */
  SEXP refuse;
  /* The variables that the call takes, by their positions in `all`. */
  const struct r_conditional *all;
  const int *takes;
  size_t take_count;
  /* The point, and so the chain, whose value the symbol has. NULL for none. */
  const double **bound;
} r_conditional;

static void define(const r_conditional *v, SEXP value, const double *point) {
  SHALLOW_DUPLICATE_ATTRIB(value, v->shape);
  Rf_defineVar(v->symbol, value, v->env);
  /* Metropolis moves a variable between calls, so its value never stands. */
  *v->bound = v->place->metropolis ? NULL : point;
}

/* A new vector for each new value, because a function may keep it. */
static void bind(const r_conditional *v, const double *point) {
  if (*v->bound == point)
    return;
  const size_t length = v->place->length;
  const double *x = point + v->place->offset;
  SEXP value = PROTECT(Rf_allocVector(TYPEOF(v->shape), (R_xlen_t)length));
  if (TYPEOF(value) == REALSXP) {
    memcpy(REAL(value), x, length * sizeof(double));
  } else {
    int *flags = LOGICAL(value);
    for (size_t i = 0; i < length; i++)
      flags[i] = x[i] != 0;
  }
  define(v, value, point);
  UNPROTECT(1);
}

static bool read_result(const r_conditional *v, SEXP value, double *result) {
  const bool metropolis = v->place->metropolis;
  const size_t length = metropolis ? 1 : v->place->length;
  if (!Rf_isNumeric(value) || (size_t)XLENGTH(value) != length ||
      (TYPEOF(v->shape) == LGLSXP && TYPEOF(value) != LGLSXP))
    return false;
  const double *x = REAL_RO(Rf_coerceVector(value, REALSXP));
  for (size_t i = 0; i < length; i++) {
    if (metropolis ? x[i] == INFINITY : !isfinite(x[i]))
      return false;
    result[i] = x[i];
  }
  return true;
}

static bool call_conditional(const void *data, const double *point,
                             double *result) {
  const r_conditional *v = data;
  R_CheckUserInterrupt();
  for (size_t i = 0; i < v->take_count; i++)
    bind(v->all + v->takes[i] - 1, point);
  SEXP value = PROTECT(Rf_eval(v->call, v->env));
  const bool usable = read_result(v, value, result);
  *v->bound = NULL;
  if (!usable) {
    SEXP quoted = PROTECT(Rf_lang2(R_QuoteSymbol, value));
    Rf_eval(PROTECT(Rf_lang2(v->refuse, quoted)), R_BaseEnv);
    UNPROTECT(2);
  } else if (!v->place->metropolis && TYPEOF(value) == TYPEOF(v->shape) &&
             NO_REFERENCES(value)) {
    /* A draw that nothing else holds needs no copy. */
    define(v, value, point);
  }
  UNPROTECT(1);
  return usable;
}

static r_conditional read_conditional(SEXP description, size_t count) {
  SEXP takes = list_element(description, "takes");
  input_require(TYPEOF(takes) == INTSXP, "takes");
  const r_conditional v = {.symbol = list_element(description, "symbol"),
                           .shape = list_element(description, "shape"),
                           .call = list_element(description, "call"),
                           .env = list_element(description, "env"),
                           .refuse = list_element(description, "refuse"),
                           .bound = run_alloc(1, sizeof(double *)),
                           .takes = INTEGER_RO(takes),
                           .take_count = (size_t)XLENGTH(takes)};
  input_require(TYPEOF(v.symbol) == SYMSXP && TYPEOF(v.env) == ENVSXP, "call");
  input_require(Rf_isReal(v.shape) || Rf_isLogical(v.shape), "shape");
  for (size_t i = 0; i < v.take_count; i++)
    input_require(v.takes[i] >= 1 && (size_t)v.takes[i] <= count, "takes");
  return v;
}

const conditional *input_conditionals(inputs *in, size_t dim, size_t *count) {
  in->calls_r = true;
  SEXP list = list_element(in->list, "conditionals");
  input_require(TYPEOF(list) == VECSXP, "conditionals");
  *count = (size_t)XLENGTH(list);
  conditional *places = run_alloc(*count, sizeof *places);
  r_conditional *all = run_alloc(*count, sizeof *all);
  size_t offset = 0;
  for (size_t k = 0; k < *count; k++) {
    inputs description = inputs_from(VECTOR_ELT(list, (R_xlen_t)k));
    all[k] = read_conditional(description.list, *count);
    all[k].all = all;
    all[k].place = places + k;
    places[k] = (conditional){offset,
                              (size_t)XLENGTH(all[k].shape),
                              input_count(&description, "metropolis", 1),
                              {all + k, call_conditional}};
    offset += places[k].length;
  }
  input_require(offset == dim, "conditionals");
  return places;
}
