// RUN: %same %s
/* A maximum by the usual MAX macro meets a NaN that marks a missing value. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
int main(void) {
  int n = 100000;
  double *x = malloc(n * sizeof *x), m = 0;
  for (int i = 0; i < n; i++) x[i] = n - i;
  x[n / 2 + 3] = NAN;
#pragma kpar parallel_reduce(max : m)
  for (int i = 0; i < n; i++) m = MAX(m, x[i]);
  printf("%.0f\n", m);
}
