// kpar's kernels use CUDA's own memory, and CUDA's calls use resident data on kpar's stream.
// cuBLAS takes part where it is installed; it cannot run on the stand-in GPU.
//
// RUN: %gpu-case %s --prints='foreign 499500, filled 16843010 2' --prints='axpy: '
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
  if (y[N - 1] != 3 * (N - 1) + 1) exit(1);
}

int main(void) {
  kpar_initialize(NULL, NULL);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *cublas = NULL;
  with_driver(driver);
  if (dlsym(driver, "cuGetExportTable")) cublas = dlopen("libcublas.so", RTLD_NOW);
  if (cublas)
    with_cublas(cublas);
  else
    puts("axpy: skipped, for want of cuBLAS");
  return 0;
}
