// RUN: %same %s
/* Output parameters, computed sizes, guarded and unsigned comparisons, scans over parts of one
 * array. */
#include <math.h>
#include <stdio.h>
enum { N = 3000 };
static int pairs[N][2], buffers[2][N];
static double out[N];
static void position(int i, double *x, double *y) { *x = i, *y = 2 * i; }
static int larger(int a, int b) { return a > b ? a : b; }

int main(int argc, char **argv) {
  (void)argv;
  int i, exponent, sizes[2] = {5, 6}, sum = 0, kept = 0, least = -1, best = 0;
  double x, y, h = 0.25;
#pragma kpar parallel_for
  for (i = 0; i < N; i++) {
    int a[sizes[argc]], b[larger(argc, 3)], c[(int)(1 / h)];
    position(i, &x, &y);
    out[i] = frexp(x + y, &exponent) + (double)(sizeof a + sizeof b + sizeof c);
    pairs[i][1] = buffers[0][i] = exponent % 3;
  }
#pragma kpar parallel_for
  for (i = 0; i < argc + 1; i++) out[i] = out[i + 12];
#pragma kpar parallel_reduce(min : least) reduce(max : best)
  for (i = 0; i < N; i++) {
    unsigned value = 100U + i % 13;
    if (value < least) least = value;
    if (i % 100 > best && i % 7 == 3) best = i % 100;
  }
#pragma kpar parallel_scan(+ : sum, kept)
  for (i = 0; i < N; i++) {
    int value = buffers[argc - 1][i];
#pragma kpar final
    {
      pairs[i][0] = sum;
      if (value) buffers[argc][kept] = value;
    }
    sum += pairs[i][1];
    kept += value != 0;
  }
  printf("%g %g %d %d %d %d\n", out[1], out[N - 1], least, best, pairs[N - 1][0],
         buffers[1][kept - 1]);
  return 0;
}
