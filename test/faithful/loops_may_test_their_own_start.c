// A loop may end by comparing its counter with the value that it started from. nvcc 13.0 runs such
// a loop only once, unless the start is hidden from it; then its PTX has a branch backwards.
//
// REQUIRES: cuda-toolkit
// RUN: %same %s
// RUN: %kparcc --kpar-cuda=sm_90 --kpar-nvcc-flag=--no-compress -c %s -o %t.o
// RUN: strings %t.o | FileCheck %s
#include <stddef.h>
#include <stdio.h>

enum { N = 8 };
static int out[5][N];

// CHECK-LABEL: .func {{.*}}down_to_zero
// CHECK: {{^}}[[LOOP:\$L__BB[0-9_]+]]:
// CHECK: bra{{.*}}[[LOOP]];
#pragma kpar function
void down_to_zero(int *row, size_t last) {
  for (size_t i = last; i <= last; i--) row[i] = 1;
}

static int is_within(int i, int low, int high) { return i >= low && i < high; }

int main(int argc, char **argv) {
  (void)argv;
  int low = argc, high = N - argc;
#pragma kpar parallel_for
  for (int k = 0; k < 1; k++) {
    down_to_zero(out[k], high);
    for (int i = low; is_within(i, low, high); i++) out[k + 1][i] = 2;
    for (int i = low; i < high; i++) {
      if (i < low) break;
      out[k + 2][i] = 3;
    }
    int *first = out[k + 3], *at = first;
    while (at >= first && at < first + high) *at++ = 4;
    int i = high - 1;
    do {
      out[k + 4][i] = 5;
      i = i - 1;
    } while (i < high && i >= low);
  }
  for (int k = 0; k < 5; k++)
    for (int i = 0; i < N; i++) printf("%d%c", out[k][i], i + 1 < N ? ' ' : '\n');
}
