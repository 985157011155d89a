/* The device memory that kpar takes beyond a program's data, over every row of the GPU table.
 * Exits with 1 if that is over 64 MiB and an allocation cannot have it back. No peer runs here, so
 * all that is used after the context is made is kpar's. */
#include "rows.h"

#include <cuda_runtime_api.h>
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, ALLOWED = 64 * MIB };

static long free_bytes(void) {
  size_t available, total;
  cudaError_t error = cudaMemGetInfo(&available, &total);
  if (error == cudaSuccess) return (long)available;
  fprintf(stderr, "bench: CUDA: %s\n", cudaGetErrorString(error));
  exit(2);
}

/* Returns the bytes in use beyond the row's data, once its kernel has run. */
static long run(const struct row *row, long free_at_first) {
  struct problem problem = {.job.n = row->sizes[0], .type = row->type};
  row->prepare(&problem);
  const struct entry *entry = kpar_side.entries;
  while (strcmp(entry->kernel, row->kernel) != 0) entry++;
  entry->run(&problem.job);
  kpar_fence();
  long extra = free_at_first - free_bytes() - (long)problem.device_bytes;
  release(&problem);
  return extra;
}

int main(void) {
  long free_at_first = free_bytes(), peak = 0;
  printf("MiB beyond the data, pools included:");
  for (const struct row *row = gpu_rows; row->kernel; row++) {
    long extra = run(row, free_at_first);
    printf(" %s %ld,", row->kernel, extra / MIB);
    fflush(stdout);
    if (extra > peak) peak = extra;
  }
  void *everything = kpar_alloc(KPAR_DEVICE | KPAR_UNINITIALIZED, "all", free_at_first - ALLOWED);
  printf("\npeak %ld MiB; then allocating all but 64 MiB of the device %s\n", peak / MIB,
         everything ? "succeeds" : "FAILS");
  kpar_free(everything);
  return peak > ALLOWED && !everything;
}
