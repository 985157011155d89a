// RUN: %same %s -Wno-unknown-pragmas
/* Hints before while and do, outside kernels, in called functions, and beside parallel loops. */
#include <stdio.h>
enum { N = 64 };
static int a[N][N];

static void vendor_spellings(int *row, int n) {
  int k;
#pragma GCC unroll 4
#pragma GCC ivdep
  for (k = 0; k < n; k++) row[k] += k;
#pragma unroll(2)
  while (k > 0) row[--k]++;
#pragma unroll 3
  do row[k] *= 2;
  while (++k < n);
}

static void outside_kernels(void) {
  int k = 0, last = 0;
  long sum = 0;
#pragma kpar unroll
#pragma kpar vectorize
  while (k < N) a[0][k++] = 1;
#pragma kpar loop_count(5)
#pragma kpar ivdep
  do a[1][--k] = 2;
  while (k);
#pragma kpar simd
  for (k = 0; k < N; k++) sum += a[0][k] * k, last = 2 * k;
  printf("%d %d %ld\n", k, last, sum);
}

int main(void) {
  outside_kernels();
#pragma kpar unroll(2)
#pragma kpar parallel_for
#pragma kpar simd
  for (int i = 0; i < N; i++) vendor_spellings(a[i], N);
#pragma kpar parallel_for collapse(2)
  for (int i = 0; i < N; i++)
#pragma kpar simd
    for (int j = 0; j < N; j++) a[i][j] += i;
#pragma kpar team
  for (int i = 0; i < N; i++)
#pragma kpar unroll(2)
    for (int round = 0; round < 3; round++)
#pragma ivdep
#pragma kpar parallel_for
      for (int j = 0; j < N; j++) a[i][j] ^= round * j;
  unsigned hash = 0;
  for (int i = 0; i < N * N; i++) hash = hash * 31 + (unsigned)a[i / N][i % N];
  printf("%u\n", hash);
  return 0;
}
