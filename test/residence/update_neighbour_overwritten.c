// RUN: %same %s
/* Two arrays are carved from one block. Sending the host's new source overwrites the state that
 * kernels hold. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 10000;
  long *block = calloc(2 * n, sizeof *block), *u = block, *source = block + n;
#pragma kpar data copy(u) copyin(source)
  for (int t = 1; t <= 4; t++) {
    for (int i = 0; i < n; i++) source[i] = t;
#pragma kpar update device(source)
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) u[i] += source[i];
  }
  printf("%ld\n", u[n - 1]);
}
