// Every failure of the device is an error that says what failed, where and why.
//
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: %gpu-case %s --arg=stray --status=1 --prints="kernel spill: " --prints="'p' (0x" \
// RUN:   --no-sanitizer='faults on purpose'
// RUN: %gpu-case %s --arg=assert --status=-6 --prints="Assertion \`i != n' failed." \
// RUN:   --no-sanitizer='traps on purpose'
#include <assert.h>
#include <kpar.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fill(int *p, int n) {
#pragma kpar parallel_for name("spill")
  for (int i = 0; i < n; i++) p[i] = i;
}

static void leap(int *p, long distance) {
#pragma kpar parallel_for name("leap")
  for (int i = 0; i < 2; i++) p[i * distance] = i;
}

static int sum(const int *p, int n) {
  int total = 0;
#pragma kpar parallel_reduce(+ : total) name("sum")
  for (int i = 0; i < n; i++) total += p[i];
  return total;
}

static void stop(int n, int aborts) {
#pragma kpar parallel_for
  for (int i = 0; i < 100; i++) {
    if (aborts && i == n) abort();
    assert(i != n);
  }
}

static void chatter(int n) {
#pragma kpar parallel_for name("chatter")
  for (int i = 0; i < n; i++) printf("%d\n", i);
}

static void handler(const char *message) { printf("handler: %s\n", message); }

int main(int argc, char **argv) {
  enum { N = 1 << 20 };
  const char *which = argc > 1 ? argv[1] : "";
  int *volatile nowhere = (int *)(uintptr_t)0x10000;
  int *a = calloc(N, sizeof *a);

  // RUN: not %on-gpu %t stray 2>&1 | FileCheck %s --check-prefix=STRAY
  // STRAY: kpar: error: {{.*}}faults.c:{{[0-9]+}}: kernel spill: an illegal memory access
  // STRAY-SAME: 'p' (0x10000) points to no memory that kpar knows
  if (!strcmp(which, "stray")) fill(nowhere, 10), kpar_fence();

  // A result that is polled for never comes.
  // RUN: not %on-gpu %t null 2>&1 | FileCheck %s --check-prefix=NULL
  // NULL: handler: {{.*}}kernel sum: an illegal memory access {{.*}}; 'p' is null
  // NULL: kpar: error: {{.*}}kernel sum:
  if (!strcmp(which, "null")) kpar_set_error_handler(handler), sum(NULL, 10);

  // RUN: not %on-gpu %t leap 2>&1 | FileCheck %s --check-prefix=LEAP
  // LEAP: kernel leap: an illegal memory access {{.*}}; look for a subscript out of range
  if (!strcmp(which, "leap")) leap(a, 1L << 43);

  // A fault that nothing waits for still fails the program.
  // RUN: not %on-gpu %t unwatched 2>&1 | FileCheck %s --check-prefix=STRAY
  if (!strcmp(which, "unwatched")) fill(nowhere, 10);

  // RUN: not --crash %on-gpu %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
  // RUN: not --crash %on-gpu %t abort
  // ASSERT: faults.c:{{[0-9]+}}: {{.*}}stop{{.*}}: Assertion `i != n' failed.
  if (!strcmp(which, "assert")) stop(50, 0);
  if (!strcmp(which, "abort")) stop(50, 1);

  // RUN: not %on-gpu KPAR_PRINT_MIB=1 %t chatter 2>&1 >/dev/null | FileCheck %s --check-prefix=FULL
  // FULL: kernel chatter: it printed more than fits {{.*}} KPAR_PRINT_MIB
  if (!strcmp(which, "chatter")) chatter(30000);

  // RUN: not %on-gpu KPAR_STANDIN_MEMORY=3000000 %t 2>&1 | FileCheck %s --check-prefix=MEMORY
  // MEMORY: kernel spill: out of device memory: {{[0-9]+}} bytes are needed for 'p'
  //
  // Idle blocks make way.
  // RUN: %on-gpu KPAR_STANDIN_MEMORY=6000000 %t pool
  if (!strcmp(which, "pool")) kpar_free(kpar_alloc(KPAR_DEVICE, "idle", 3 << 20));

  // RUN: not %on-gpu KPAR_STANDIN_FAIL=cuModuleLoadData:209 %t 2>&1 | FileCheck %s --check-prefix=CODE
  // CODE: kernel spill: {{.*}}faults.c has no code for this GPU {{.*}} --kpar-cuda=sm_90
  // RUN: not %on-gpu KPAR_STANDIN_FAIL=cuModuleLoadData:222 %t 2>&1 | FileCheck %s --check-prefix=PTX
  // PTX: kernel spill: the CUDA driver is too old for the toolkit
  //
  // RUN: for call in cuMemHostAlloc cuMemAlloc cuMemsetD8Async cuMemcpyAsync cuEventCreate \
  // RUN:     cuEventRecord cuEventSynchronize cuModuleGetGlobal cuModuleGetFunction \
  // RUN:     cuFuncGetAttribute cuLaunchKernel; do \
  // RUN:   not %on-gpu KPAR_GUARD=0 KPAR_STANDIN_FAIL=$call:1 %t 2>&1 | FileCheck %s --check-prefix=CALL || exit 1; \
  // RUN: done
  // CALL: kpar: error: {{.*}}kernel spill: {{.*}} failed: invalid argument (CUDA_ERROR_INVALID_VALUE)
  // RUN: not %on-gpu KPAR_STANDIN_FAIL=cuEventSynchronize:1 %t read 2>&1 | FileCheck %s --check-prefix=READ
  // READ: kpar: error: the host's use of the GPU's data: copying from the GPU failed
  if (!strcmp(which, "read")) fill(a, 10), printf("%d\n", a[9]);
  if (!*which || !strcmp(which, "pool")) fill(a, 1 << 20);
  free(a);
  return 0;
}
