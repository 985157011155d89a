// RUN: %same %s
/* A routine has its own data region and reads the result after it; a caller then adds an outer
 * region. */
#include <stdio.h>
#include <stdlib.h>
static long step(long *u, int n) {
#pragma kpar data copy(u)
  {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) u[i] += i;
  }
  return u[n - 1];
}
int main(void) {
  int n = 10000;
  long *u = calloc(n, sizeof *u);
#pragma kpar data copy(u)
  for (int t = 0; t < 3; t++) printf("%ld\n", step(u, n));
}
