// RUN: %same %s
/* A matrix with arbitrary lower bounds: both its row table and its rows are offset pointers. */
#include <stdio.h>
#include <stdlib.h>
static double **matrix(int r0, int r1, int c0, int c1) {
  double **m = (double **)malloc((r1 - r0 + 1) * sizeof *m) - r0;
  for (int r = r0; r <= r1; r++) m[r] = (double *)calloc(c1 - c0 + 1, sizeof **m) - c0;
  return m;
}
int main(void) {
  double **a = matrix(1, 80, 4, 83), sum = 0;
#pragma kpar parallel_for collapse(2)
  for (int r = 1; r <= 80; r++)
    for (int c = 4; c <= 83; c++) a[r][c] = r * c;
  for (int r = 1; r <= 80; r++)
    for (int c = 4; c <= 83; c++) sum += a[r][c];
  printf("%.0f\n", sum);
}
