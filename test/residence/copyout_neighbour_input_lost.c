// RUN: %same %s
/* Input and output are carved from one block; only the output is named, in copyout, and all of it
 * is written. */
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int n = 10000;
  int *block = calloc(2 * n, sizeof *block), *in = block, *out = block + n;
  for (int i = 0; i < n; i++) in[i] = i;
#pragma kpar data copyout(out)
  {
#pragma kpar parallel_for
    for (int i = 0; i < n; i++) out[i] = 2 * in[i];
  }
  printf("%d %d\n", in[n - 1], out[n - 1]);
}
