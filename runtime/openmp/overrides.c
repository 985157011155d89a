/* Notices a program that replaces OpenMP's own functions. */
#include "openmp/backend.h"
#include "support/error.h"

#include <dlfcn.h>

static const void *home_of(const char *symbol) {
  Dl_info info;
  const void *address = dlsym(RTLD_DEFAULT, symbol);
  return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* Codes that build without OpenMP often define these. Each thread would then run every iteration.
 * A tool that wraps GOMP_parallel may wrap them too, so an obscure function shows where OpenMP is.
 */
void kpar_check_openmp(void) {
  static const char *const needed[] = {"omp_get_thread_num", "omp_get_num_threads",
                                       "omp_get_max_threads"};
  const void *openmp = home_of("omp_get_partition_place_nums");
  for (size_t i = 0; openmp && i < sizeof needed / sizeof *needed; i++)
    if (home_of(needed[i]) != openmp && home_of(needed[i]) != home_of("GOMP_parallel"))
      kpar_fail(
          "the program defines its own %s, in place of the one that OpenMP's loops need; make "
          "that definition static, or rename it",
          needed[i]);
}
