// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %moves-at-most 5 %t.gpu
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t.gpu 2>&1 | FileCheck %s
// One memset clears three arrays: a kernel's, one that nothing uses, and the host's. The first two
// are then cleared on the device in every step, and the host's comes back only once.
// CHECK: step 19
// CHECK: cuMemsetD8Async 2097152
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1 << 17, STEPS = 20 };

int main(void) {
  long *block = malloc(3L * N * sizeof *block);
  long *slope = block, *tally = block + 2L * N;
  for (long i = 0; i < 3L * N; i++) block[i] = i;
  long sum = 0;
  for (int t = 0; t < STEPS; t++) {
    printf("step %d: %ld\n", t, sum);
    fflush(stdout);
    memset(block, t, 3L * N * sizeof *block);
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < N; i++) sum += slope[i] = slope[i] % 1000 + i;
    for (int i = 0; i < N; i++) sum += tally[i] = tally[i] % 77 + t;
  }
  for (long i = 0; i < 3L * N; i++) sum += block[i] % 1000;
  printf("%ld\n", sum);
  free(block);
}
