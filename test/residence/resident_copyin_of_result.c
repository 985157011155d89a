// RUN: %same %s
/* An array that kernels change is named in copyin, so the result never comes back. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 10000;
  double *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y);
  for (int i = 0; i < n; i++) x[i] = i, y[i] = 1;
#pragma kpar data copyin(x, y)
  for (int t = 0; t < 3; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) y[i] += 2 * x[i];
  }
  printf("%.0f\n", y[n - 1]);
}
