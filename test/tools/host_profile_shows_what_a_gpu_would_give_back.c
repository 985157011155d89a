// A kernel that only reads the data leaves it where the one before has written it.
// RUN: %kparcc -g -O2 %s -o %t && env KPAR_CHECK=1 KPAR_PROFILE=1 %t 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000 };

int main(void) {
  long *u = calloc(N, sizeof *u), mass = 0, sum = 0;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) u[i] += i;
#pragma kpar parallel_reduce(+ : mass)
  for (int i = 0; i < N; i++) mass += u[i];
  // CHECK: pulled back by the host
  // CHECK-NEXT: main {{.*}}.c:[[@LINE+1]]
  for (int i = 0; i < N; i++) sum += u[i];
  printf("%ld %ld\n", mass, sum);
  free(u);
}
