// The rows of two tables alternate on the heap. No launch takes them to overlap, until they do.
// RUN: %gpu-kparcc -O2 %s -o %t && env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck %s
// CHECK-COUNT-3: cuLaunchKernel kpar_add_line[[#]]_{{[a-z]+}} grid
// CHECK: cuLaunchKernel kpar_add_line[[#]] grid
// CHECK: 4 8
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 40, WIDTH = 50 };

static void add(int **to, int **from) {
#pragma kpar parallel_for independent
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < WIDTH; j++) to[i][j] += from[i][j] + 1;
}

int main(void) {
  int **tables[2] = {malloc(ROWS * sizeof(int *)), malloc(ROWS * sizeof(int *))};
  for (int i = 0; i < 2 * ROWS; i++) tables[i % 2][i / 2] = calloc(WIDTH, sizeof(int));
  for (int step = 0; step < 3; step++) add(tables[0], tables[1]);
  tables[1][7] = tables[0][7];
  add(tables[0], tables[1]);
  printf("%d %d\n", tables[0][6][9], tables[0][7][9] + 1);
}
