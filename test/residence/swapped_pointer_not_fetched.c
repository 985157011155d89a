// RUN: %same %s
/* Only one of two swapped buffers is named in copy; after an odd number of steps the result lies in
 * the other. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 10000;
  long *u = calloc(n, sizeof *u), *next = calloc(n, sizeof *next);
#pragma kpar data copy(u) create(next)
  for (int t = 0; t < 5; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) next[i] = u[i] + i;
    long *swap = u;
    u = next, next = swap;
  }
  printf("%ld\n", u[n - 1]);
}
