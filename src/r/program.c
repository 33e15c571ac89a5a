#include "r/program.h"

#include "chain/inputs.h"
#include "density/operations.h"
#include "density/program.h"

/* The elements of a program, in the order of assemble_program(). */
enum { HEADER, CODE, STEPS, INDICES, CONSTANTS, ELEMENT_COUNT };
enum { DIM, CELLS, ACTIVE, RESULT, HEADER_LENGTH };

static size_t count_of(SEXP list, int element, size_t bytes) {
  return (size_t)XLENGTH(VECTOR_ELT(list, element)) * sizeof(int32_t) / bytes;
}

static bool has_layout(SEXP list) {
  if (TYPEOF(list) != VECSXP || XLENGTH(list) != ELEMENT_COUNT)
    return false;
  for (int i = 0; i < ELEMENT_COUNT; i++)
    if (TYPEOF(VECTOR_ELT(list, i)) != (i == CONSTANTS ? REALSXP : INTSXP))
      return false;
  return XLENGTH(VECTOR_ELT(list, HEADER)) == HEADER_LENGTH;
}

static bool unpack(SEXP list, program *p) {
  if (!has_layout(list))
    return false;
  const int *header = INTEGER_RO(VECTOR_ELT(list, HEADER));
  if (header[DIM] < 1 || header[CELLS] < 1 || header[ACTIVE] < 1)
    return false;
  SEXP constants = VECTOR_ELT(list, CONSTANTS);
  *p =
      (program){.dim = (size_t)header[DIM],
                .cells = (size_t)header[CELLS],
                .active = (size_t)header[ACTIVE],
                .result = header[RESULT],
                .code = (const instruction *)INTEGER_RO(VECTOR_ELT(list, CODE)),
                .code_count = count_of(list, CODE, sizeof(instruction)),
                .steps = (const step *)INTEGER_RO(VECTOR_ELT(list, STEPS)),
                .step_count = count_of(list, STEPS, sizeof(step)),
                .indices = INTEGER_RO(VECTOR_ELT(list, INDICES)),
                .index_count = count_of(list, INDICES, sizeof(int32_t)),
                .constants_end = REAL_RO(constants) + XLENGTH(constants),
                .constant_count = (size_t)XLENGTH(constants),
                .set = best_isa()};
  return program_is_valid(p);
}

target program_target(SEXP list, size_t dim, bool gradient) {
  program *p = (program *)R_alloc(1, sizeof(program));
  if (!unpack(list, p))
    Rf_error("The translated density is damaged.");
  if (p->dim != dim)
    Rf_error("The translated density has another number of parameters.");
  p->scratch = program_scratch(p);
  const size_t cells = (gradient ? 2 : 1) * p->cells + p->scratch;
  return (target){p, cells * sizeof(double), program_evaluate};
}

/* The value at each column of x in turn, as a chain would meet them: a list of
 * the values, whether each was reached without an error, and the gradients. */
SEXP r_evaluate_program(SEXP list, SEXP x, SEXP gradient) {
  const bool wanted = Rf_asLogical(gradient) == TRUE;
  const size_t dim = (size_t)Rf_nrows(x);
  const int points = Rf_ncols(x);
  const target t = program_target(list, dim, wanted);
  void *work = run_alloc(t.work_size, 1);
  const char *names[] = {"value", "ok", "gradient", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP values = SET_VECTOR_ELT(result, 0, Rf_allocVector(REALSXP, points));
  SEXP ok = SET_VECTOR_ELT(result, 1, Rf_allocVector(LGLSXP, points));
  SEXP slopes = SET_VECTOR_ELT(
      result, 2, Rf_allocMatrix(REALSXP, (int)dim, wanted ? points : 0));
  int *reached = LOGICAL(ok);
  for (size_t i = 0; i < (size_t)points; i++)
    reached[i] =
        t.evaluate(t.data, work, REAL_RO(x) + i * dim, REAL(values) + i,
                   wanted ? REAL(slopes) + i * dim : NULL);
  UNPROTECT(1);
  return result;
}

static SEXP strings(const char *const *names, int count) {
  SEXP result = PROTECT(Rf_allocVector(STRSXP, count));
  for (int i = 0; i < count; i++)
    SET_STRING_ELT(result, i, Rf_mkChar(names[i]));
  UNPROTECT(1);
  return result;
}

/* What the assembler must know of the machine. */
SEXP r_describe_machine(void) {
#define NAME(name, ...) #name,
  const char *const operations[] = {ALL_OPERATIONS(NAME)};
  const char *const kinds[] = {KINDS(NAME)};
  const char *names[] = {"operations", "kinds", "lanes", "block", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, 0, strings(operations, OPERATION_COUNT));
  SET_VECTOR_ELT(result, 1, strings(kinds, KIND_COUNT));
  SET_VECTOR_ELT(result, 2, Rf_ScalarInteger(MAX_LANES));
  SET_VECTOR_ELT(result, 3, Rf_ScalarInteger(BLOCK_LENGTH));
  UNPROTECT(1);
  return result;
}
