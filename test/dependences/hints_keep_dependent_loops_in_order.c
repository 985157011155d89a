// A claim of independence reaches the host compiler only where it is proven, or tested first.
// RUN: %same %s -O3
// RUN: %kparcc -O2 --kpar-emit=host %s | FileCheck %s
#include <stdio.h>

enum { N = 256 };
static unsigned a[2 * N], b[N];
static int key[N];

// CHECK-LABEL: void shift(
// CHECK: if (__builtin_expect(
// CHECK: #pragma omp simd
// CHECK: } else {
__attribute__((noinline)) static void shift(unsigned *to, const unsigned *from, int n) {
#pragma kpar simd
  for (int i = 0; i < n; i++) to[i] = from[i] * 3 + 1;
}

// CHECK-LABEL: void recur(
// CHECK: #pragma GCC ivdep
__attribute__((noinline)) static void recur(unsigned *x, int n, int distance) {
#pragma kpar ivdep
  for (int i = n - 1; i >= 0; i--) x[i] += x[i + distance];
}

// CHECK-LABEL: void scatter(
// CHECK-NOT: #pragma
__attribute__((noinline)) static void scatter(unsigned *x, int n) {
#pragma kpar simd
  for (int i = 0; i < n; i++) x[key[i]] += i;
}

// CHECK-LABEL: void proven(
// CHECK-NOT: __builtin_expect
// CHECK: #pragma omp simd
static void proven(void) {
#pragma kpar simd
  for (int i = 0; i < N; i++) b[i] += a[i + 1];
}

static void in_a_kernel(unsigned *x, int width, int distance) {
#pragma kpar parallel_for
  for (int r = 0; r < 4; r++) {
#pragma kpar simd
    for (int c = distance; c < width; c++) x[r * width + c] += x[r * width + c - distance];
  }
}

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < 2 * N; i++) hash = hash * 31 + a[i] + b[i / 2];
  printf("%u\n", hash);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < 2 * N; i++) a[i] = i * 2654435761U, key[i / 2] = i % 5;
  for (int distance = argc - 1; distance < 6; distance++) {
    shift(a + distance, a, N);
    shift(a, a + distance, N);
    recur(a, N, distance);
    in_a_kernel(a, 64, distance);
    show();
  }
  shift(a + N, a, N);
  scatter(a, N);
  proven();
  show();
}
