/* A new thread inherits its creator's processors. But OpenMP may have bound that one to a single
 * place, and only its list of places still tells what the process was given. */
#include "support/processors.h"

#include <stdlib.h>

#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL int omp_get_num_places(void);
OPTIONAL int omp_get_place_num_procs(int place);
OPTIONAL void omp_get_place_proc_ids(int place, int *ids);

/* Asking would start Clang's OpenMP, which is needless where it binds nothing. */
static int count_places(void) {
  if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY")) return 0;
  return omp_get_num_places ? omp_get_num_places() : 0;
}

cpu_set_t kpar_usable_processors(void) {
  cpu_set_t all;
  if (sched_getaffinity(0, sizeof all, &all)) CPU_ZERO(&all);
  for (int place = count_places(); place-- > 0;) {
    int count = omp_get_place_num_procs(place), ids[count + 1];
    omp_get_place_proc_ids(place, ids);
    while (count-- > 0) CPU_SET(ids[count], &all);
  }
  return all;
}
