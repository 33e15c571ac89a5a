#include "r/program.h"

#include <string.h>

#include "r/values.h"

/* A program as an R list. */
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

static program *unpack_valid(SEXP list) {
  program *p = (program *)R_alloc(1, sizeof(program));
  if (!unpack(list, p))
    Rf_error("The translated density is damaged.");
  return p;
}

target program_target(SEXP list, size_t dim, bool gradient) {
  program *p = unpack_valid(list);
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

static void set_numbers(SEXP list, int element, const void *x, size_t bytes) {
  const R_xlen_t count = (R_xlen_t)(bytes / sizeof(int32_t));
  SEXP copy = SET_VECTOR_ELT(list, element, Rf_allocVector(INTSXP, count));
  if (bytes > 0)
    memcpy(INTEGER(copy), x, bytes);
}

SEXP pack_program(const program *p) {
  const char *names[] = {"header", "code", "steps", "indices", "constants", ""};
  SEXP list = PROTECT(Rf_mkNamed(VECSXP, names));
  const int32_t header[] = {(int32_t)p->dim, (int32_t)p->cells,
                            (int32_t)p->active, p->result};
  set_numbers(list, HEADER, header, sizeof header);
  set_numbers(list, CODE, p->code, p->code_count * sizeof(instruction));
  set_numbers(list, STEPS, p->steps, p->step_count * sizeof(step));
  set_numbers(list, INDICES, p->indices, p->index_count * sizeof(int32_t));
  SEXP constants = new_long_reals((R_xlen_t)p->constant_count);
  memcpy(REAL(SET_VECTOR_ELT(list, CONSTANTS, constants)),
         p->constants_end - p->constant_count,
         p->constant_count * sizeof(double));
  UNPROTECT(1);
  return list;
}

/* How much work a program is. */
SEXP r_measure_program(SEXP list) {
  const program *p = unpack_valid(list);
  size_t fused = 0;
  for (size_t i = 0; i < p->code_count; i++)
    fused += p->code[i].fused != 0;
  const char *names[] = {"instructions", "steps", "fused", "active_cells", ""};
  const size_t counts[] = {p->code_count, p->step_count, fused, p->active};
  SEXP result = Rf_mkNamed(REALSXP, names);
  for (int i = 0; i < 4; i++)
    REAL(result)[i] = (double)counts[i];
  return result;
}
