// A launch loads the elements of a small array that its kernel only reads, so it knows such bounds.
// RUN: %same %s
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck %s
// CHECK: kpar_fill_{{.*}}_threads
#include <stdio.h>

enum { SIDE = 20 };
static int size[3] = {SIDE, SIDE - 1, SIDE - 2}, counts[4];
static double cube[SIDE][SIDE][SIDE];

static void fill(void) {
  double weights[2] = {size[0], 0.5};
#pragma kpar parallel_for
  for (int i = 0; i < size[0]; i++)
    for (int j = 0; j < size[1]; j++)
      for (int k = 0; k < size[2]; k++) cube[i][j][k] += weights[0] * j + weights[1] * k;
}

static void write_under_other_name(int *same) {
#pragma kpar parallel_for
  for (int i = 0; i < SIDE; i++)
    if (i == 3) {
      same[1] = 7;
      cube[0][0][0] = counts[1];
    }
#pragma kpar parallel_for
  for (int i = 0; i < SIDE; i++) cube[i][0][1] += counts[1];
}

int main(void) {
  fill();
  size[2] = 9;
  fill();
  write_under_other_name(counts);
  printf("%g %g %g %g\n", cube[5][6][7], cube[5][6][11], cube[0][0][0], cube[4][0][1]);
}
