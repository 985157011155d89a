// kpar's kernels use CUDA's own memory, and CUDA's calls use resident data on kpar's stream.
//
// RUN: %gpu-case %s --prints='foreign 499500, filled 16843010 2'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

static void *function(void *library, const char *name) {
  void *found = dlsym(library, name);
  if (!found) exit(2);
  return found;
}

static void with_driver(void *driver) {
  int (*allocate)(int **, size_t) = function(driver, "cuMemAlloc_v2");
  int (*fill)(void *, unsigned char, size_t, void *) = function(driver, "cuMemsetD8Async");
  int *foreign, *a = calloc(N, sizeof *a), total = 0;
  if (allocate(&foreign, N * sizeof *foreign)) exit(2);
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) foreign[i] = i;
#pragma kpar parallel_reduce(+ : total)
  for (int i = 0; i < foreign[N - 1] + 1; i++) total += foreign[i];

#pragma kpar data copy(a)
  {
    if (fill(kpar_device_pointer(a + 1), 1, sizeof *a, kpar_cuda_stream())) exit(2);
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) a[i] += i;
  }
  printf("foreign %d, filled %d %d\n", total, a[1], a[2]);
  free(a);
}

int main(void) {
  kpar_initialize(NULL, NULL);
  with_driver(dlopen("libcuda.so.1", RTLD_NOW));
  return 0;
}
