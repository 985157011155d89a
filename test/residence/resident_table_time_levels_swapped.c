// RUN: %same %s
/* The host swaps the two rows of a resident pointer table between time steps. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 10000;
  long **u = malloc(2 * sizeof *u);
  u[0] = calloc(n, sizeof **u), u[1] = calloc(n, sizeof **u);
#pragma kpar data copy(u)
  for (int t = 0; t < 5; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) u[1][i] = u[0][i] + i;
    long *swap = u[0];
    u[0] = u[1], u[1] = swap;
  }
  printf("%ld\n", u[0][n - 1]);
}
