// What a library writes through kpar_device_pointer is not lost, with or without directives, even
// where the host writes to the same page, and when the device runs full. The host sees it as soon
// as the library has waited for its work.
//
// RUN: %gpu-case %s --env=KPAR_STANDIN_MEMORY=8000000 --prints='heap 1 6 9 5 7, stack 1 6 9 5 7'
// RUN: %gpu-case %s --env=KPAR_GUARD=0 --prints='heap 1 6 9 5 7, stack 1 6 9 5 7'
#include <dlfcn.h>
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 20000, LARGE = 3000000 };

static void add(char *a, int n, int by) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] += by;
}

static void library_sets(char *device, int value) {
  int (*fill)(void *, unsigned char, size_t, void *);
  *(void **)&fill = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuMemsetD8Async");
  if (fill(device, value, 1, kpar_cuda_stream())) exit(2);
}

static void library_waits(void) {
  int (*await)(void *);
  *(void **)&await = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuStreamSynchronize");
  if (await(kpar_cuda_stream())) exit(2);
}

static void use(const char *name, char *a) {
  add(a, N, 1);
  char *device = kpar_device_pointer(a);
  a[N / 2] = 8;
  library_sets(device + N / 2 + 1, 4);
  for (int i = 0; i < 4; i++) add(calloc(LARGE, 1), LARGE, 1);
  library_sets(device + 1, 5);
  add(a + 1, N - 1, 1);
  printf("%s %d %d %d %d", name, a[0], a[1], a[N / 2], a[N / 2 + 1]);
  library_sets(device + N / 2, 7);
  library_waits();
  printf(" %d", a[N / 2]);
}

int main(void) {
  char *heap = calloc(N, 1), local[N] = {0};
  if (getenv("KPAR_GUARD")) {
#pragma kpar enter data copyin(heap)
  }
  use("heap", heap);
#pragma kpar data copy(local)
  use(", stack", local);
  return puts("") < 0;
}
