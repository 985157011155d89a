// The program may choose the device, make its own context current, and reset the device.
//
// RUN: %gpu-case %s --arg=reset --prints='499500 999000 1498500 1998000'
// RUN: %gpu-case %s --arg=reset --env=KPAR_PROFILE=1 --prints='499500 999000 1498500 1998000'
// RUN: %gpu-case %s --arg=keep --prints='kept 999'
//
// RUN: %gpu-kparcc -O1 %s -o %t.gpu
// DEFINE: %{four} = %on-gpu KPAR_STANDIN_DEVICES=4 KPAR_STANDIN_LOG=-
// RUN: %{four} %t.gpu choose 2>&1 | FileCheck %s
// RUN: %{four} %t.gpu choose late 2>&1 | FileCheck %s
// CHECK: cuDeviceGet 2
// CHECK-NOT: cuDeviceGet {{[0-9]}}
// CHECK: 499500 on 2, 999000 on 3
// RUN: %{four} KPAR_DEVICE=1 %t.gpu choose 2>&1 | FileCheck %s --check-prefix=SET
// SET: cuDeviceGet 1
// SET-NOT: cuDeviceGet {{[0-9]}}
// SET: 499500 on 2, 999000 on 3
#include <dlfcn.h>
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000 };

// Each of the driver's functions that is used here takes at most two integers or pointers.
static void call(const char *name, long first, long second) {
  int (*function)(long, long);
  *(void **)&function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  if (function(first, second)) exit(2);
}

// As cudaSetDevice does.
static void set_device(int device) {
  long context = 0;
  call("cuInit", 0, 0);
  call("cuDevicePrimaryCtxRetain", (long)&context, device);
  call("cuCtxSetCurrent", context, 0);
}

static int current_device(void) {
  int device = -1;
  call("cuCtxGetDevice", (long)&device, 0);
  return device;
}

static void reset(void) { call("cuDevicePrimaryCtxReset_v2", current_device(), 0); }

static long step(long *v) {
  long sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < N; i++) v[i] += i, sum += v[i];
  return sum;
}

static void survive_resets(long *v) {
  long *before = kpar_alloc(KPAR_DEVICE, "before", N * sizeof *v), sums[4];
  sums[0] = step(v);
  reset();
#pragma kpar data copy(v)
  {
    sums[1] = step(v);
#pragma kpar update host(v)
    reset();
    sums[2] = step(v);
  }
  kpar_free(before);
  sums[3] = step(v);
  printf("%ld %ld %ld %ld\n", sums[0], sums[1], sums[2], sums[3]);
  kpar_fence();
  reset();
}

int main(int argc, char **argv) {
  static long v[N];
  if (argc > 2) kpar_initialize(NULL, NULL);
  if (!strcmp(argv[1], "reset")) survive_resets(v);
  if (!strcmp(argv[1], "keep")) {
#pragma kpar data copy(v)
    step(v), reset();
    printf("kept %ld\n", v[N - 1]);
  }
  if (!strcmp(argv[1], "choose")) {
    set_device(2);
    long first = step(v);
    int device = current_device();
    set_device(3);
    long second = step(v);
    printf("%ld on %d, %ld on %d\n", first, device, second, current_device());
  }
  return 0;
}
