// The index array gets a duplicate after the first launch.
// RUN: %kparcc -O2 %s -o %t && %gpu-kparcc -O2 %s -o %t.gpu
// RUN: env OMP_NUM_THREADS=1 %t 3 2>&1 | not grep kpar:
// RUN: env OMP_NUM_THREADS=1 %t 13000 2>&1 | FileCheck %s
// RUN: env KPAR_CHECK=1 %t 2 2>&1 | FileCheck %s
// RUN: env KPAR_CHECK=1 %on-gpu %t.gpu 2 2>&1 | FileCheck %s
// RUN: env KPAR_CHECK=1 KPAR_INDEPENDENT=1 %t 2 2>&1 | not grep kpar:
// CHECK: in order{{.*}} what iteration {{1|8192}} writes as 'a[order[i]]'
#include <stdlib.h>

enum { N = 8192 };
static int order[N], a[N];

int main(int argc, char **argv) {
  long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  for (int i = 0; i < N; i++) order[i] = i;
  for (long round = 0; round < rounds; round++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) a[order[i]] += 1;
    order[N - 1] = 0;
  }
}
