/* Room for large arrays. */
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "r/values.h"

void prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t huge = (size_t)1 << 21;
  const size_t skipped = huge - (uintptr_t)memory % huge;
  if (bytes >= skipped + huge)
    madvise((char *)memory + skipped, (bytes - skipped) / huge * huge,
            MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

SEXP new_long_reals(R_xlen_t length) {
  SEXP reals = Rf_allocVector(REALSXP, length);
  prefer_huge_pages(REAL(reals), (size_t)length * sizeof(double));
  return reals;
}

/* Roughly how many of these bytes a cap on the process leaves to it. */
SEXP r_allocatable(SEXP most) {
  double bytes = Rf_asReal(most);
  input_require(bytes >= 0 && bytes < (double)SIZE_MAX, "size");
  /* Volatile, or the compiler would drop an allocation that is never used. */
  void *volatile block = NULL;
  while (bytes >= 1 && (block = malloc((size_t)bytes)) == NULL)
    bytes *= 0.9;
  free(block);
  return Rf_ScalarReal(bytes);
}
