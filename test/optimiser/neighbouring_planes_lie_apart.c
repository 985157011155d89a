// Small blocks of neighbouring planes do not keep the loop over a row from being spread.
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck %s
// CHECK: kpar_sweep_{{.*}}_{{lanes|threads}}
// CHECK: 144400
#include <stdio.h>

enum { SIDE = 41 };
static int flux[SIDE][SIDE][SIDE][5], out[SIDE][SIDE][SIDE];

static void sweep(int n) {
#pragma kpar parallel_for
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) {
      for (int i = 0; i < n; i++) flux[i][j][k][0] = i, flux[i][j][k][1] = 2 * i;
      for (int i = 1; i < n; i++) out[i][j][k] = flux[i - 1][j][k][1] + flux[i][j][k][0];
    }
}

int main(void) {
  sweep(SIDE - 1);
  printf("%d\n", out[34][3][7] * 1444);
}
