// What only Clang has: saturating conversions, a wider evaluation type, and its layout pragma.
//
// REQUIRES: clang
// DEFINE: %{flags} = -O2 -fno-strict-float-cast-overflow -ffp-eval-method=double -fno-strict-overflow
// RUN: %clang %{flags} %s -o %t.plain
// RUN: %gpu-kparcc --kpar-cc=%clang %{flags} %s -o %t
// RUN: diff <(%t.plain) <(%on-gpu %t)
#include <math.h>
#include <stdio.h>

#pragma ms_struct on
struct bits {
  char a : 2;
  int b : 4;
};
#pragma ms_struct off

int main(void) {
  float x[] = {1e30f, -1e30f, NAN, 2.5f};
  long out[4][6];
  struct bits bits[4] = {0};
#pragma kpar parallel_for
  for (int i = 0; i < 4; i++) {
    int n = (int)x[i];
    unsigned char small = 1;
    small += x[i];
    float product = x[i] * x[i] / x[i];
    out[i][0] = n;
    out[i][1] = (long)x[i];
    out[i][2] = small;
    out[i][3] = product == x[i];
    out[i][4] = n + 1 > n;
    out[i][5] = bits[i].b = i;
  }
  for (int i = 0; i < 4; i++)
    for (int k = 0; k < 6; k++) printf("%ld %d\n", out[i][k], bits[i].b);
}
