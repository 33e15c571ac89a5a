#include <math.h>
#include <string.h>

#include "r/callback.h"
#include "r/program.h"
#include "r/values.h"

void input_refuse(const char *name) {
  Rf_error("the input '%s' is damaged", name);
}

SEXP list_element(SEXP list, const char *name) {
  input_require(TYPEOF(list) == VECSXP, name);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

inputs inputs_from(SEXP list) { return (inputs){list, false}; }

size_t input_length(inputs *in, const char *name) {
  return (size_t)Rf_xlength(list_element(in->list, name));
}

const double *input_reals(inputs *in, const char *name, size_t length) {
  SEXP x = list_element(in->list, name);
  input_require(TYPEOF(x) == REALSXP && (size_t)XLENGTH(x) == length, name);
  return REAL_RO(x);
}

double input_real(inputs *in, const char *name) {
  SEXP x = list_element(in->list, name);
  input_require(Rf_isNumeric(x) && XLENGTH(x) == 1, name);
  return Rf_asReal(x);
}

size_t input_count(inputs *in, const char *name, size_t most) {
  const double x = input_real(in, name);
  input_require(x >= 0 && x <= (double)most && x == floor(x), name);
  return (size_t)x;
}

callback input_callback(inputs *in, const char *name, size_t argument_length,
                        size_t result_length) {
  in->calls_r = true;
  return callback_from(list_element(in->list, name), argument_length,
                       result_length);
}

target input_target(inputs *in, const char *name, size_t dim, bool gradient) {
  SEXP description = list_element(in->list, name);
  SEXP program = list_element(description, "program");
  if (program != R_NilValue)
    return program_target(program, dim, gradient);
  in->calls_r = true;
  return callback_target(description, dim, gradient);
}

void *run_alloc(size_t count, size_t size) {
  const size_t line = 128;
  input_require((double)count * (double)size < 0x1p46, "size");
  char *memory = R_alloc(count * size + 2 * line, 1);
  return memset(memory + line - (uintptr_t)memory % line, 0, count * size);
}
