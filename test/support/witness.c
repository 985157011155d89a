/* A tool library that proves a launch. When a kernel begins on the backend that KPAR_WITNESS names,
 * it creates the file KPAR_WITNESS_FILE and ends the program, whose output another run judges. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The top byte of a device id, as Kokkos Tools number them. */
static const char *const backends[] = {"serial", "openmp", "cuda"};
enum { BACKEND_SHIFT = 24 };

static void witness(uint32_t device) {
  const char *wanted = getenv("KPAR_WITNESS"), *file = getenv("KPAR_WITNESS_FILE");
  uint32_t backend = device >> BACKEND_SHIFT;
  if (wanted && file && backend < sizeof backends / sizeof *backends &&
      strcmp(wanted, backends[backend]) == 0)
    _exit(creat(file, 0644) < 0);
}

#define ON_BEGIN(construct)                                                                        \
  void kokkosp_begin_##construct(const char *name, uint32_t device, uint64_t *id) {                \
    (void)name;                                                                                    \
    *id = 0;                                                                                       \
    witness(device);                                                                               \
  }
ON_BEGIN(parallel_for)
ON_BEGIN(parallel_reduce)
ON_BEGIN(parallel_scan)
