// The profiler's advice does not change a result, even where the time loop swaps its pointers.
// RUN: %gpu-kparcc -O2 %s -o %t
// RUN: %on-gpu KPAR_PROFILE=1 %t >%t.before 2>%t.table
// RUN: sed -n '/#pragma/,$p' %t.table > %t.h
// RUN: %gpu-kparcc -O2 -DADVICE='"%t.h"' %s -o %t.advised
// RUN: %on-gpu KPAR_PROFILE=1 %t.advised 2>%t.table | diff - %t.before
// RUN: FileCheck %s --input-file=%t.table --implicit-check-not=again
// CHECK: kpar: profile

#include <stdio.h>
#include <stdlib.h>

enum { N = 40000, ROWS = 100 };

struct model {
  double **weights_of_each_row;
  int *counts_with_a_long_name;
};

int main(void) {
  double *u = calloc(N, sizeof *u), *next = calloc(N, sizeof *next);
  struct model *s = malloc(sizeof *s);
  *s = (struct model){malloc(ROWS * sizeof(double *)), calloc(N, sizeof(int))};
  for (int row = 0; row < ROWS; row++) {
    s->weights_of_each_row[row] = calloc(500, sizeof(double));
    s->weights_of_each_row[row][0] = row;
  }
#ifdef ADVICE
#include ADVICE
#endif
  for (int step = 0; step < 6; step++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) {
      next[i] = u[i] + s->weights_of_each_row[i % ROWS][0];
      s->counts_with_a_long_name[i]++;
    }
    double *swap = u;
    u = next;
    next = swap;
  }
  printf("%g %g %d\n", u[7], next[7], s->counts_with_a_long_name[7]);
  return 0;
}
