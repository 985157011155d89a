// Small kernels of a time loop are queued as graphs, though their arguments change, and the host
// sees each one's result whenever it looks.
// RUN: %same %s
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck %s
// CHECK: cuGraphInstantiate
// CHECK: cuGraphLaunch
// CHECK: cuGraphExecKernelNodeSetParams
// CHECK: cuGraphLaunch
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum { N = 64, ROOM = 8192 };
  unsigned *u = calloc(ROOM, sizeof *u), *v = calloc(ROOM, sizeof *v);
  for (unsigned step = 0; step < 400; step++) {
#pragma kpar parallel_for
    for (int i = 1; i < N; i++) v[i] = u[i - 1] * 3 + u[i + 1] + step;
#pragma kpar parallel_for
    for (int i = 0; i < N - (int)step / 100; i++) v[i] ^= v[i] >> 7;
    unsigned *old = u;
    u = v, v = old;
    if (step == 217 || step == 230) printf("%u\n", u[9]++);
  }
  printf("%u %u\n", u[5], v[N - 1]);
}
