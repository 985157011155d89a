// The choice of backend and GPU, finalizing, exit handlers and fork.
//
// RUN: %gpu-kparcc -O1 %s -o %t
// DEFINE: %{driver} = env LD_LIBRARY_PATH=%{build}/test/standin
#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long count(void) {
  long total = 0;
#pragma kpar parallel_reduce(+ : total) name("count")
  for (int i = 0; i < 100000; i++) total += i % 2;
  return total;
}

static void *block;

static void last_words(void) {
  kpar_free(block);
  printf("at exit %ld\n", count());
}

static int in_child(void) {
  int status;
  fflush(stdout);
  if (!fork()) {
    alarm(60);
    kpar_free(block);
    printf("child %ld\n", count());
    exit(0);
  }
  wait(&status);
  return printf("status %d, parent %ld\n", WEXITSTATUS(status), count());
}

int main(int argc, char **argv) {
  // An exit handler that is older than the runtime runs after it has closed.
  // RUN: %on-gpu %t exit | FileCheck %s --check-prefix=EXIT
  // EXIT: at exit 50000
  if (argc > 1 && !strcmp(argv[1], "exit")) atexit(last_words);

  // RUN: %t --kpar-backend=serial first --kpar-check second | FileCheck %s --check-prefix=ARGUMENTS
  // ARGUMENTS: serial 50000, 3 arguments, second
  // RUN: not %t --kpar-bakend=serial 2>&1 | FileCheck %s --check-prefix=UNKNOWN
  // UNKNOWN: kpar: error: unknown argument '--kpar-bakend=serial'
  // RUN: not %t --kpar-tune 2>&1 | FileCheck %s --check-prefix=BARE
  // BARE: kpar: error: the argument '--kpar-tune' needs a value
  // RUN: not %t late --kpar-profile 2>&1 | FileCheck %s --check-prefix=LATE
  // LATE: kpar: error: --kpar-profile comes too late
  // RUN: %t late --kokkos-tools-libs=a.so 2>&1 | FileCheck %s --check-prefix=LATE-TOOL
  // LATE-TOOL: kpar: --kokkos-tools-libs=a.so is ignored: the runtime has started
  // LATE-TOOL: 2 arguments, late
  if (argc > 1 && !strcmp(argv[1], "late")) count();
  kpar_initialize(&argc, argv);
  const char *which = argv[argc - 1];
  block = kpar_alloc(KPAR_DEVICE, "block", 100);
  printf("%s %ld, %d arguments, %s\n", kpar_backend_name(), count(), argc, which);

  // RUN: not %on-gpu %t finalize 2>&1 | FileCheck %s --check-prefix=FINALIZED
  // FINALIZED: freed
  // FINALIZED: kpar: error: {{.*}}kernel count comes after kpar_finalize
  if (!strcmp(which, "finalize")) {
    kpar_finalize();
    kpar_finalize();
    kpar_free(block);
    puts("freed");
    count();
  }

  // RUN: env KPAR_BACKEND=openmp OMP_NUM_THREADS=3 %t fork | FileCheck %s --check-prefix=HOST-FORK
  // HOST-FORK: child 50000
  // HOST-FORK: status 0, parent 50000
  // RUN: %on-gpu %t fork 2>&1 | FileCheck %s --check-prefix=GPU-FORK
  // GPU-FORK: kpar: error: {{.*}}kernel count: the GPU cannot be used in the child of a fork
  // GPU-FORK: status 1, parent 50000
  if (!strcmp(which, "fork")) in_child();
  return 0;
}

// RUN: %{driver} %t 2>&1 | FileCheck %s --check-prefix=CUDA --implicit-check-not=kpar:
// CUDA: cuda 50000
// RUN: %{driver} KPAR_STANDIN_FAIL=cuInit:100 %t 2>&1 | FileCheck %s --check-prefix=FALLBACK
// FALLBACK: kpar: running on the host with OpenMP: {{.*}}CUDA_ERROR_NO_DEVICE
// FALLBACK-NEXT: openmp 50000
// RUN: not %on-gpu KPAR_STANDIN_VERSION=11040 %t 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: kpar: error: KPAR_BACKEND is cuda, but the CUDA driver is too old: it supports CUDA 11.4
// RUN: mkdir -p %t.broken && echo > %t.broken/libcuda.so.1
// RUN: env LD_LIBRARY_PATH=%t.broken %t 2>&1 | FileCheck %s --check-prefix=NO-DRIVER
// NO-DRIVER: kpar: running on the host with OpenMP: there is no CUDA driver
// NO-DRIVER-NEXT: openmp 50000
// RUN: not env KPAR_BACKEND=hip %t 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: kpar: error: KPAR_BACKEND is 'hip'; it must be serial, openmp or cuda
// RUN: %kparcc %s -o %t.host && not %on-gpu %t.host 2>&1 | FileCheck %s --check-prefix=NO-CODE
// NO-CODE: kernel count: KPAR_BACKEND is cuda, but the program has no device code

// DEFINE: %{four} = %on-gpu KPAR_STANDIN_DEVICES=4 KPAR_STANDIN_LOG=-
// RUN: %{four} OMPI_COMM_WORLD_LOCAL_RANK=6 %t 2>&1 | FileCheck %s --check-prefix=THIRD
// RUN: %{four} SLURM_LOCALID=1 KPAR_DEVICE=2 %t 2>&1 | FileCheck %s --check-prefix=THIRD
// THIRD: cuDeviceGet 2
// RUN: not %{four} KPAR_DEVICE=4 %t 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: kpar: error: KPAR_DEVICE is 4, but the GPUs are numbered from 0 to 3
