/* Room for large arrays. */
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "r/values.h"

SEXP prefer_huge_pages(SEXP reals) {
#ifdef MADV_HUGEPAGE
  char *memory = (char *)REAL(reals);
  const size_t huge = (size_t)1 << 21;
  const size_t bytes = (size_t)XLENGTH(reals) * sizeof(double);
  const size_t skipped = huge - (uintptr_t)memory % huge;
  if (bytes >= skipped + huge)
    madvise(memory + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
#endif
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
