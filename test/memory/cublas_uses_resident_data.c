// cuBLAS works on resident data, on kpar's stream and between two kernels.
//
// REQUIRES: gpu || bundle
// RUN: %gpu-case %s --prints='axpy: 2998' --no-standin='cuBLAS needs the real driver'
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

static void with_cublas(void *cublas) {
  int (*create)(void **) = function(cublas, "cublasCreate_v2");
  int (*set_stream)(void *, void *) = function(cublas, "cublasSetStream_v2");
  int (*axpy)(void *, int, const double *, const double *, int, double *, int) =
      function(cublas, "cublasDaxpy_v2");
  static double x[N], y[N];
  const double two = 2;
  void *handle;
  if (create(&handle) || set_stream(handle, kpar_cuda_stream())) exit(2);
#pragma kpar data create(x) copyout(y)
  {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) x[i] = i, y[i] = 1;
    if (axpy(handle, N, &two, kpar_device_pointer(x), 1, kpar_device_pointer(y), 1)) exit(2);
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) y[i] += x[i];
  }
  printf("axpy: %g\n", y[N - 1]);
}

int main(void) {
  enum { SKIPPED = 77 };
  kpar_initialize(NULL, NULL);
  void *cublas = dlopen("libcublas.so", RTLD_NOW);
  if (!cublas) {
    fprintf(stderr, "needs cuBLAS: %s\n", dlerror());
    return SKIPPED;
  }
  with_cublas(cublas);
  return 0;
}
