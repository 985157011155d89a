// GCC's own extensions may stand anywhere that no kernel reaches.
// RUN: %same %s
#define _GNU_SOURCE
#include <immintrin.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  int twice(int x) { return 2 * x; }
  _Float128 wide = 2.5F128;
  _Float64 sum = 0;
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 100; i++) sum += i;
  printf("%d %g %g\n", twice(4), (double)sum, (double)wide);
  return 0;
}
// lint: exempt, only GCC accepts it
