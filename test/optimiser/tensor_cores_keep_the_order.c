// Where multiply and add may be fused, a product of doubles is either fused or not, and in order.
// RUN: %ok %s -ffp-contract=fast
// RUN: %gpu-kparcc -ffp-contract=fast --kpar-emit=cuda %s | FileCheck %s
// RUN: %gpu-kparcc -ffp-contract=off --kpar-emit=cuda %s | FileCheck --check-prefix=UNFUSED %s
// CHECK: kpar::tiling<{{.*}}, true>;
// UNFUSED: kpar::tiling<{{.*}}, false>;
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n = 75, m = 70, l = 53, fused = 0, unfused = 0;
  double *a = malloc(sizeof *a * n * l), *b = malloc(sizeof *b * l * m);
  double *c = calloc((size_t)n * m, sizeof *c);
  for (int e = 0; e < n * l; e++) a[e] = ldexp(e * 7919 % 2003 / 997.0 - 1, e % 19);
  for (int e = 0; e < l * m; e++) b[e] = 1.0 / (e % 89 + 3);
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < l; k++)
      for (int j = 0; j < m; j++) c[i * m + j] += a[i * l + k] * b[k * m + j];
  for (int e = 0; e < n * m; e++) {
    double once = 0, twice = 0;
    for (int k = 0; k < l; k++) {
      volatile double product = a[e / m * l + k] * b[k * m + e % m];
      once = fma(a[e / m * l + k], b[k * m + e % m], once);
      twice += product;
    }
    fused += c[e] == once, unfused += c[e] == twice;
  }
  puts(fused == n * m || unfused == n * m ? "ok" : "another order");
}
