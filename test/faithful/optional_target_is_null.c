// RUN: %same %s
/* An optional output is reduced only if the caller asks for it; otherwise its pointer is null. */
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) static void scale(double *x, int n, double *norm) {
#pragma kpar parallel_for reduce(+ : *norm)
  for (int i = 0; i < n; i++) {
    x[i] *= 2;
    if (norm) *norm += x[i];
  }
}
int main(void) {
  int n = 10000;
  double *x = malloc(n * sizeof *x), norm = 0;
  for (int i = 0; i < n; i++) x[i] = i;
  scale(x, n, &norm);
  scale(x, n, NULL);
  printf("%.0f %.0f\n", norm, x[n - 1]);
}
