// On the host, sums run in tiles, `omp simd` stays, and a const length is a constant.
// RUN: %same %s -ffp-contract=off
// RUN: %kparcc -O2 --kpar-explain -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %kparcc -O2 --kpar-emit=host %s | FileCheck --check-prefix=CODE %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 45, M = 150, ROOM = 2 * M * M };

// CHECK-LABEL: kernel product
// CHECK: on the host: tiles
static void product(int n, int m, const double *a, const double *b, double *c) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < m; j++) c[i * m + j] += a[i * n + k] * b[k * m + j];
}

// CHECK-LABEL: kernel columns
// CHECK: on the host: tiles
static void columns(int n, int m, const double *a, double *sums) {
#pragma kpar parallel_for
  for (int j = 0; j < m; j++) {
    if (j % 7 == 3) continue;
    for (int i = 0; i < n; i++) sums[j] += a[i * m + j];
  }
}

// CODE-LABEL: static void rows(
// CODE-NOT: kpar_buffer
// CODE: #pragma omp simd
// CODE-NOT: kpar_buffer
// CODE: own[c] += a[i * width + c]
// CODE-LABEL: int main(
static void rows(int n, const double *a, double *out) {
  const int width = 16;
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    double own[width];
    for (int c = 0; c < width; c++) own[c] = c;
#pragma omp simd
    for (int c = 0; c < width; c++) own[c] += a[i * width + c];
    for (int c = 1; c < width; c++) out[i] += own[c] / own[c - 1];
  }
}

int main(void) {
  double *a = malloc(ROOM * sizeof *a), *c = calloc(ROOM, sizeof *c);
  for (int e = 0; e < ROOM; e++) a[e] = 1.0 / (e % 89 + 3);
  for (int again = 0; again < 2; again++) {
    product(N, M, a, a + 7, c);
    product(1, M, a, c + 1, c); // each element is read before it is written
    columns(N, M, a, c + M);
    rows(N, a, c + 9);
  }
  for (int e = 0; e < N * M; e += 13) printf("%a\n", c[e]);
}
