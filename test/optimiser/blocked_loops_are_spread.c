// Loops that are blocked by hand: with a step that is no constant, or with two bounds.
// RUN: %same %s -ffp-contract=off
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: env KPAR_STANDIN_LOG=- %on-gpu %t 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 4099 };

// CHECK: kpar_butterflies_{{.*}}_{{threads|lanes}}
static void butterflies(int n, int length, double *x, const double *w) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i += length)
    for (int j = 0; j < length / 2; j++) {
      double a = x[i + j], b = x[i + j + length / 2] * w[j];
      x[i + j] = a + b;
      x[i + j + length / 2] = a - b;
    }
}

// CHECK: kpar_upward_{{.*}}_{{threads|lanes}}
static void upward(int n, int block, double *x) {
#pragma kpar parallel_for
  for (int first = 0; first < n; first += block)
    for (int j = first; j < first + block && j < n; j++) x[j] += j - first;
}

// CHECK: kpar_downward_{{.*}}_{{threads|lanes}}
static void downward(int n, double *x) {
#pragma kpar parallel_for
  for (int last = n - 1; last >= 0; last -= 500)
    for (int j = last; j >= 0 && j >= last - 499; j--) x[j] -= last;
}

// Each second bound may be evaluated only where the first holds.
static void guarded(int n, int count, const int *none, double *x) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < count && j < none[i]; j++) x[i] += 1;
    for (int j = 0; j < count && j < n / count; j++) x[i] += 1;
  }
}

static void show(const double *x) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += x[i] * (i % 7 + 1);
  printf("%a\n", sum);
}

int main(int argc, char **argv) {
  double *x = malloc(N * sizeof *x), *w = malloc(N * sizeof *w);
  for (int i = 0; i < N; i++) x[i] = i % 13, w[i] = 1.0 / (i + 1);
  for (int length = 4096; length > 1; length /= 4) butterflies(4096, length, x, w), show(x);
  for (int block = 700; block > 0; block -= 333) upward(N, block, x), show(x);
  for (int n = N; n > 0; n -= 1500) downward(n, x), show(x);
  guarded(N, argc - 1, NULL, x), show(x);
  free(x), free(w);
  return !argv;
}
