// RUN: %same %s
/* A sum that holds only negative zeros keeps its sign in the serial loop. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 100000;
  double *v = calloc(n, sizeof *v), work = -0.0;
#pragma kpar parallel_reduce(+ : work)
  for (int i = 0; i < n; i++) work += -9.81 * v[i];
  printf("%.1f\n", work);
}
