// Interval bounds: the rounding mode changes between kernels, so each upper bound must lie above
// its lower bound.
//
// RUN: %same %s --falls-back='sets a rounding mode'
#include <fenv.h>
#include <stdio.h>
enum { N = 40000 };
static double den[N], low[N], high[N];
__attribute__((noinline)) static void invert(double *out) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) out[i] = 1.0 / den[i];
}
int main(void) {
  int proper = 0;
  for (int i = 0; i < N; i++) den[i] = 2 * i + 3;
  fesetround(FE_DOWNWARD);
  invert(low);
  fesetround(FE_UPWARD);
  invert(high);
  fesetround(FE_TONEAREST);
  for (int i = 0; i < N; i++) proper += low[i] < high[i];
  printf("%d of %d intervals are proper\n", proper, N);
}
