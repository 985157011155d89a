// Other data fills the device, and must make way.
// RUN: %gpu-kparcc -O2 -Werror %s -o %t
// RUN: env KPAR_STANDIN_MEMORY=8000000 %on-gpu %t 2>&1 | FileCheck %s
// CHECK: it must run in order
// CHECK: 31905 1 0
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3000, OTHERS = 970000 };
static double a[N];

int main(void) {
  double *others = calloc(OTHERS, sizeof *others), sum = 0;
  for (int i = 0; i < N; i++) a[i] = i;
#pragma kpar parallel_for
  for (int i = 0; i < OTHERS; i++) others[i] = 1;
#pragma kpar parallel_for
  for (int i = 1; i < N; i++) a[i] = a[i / 2] + 1;
  for (int i = 0; i < N; i++) sum += a[i];
  double kept = others[OTHERS - 1];
  {
    // It hides the other, and a system call fills it while only the device has its values.
    static cpu_set_t a[64];
#pragma kpar parallel_for
    for (int i = 0; i < 64; i++) a[i] = (cpu_set_t){0};
    printf("%g %g %d\n", sum, kept, sched_getaffinity(0, sizeof *a, &a[40]));
  }
  free(others);
}
